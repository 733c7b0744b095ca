"""EnergyPlus's reference small office (2004), and the occupants that every thermostat serves."""

import re
from importlib.resources import files
from pathlib import Path

ZONES = ("Core_ZN", *(f"Perimeter_ZN_{n}" for n in range(1, 5)))
FLOOR_AREAS = (149.66, 113.45, 67.30, 113.45, 67.30)  # m²
STEP_HOURS = 1 / 6
RUN_HOURS, JUDGED_HOURS = (6, 18), (8, 18)  # of working days
SETBACK = (16.0, 32.0)  # °C
MET, STILL_AIR = 1.2, 0.1

# Ceiling fans: one for each 25 m², at these air speeds [m/s] and powers [W].
FAN_AREA = 25.0
FAN_LEVELS = {STILL_AIR: 0.0, 0.4: 15.0, 0.8: 35.0}

_DATA = Path(str(files("pyenergyplus"))) / "data"


def weather_file(city):
    """A city that pyenergyplus ships weather for, or the path of an EPW file."""
    return Path(city) if Path(city).is_file() else next(_DATA.glob(f"weather/*{city}*.epw"))


def model_text(fanger_thermostat):
    """The reference model, without its reports, with our occupants and ceiling fans."""
    text = (_DATA / "model/RefBldgSmallOfficeNew2004_Chicago.idf").read_text(errors="replace")
    replaced = ("Output", "UtilityCost", "SimulationControl")
    ours = {"ACTIVITY_SCH": MET * 58.15 * 1.8, "AIR_VELO_SCH": STILL_AIR + 0.3 * (MET - 1)}
    objects = ["SimulationControl, Yes, Yes, Yes, No, Yes", "Schedule:Constant, OFF, , 0"]
    for entry in re.sub(r"!.*", "", text).split(";")[:-1]:
        kind, name, *_ = (field.strip() for field in entry.split(","))
        if name in ours:
            objects.append(f"Schedule:Constant, {name}, , {ours[name]}")
        elif not kind.startswith(replaced):
            objects.append(entry)
    objects += [
        f"ElectricEquipment, {z} Fans, {z}, OFF, EquipmentLevel, 1, , , 0, 0, 0" for z in ZONES
    ]
    if fanger_thermostat:
        objects += [
            "ScheduleTypeLimits, Comfort Type, 0, 4, Discrete",
            "Schedule:Compact, COMFORT_MODE, Comfort Type, Through: 12/31, For: Weekdays, "
            f"Until: {RUN_HOURS[0]}:00, 0, Until: {RUN_HOURS[1]}:00, 4, Until: 24:00, 0, "
            "For: AllOtherDays, Until: 24:00, 0",
            f"Schedule:Constant, PMV_LOW, , {-fanger_thermostat}",
            f"Schedule:Constant, PMV_HIGH, , {fanger_thermostat}",
            "ThermostatSetpoint:ThermalComfort:Fanger:DualSetpoint, PMV_BAND, PMV_LOW, PMV_HIGH",
        ]
        objects += [
            f"ZoneControl:Thermostat:ThermalComfort, {z} Comfort, {z}, PeopleAverage, , 16, 30, "
            "COMFORT_MODE, ThermostatSetpoint:ThermalComfort:Fanger:DualSetpoint, PMV_BAND"
            for z in ZONES
        ]
    return ";\n".join(objects) + ";\n"
