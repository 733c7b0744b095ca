"""Fits the models that comfortd serves, and writes them as a bundle."""
