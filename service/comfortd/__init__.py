"""Thermal comfort and setpoints for building HVAC."""
