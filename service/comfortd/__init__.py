"""Thermal comfort and setpoints for building HVAC."""

from comfortd.control.votes.model import VoteModel
from comfortd.functions import adaptive, pmv, pmv_exact, psychrometrics, setpoint
from comfortd.inputs.errors import InputError
from comfortd.models.bundle import Bundle
from comfortd.models.manifest import BundleError

__all__ = [
    "Bundle",
    "BundleError",
    "InputError",
    "VoteModel",
    "adaptive",
    "pmv",
    "pmv_exact",
    "psychrometrics",
    "setpoint",
]
