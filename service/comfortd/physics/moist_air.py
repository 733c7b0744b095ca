"""Moist air as an ideal gas (ASHRAE Handbook, Fundamentals, 2017, chapter 1).

Temperatures are in °C and pressures in Pa. Functions that need the saturation pressure take it as
an argument, so that they run on `saturation_pressure` or on the fitted polynomial alike.
"""

import math
from collections.abc import Callable
from typing import TypeAlias

from comfortd.physics.namespace import Floats, Namespace, Values, namespace_of
from comfortd.physics.roots import next_slope

Saturation: TypeAlias = Callable[[Values], Values]

TRIPLE_POINT = 0.01  # °C
TRIPLE_POINT_PRESSURE = 611.657  # Pa
STANDARD_PRESSURE = 101325.0  # Pa
LOWEST_VAPOUR_PRESSURE = 1.405e-3  # Pa, saturation at −100 °C, where Hyland–Wexler ends
_KELVIN = 273.15
_MOLAR_MASS_RATIO = 0.621945


def saturation_pressure(t: Values) -> Values:
    """Hyland–Wexler, equations 5 and 6, from −100 to 200 °C.

    Ice gives way to water at the triple point, not at 0 °C, because the two curves meet there.
    """
    xp = namespace_of(t)
    k = t + _KELVIN
    log_k = xp.log(k)
    over_ice = (
        -5.6745359e3 / k
        + 6.3925247
        + k * (-9.677843e-3 + k * (6.2215701e-7 + k * (2.0747825e-9 - 9.484024e-13 * k)))
        + 4.1635019 * log_k
    )
    over_water = (
        -5.8002206e3 / k
        + 1.3914993
        + k * (-4.8640239e-2 + k * (4.1764768e-5 - 1.4452093e-8 * k))
        + 6.5459673 * log_k
    )
    return xp.exp(xp.where(t < TRIPLE_POINT, over_ice, over_water))


def dew_point(xp: Namespace, saturation: Saturation, p_vap: Values) -> Values:
    """Dew point, or frost point below the triple point. NaN for air drier than −100 °C allows.

    Magnus's formula (WMO coefficients) inverts in closed form to within 1 %, so each correction
    by it gains two digits on the real curve.
    """
    frost = p_vap < TRIPLE_POINT_PRESSURE
    slope = xp.where(frost, 22.46, 17.62)
    offset = xp.where(frost, 272.62, 243.12)

    def magnus_inverse(pressure: Values) -> Values:
        logarithm = xp.log(pressure / TRIPLE_POINT_PRESSURE)
        return TRIPLE_POINT + offset * logarithm / (slope - logarithm)

    first = t = magnus_inverse(xp.maximum(p_vap, LOWEST_VAPOUR_PRESSURE))
    for _ in range(2):
        t = t + first - magnus_inverse(saturation(t))
    return xp.where(p_vap < LOWEST_VAPOUR_PRESSURE, math.nan, t)


def humidity_ratio(p_vap: Values, pressure: Values) -> Values:
    """Water per dry air [kg/kg], equation 20."""
    return _MOLAR_MASS_RATIO * p_vap / (pressure - p_vap)


def vapour_pressure(ratio: Values, pressure: Values) -> Values:
    """Equation 20, solved for the vapour pressure."""
    return pressure * ratio / (_MOLAR_MASS_RATIO + ratio)


def enthalpy(tdb: Values, ratio: Values) -> Values:
    """Enthalpy per dry air [kJ/kg], equation 30."""
    return 1.006 * tdb + ratio * (2501.0 + 1.86 * tdb)


def specific_volume(tdb: Values, ratio: Values, pressure: Values) -> Values:
    """Volume per dry air [m³/kg], equation 26."""
    return 287.042 * (tdb + _KELVIN) * (1.0 + 1.607858 * ratio) / pressure


def _latent_line(xp: Namespace, frozen: Values) -> tuple[Values, Values]:
    """The latent heat of the bulb's ice or water at 0 °C [kJ/kg], and its fall per kelvin."""
    return xp.where(frozen, 2830.0, 2501.0), xp.where(frozen, 0.24, 2.326)


def _bulb_heats(tdb: Values, bulb: Values, line: tuple[Values, Values]) -> tuple[Values, ...]:
    """Terms of equations 33 (wet) and 35 (frozen): ratio·b = saturated ratio·a − c [kJ/kg]."""
    latent, depression = line[0] - line[1] * bulb, tdb - bulb
    return latent, latent + 1.86 * depression, 1.006 * depression


def ratio_from_wet_bulb(
    xp: Namespace, tdb: Values, bulb: Values, p_sat_bulb: Values, pressure: Values
) -> Values:
    """Humidity ratio [kg/kg]; negative if the bulb is colder than dry air could make it."""
    latent, total, sensible = _bulb_heats(tdb, bulb, _latent_line(xp, bulb < 0.0))
    return (latent * humidity_ratio(p_sat_bulb, pressure) - sensible) / total


def wet_bulb(
    xp: Namespace, saturation: Saturation, tdb: Values, ratio: Values, pressure: Values
) -> Values:
    """Thermodynamic wet-bulb temperature.

    Just above freezing both a wet and a frozen bulb can balance; the wet one is returned. The
    balance is written in pressures, which unlike humidity ratios stay finite at the boiling point.
    """

    def excess(bulb: Values, line: tuple[Values, Values]) -> Values:
        latent, total, sensible = _bulb_heats(tdb, bulb, line)
        return saturation(bulb) - vapour_pressure((ratio * total + sensible) / latent, pressure)

    frozen = (tdb < 0.0) | (excess(0.0, _latent_line(Floats, False)) > 0.0)
    line = _latent_line(xp, frozen)
    bulb = xp.where(frozen, xp.minimum(tdb, 0.0), tdb)
    # The excess is convex and rising, so secants close in on its root. The first slope is
    # Clausius–Clapeyron's plus the psychrometer's constant.
    here = excess(bulb, line)
    p_sat = here + vapour_pressure(ratio, pressure)
    slope = 5400.0 * xp.maximum(p_sat, 0.0) / (bulb + _KELVIN) ** 2 + 6.4e-4 * pressure
    for _ in range(30):
        step = here / slope
        bulb = bulb - step
        moving = abs(step) > 1e-3  # K; such a step leaves under 1e-4 K
        if not xp.any(moving):
            break
        before, here = here, excess(bulb, line)
        slope = next_slope(xp, slope, xp.where(moving, step, math.inf), before - here)
    return xp.minimum(bulb, tdb)
