"""Zones: stored profiles, readings and votes, and the setpoints that follow from them."""
