"""Radiant temperature from what a room's instruments measure."""

from comfortd.physics.namespace import Namespace, Values

_GLOBE_DIAMETER = 0.15  # m
_GLOBE_RADIATION = 0.95 * 5.67e-8  # emissivity times the Stefan–Boltzmann constant, W/(m²K⁴)
_KELVIN = 273.15


def from_globe(xp: Namespace, tg: Values, tdb: Values, v: Values) -> Values:
    """Mean radiant temperature [°C] from a 150 mm black globe (ISO 7726 Annex B)."""
    natural = 1.4 * (abs(tg - tdb) / _GLOBE_DIAMETER) ** 0.25
    forced = 6.3 * v**0.6 / _GLOBE_DIAMETER**0.4
    fourth_power = (tg + _KELVIN) ** 4 + xp.maximum(natural, forced) * (tg - tdb) / _GLOBE_RADIATION
    return xp.maximum(fourth_power, 0.0) ** 0.25 - _KELVIN
