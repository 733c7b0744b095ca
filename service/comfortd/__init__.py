"""Thermal comfort and setpoints for building HVAC."""

from comfortd.functions import pmv, pmv_exact, psychrometrics, setpoint
from comfortd.inputs.errors import InputError
from comfortd.models.bundle import Bundle
from comfortd.models.manifest import BundleError

__all__ = [
    "Bundle",
    "BundleError",
    "InputError",
    "pmv",
    "pmv_exact",
    "psychrometrics",
    "setpoint",
]
