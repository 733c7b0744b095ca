"""A year of closed-loop control in EnergyPlus: python -m tests.benchmarks.building."""
