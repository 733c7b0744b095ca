"""Completes what a caller measured into the six conditions that PMV needs."""

from collections.abc import Mapping
from typing import NamedTuple

from comfortd.inputs.errors import InputError
from comfortd.inputs.fields import ROOM_RANGE
from comfortd.inputs.reader import Inputs
from comfortd.physics import moist_air, occupant, radiant
from comfortd.physics.moist_air import Saturation
from comfortd.physics.namespace import Values

_AS_IT_IS = {"v": "vr", "clo": "clo_dynamic"}
_ROUNDING = 1e-6  # K, or kg/kg: what a conversion of units or a fitted curve may add


class Exposure(NamedTuple):
    """Fanger's six conditions, in °C, m/s, %, met and clo."""

    tdb: Values
    tr: Values
    vr: Values
    rh: Values
    met: Values
    clo: Values


def exposure(
    inputs: Inputs, saturation: Saturation, own: Mapping[str, float] | None = None
) -> Exposure:
    """The conditions of the room's occupants, or of a group with its own met, clo or v."""
    xp, values = inputs.xp, inputs.values
    tdb = inputs.required("tdb")
    rh = relative_humidity(inputs, saturation)
    tr = radiant_temperature(inputs, values["v"] if values["vr"] is None else values["vr"])
    if own:
        values = values_of_group(inputs, own)
    met, vr, clo = values["met"], values["vr"], values["clo_dynamic"]
    if vr is None:
        vr = occupant.relative_air_speed(xp, values["v"], met)
    if clo is None:
        clo = _clothing(inputs, values)
        if (ashrae := values["standard"] == "ashrae") is not False:
            clo = xp.where(ashrae, occupant.moving_clothing(xp, clo, met), clo)
    return Exposure(tdb, tr, vr, rh, met, clo)


def values_of_group(inputs: Inputs, own: Mapping[str, float] | None) -> dict[str, Values]:
    """The call's values, with a group's own in their place."""
    if not own:
        return inputs.values
    values = inputs.values | {name: 0.0 * inputs.values["tdb"] + x for name, x in own.items()}
    return values | {_AS_IT_IS[name]: None for name in own.keys() & _AS_IT_IS}


def dressed_by_weather(values: Mapping[str, Values]) -> bool:
    return values["clo"] is None and values["clo_dynamic"] is None


def bedding_assumed(values: Mapping[str, Values]) -> Values:
    return dressed_by_weather(values) and values["met"] < occupant.ACTIVITIES["seated"]


def tabulated_clothing(inputs: Inputs, own: Mapping[str, float] | None = None) -> Values:
    """Clothing [clo] before ASHRAE's correction for movement; clo_dynamic if that was given."""
    values = values_of_group(inputs, own)
    return _clothing(inputs, values) if values["clo_dynamic"] is None else values["clo_dynamic"]


def radiant_temperature(inputs: Inputs, air_speed: Values) -> Values:
    values = inputs.values
    if values["tg"] is None:
        return values["tdb"] if values["tr"] is None else values["tr"]
    tr = radiant.from_globe(inputs.xp, values["tg"], values["tdb"], air_speed)
    bounded = inputs.xp.clip(tr, *ROOM_RANGE)
    message = "tg is too far from tdb: no room has the radiant temperature that follows from them."
    inputs.refuse(tr != bounded, "inconsistent", "tg", message)
    return bounded


def _clothing(inputs: Inputs, values: Mapping[str, Values]) -> Values:
    xp, clo, t_out, mean = inputs.xp, values["clo"], values["t_out"], values["t_running_mean"]
    if clo is None:
        if mean is None and t_out is None:
            message = (
                "Give clo, clo_dynamic, t_running_mean or t_out: "
                "a guess at clothing would move the setpoint by 3 K."
            )
            raise InputError("missing_field", "clo", message)
        mean = occupant.running_mean_from_morning(t_out) if mean is None else mean
        return occupant.clothing_for_weather(xp, mean) + occupant.bedding(xp, values["met"])
    if not xp.any(by_formula := clo == occupant.BY_ASHRAE_55):
        return clo
    if t_out is None:
        raise InputError("missing_field", "t_out", "clo=ashrae55 needs t_out, as it was at 06:00.")
    return xp.where(by_formula, occupant.ashrae55_clothing(xp, t_out), clo)


def relative_humidity(inputs: Inputs, saturation: Saturation) -> Values:
    """Relative humidity [%] from whichever humidity was given."""
    xp, values = inputs.xp, inputs.values
    if values["dew_point"] is None and values["wet_bulb"] is None:
        return inputs.required("rh", "Give the humidity as rh, dew_point or wet_bulb.")

    tdb = values["tdb"]
    name = "wet_bulb" if values["dew_point"] is None else "dew_point"
    message = f"{name} is above the air temperature tdb, which is impossible."
    inputs.refuse(values[name] > tdb + _ROUNDING, "inconsistent", name, message)
    p_vap = saturation(values[name])
    if name == "wet_bulb":
        pressure = values["pressure"]
        p_bulb = below_boiling(inputs, name, p_vap)
        ratio = moist_air.ratio_from_wet_bulb(xp, tdb, values[name], p_bulb, pressure)
        message = "wet_bulb is lower than even dry air at tdb would give."
        inputs.refuse(ratio < -_ROUNDING, "inconsistent", name, message)
        p_vap = moist_air.vapour_pressure(xp.maximum(ratio, 0.0), pressure)
    return xp.minimum(100.0 * p_vap / saturation(tdb), 100.0)


def dew_point(inputs: Inputs, saturation: Saturation) -> Values:
    p_vap = 0.01 * relative_humidity(inputs, saturation) * saturation(inputs.values["tdb"])
    return moist_air.dew_point(inputs.xp, saturation, p_vap)


def below_boiling(inputs: Inputs, name: str, p_vap: Values) -> Values:
    """Refuse a vapour pressure that leaves no room for air."""
    boiling = p_vap >= inputs.values["pressure"]
    message = f"{name} puts the vapour pressure above the barometric pressure: water would boil."
    inputs.refuse(boiling, "inconsistent", name, message)
    return inputs.xp.where(boiling, 0.0, p_vap)
