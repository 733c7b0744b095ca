"""Exact equations, in SI units, on floats or arrays."""
