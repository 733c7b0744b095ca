"""Every input field. HTTP, OpenAPI, Python and the command line are all derived from these."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Generic, Literal, TypeAlias, TypedDict, get_args

from comfortd.inputs.hints import C, Column, Real
from comfortd.inputs.kinds import Choice, Flag, Number, Text
from comfortd.inputs.lists import Numbers, Records
from comfortd.inputs.quantities import Quantity as Q
from comfortd.inputs.times import Dates
from comfortd.physics.moist_air import STANDARD_PRESSURE
from comfortd.physics.occupant import ACTIVITIES, BY_ASHRAE_55, ENSEMBLES

Field: TypeAlias = Number | Choice | Flag | Text | Numbers | Records | Dates
Standard: TypeAlias = Literal["iso", "ashrae"]
HumidityHold: TypeAlias = Literal["dew_point", "rh"]
Radiant: TypeAlias = Literal["follow", "fixed"]
Mode: TypeAlias = Literal["auto", "heat", "cool"]
AdaptiveStandard: TypeAlias = Literal["ashrae", "en"]

ROOM_RANGE = (-40.0, 60.0)  # °C; beyond it a reading is a unit mix-up or a sensor fault


def _room(description: str, default: float | None = None) -> Number:
    return Number(description, Q.TEMPERATURE, *ROOM_RANGE, default)


def _difference(description: str, high: float, default: float) -> Number:
    return Number(description, Q.TEMPERATURE_DIFFERENCE, 0.0, high, default)


def _previous(description: str) -> Number:
    return Number(description, Q.TEMPERATURE, *ROOM_RANGE, nullable=True)


def _outdoors(description: str, default: float | None = None) -> Number:
    return Number(description, Q.TEMPERATURE, -70.0, 60.0, default)


def _speed(description: str, default: float | None = None) -> Number:
    return Number(description, Q.SPEED, 0.0, 10.0, default)


def _activity(description: str, default: float | None = None) -> Number:
    return Number(description, Q.MET, 0.5, 10.0, default, ACTIVITIES)


def _clothing(description: str) -> Number:
    return Number(description, Q.CLO, 0.0, 4.0, None, ENSEMBLES | {"ashrae55": BY_ASHRAE_55})


class Humidity(TypedDict, Generic[C], total=False):
    rh: Annotated[
        Real[C],
        Number(
            "Relative humidity. Give this, dew_point or wet_bulb.",
            Q.PERCENT,
            0.0,
            100.0,
            overshoot=5.0,
        ),
    ]
    dew_point: Annotated[
        Real[C], Number("Dew point, or frost point below freezing.", Q.TEMPERATURE, -100.0, 100.0)
    ]
    wet_bulb: Annotated[Real[C], Number("Wet-bulb temperature.", Q.TEMPERATURE, -60.0, 100.0)]
    pressure: Annotated[
        Real[C], Number("Barometric pressure.", Q.PRESSURE, 30e3, 200e3, STANDARD_PRESSURE)
    ]


class Air(Humidity[C], total=False):
    tdb: Annotated[Real[C], Number("Air temperature.", Q.TEMPERATURE, -60.0, 100.0)]


class Room(TypedDict, Generic[C], total=False):
    tdb: Annotated[Real[C], _room("Air temperature.")]
    tr: Annotated[Real[C], _room("Mean radiant temperature. Equal to tdb when absent.")]
    tg: Annotated[Real[C], _room("Globe temperature (150 mm), in place of tr.")]
    v: Annotated[Real[C], _speed("Measured air speed. Body movement is added.", 0.1)]


class Conditions(Room[C], Humidity[C], total=False):
    vr: Annotated[Real[C], _speed("Relative air speed, used as it is, in place of v.")]
    met: Annotated[Real[C] | str, _activity("Activity, or its name.", 1.2)]
    clo: Annotated[
        Real[C] | str,
        _clothing("Clothing as tabulated, or its name. From the weather when absent."),
    ]
    clo_dynamic: Annotated[
        Real[C], Number("Clothing, used as it is, in place of clo.", Q.CLO, 0.0, 4.0)
    ]
    t_out: Annotated[
        Real[C], _outdoors("Outdoor temperature at 06:00. Stands in for t_running_mean.")
    ]
    t_running_mean: Annotated[
        Real[C], _outdoors("Last week's mean outdoor temperature. Sets the clothing, if absent.")
    ]
    standard: Annotated[Standard | C | None, Choice("ISO 7730 or ASHRAE 55.", get_args(Standard))]


class Control(Conditions[C], total=False):
    target_pmv: Annotated[Real[C], Number("PMV to aim for.", Q.PLAIN, -3.0, 3.0, 0.0)]
    band: Annotated[
        Real[C],
        Number(
            "PMV from the target to each edge. When absent 0.45, or less without tr or tg.",
            Q.PLAIN,
            0.0,
            3.0,
        ),
    ]
    offset: Annotated[
        Real[C],
        Number("Shifts the band, as a wall dial does.", Q.TEMPERATURE_DIFFERENCE, -10.0, 10.0, 0.0),
    ]
    humidity_hold: Annotated[
        HumidityHold | C | None,
        Choice("What stays constant as the air temperature moves.", get_args(HumidityHold)),
    ]
    radiant: Annotated[
        Radiant | C | None,
        Choice("Whether tr keeps its distance from tdb, or stays.", get_args(Radiant)),
    ]
    min_setpoint: Annotated[Real[C], _room("Lowest setpoint of an occupied room.", 16.0)]
    max_setpoint: Annotated[Real[C], _room("Highest setpoint of an occupied room.", 30.0)]
    max_heating_setpoint: Annotated[
        Real[C], _room("Never heat above this. When absent, 23 °C plus the offset.")
    ]
    min_cooling_setpoint: Annotated[Real[C], _room("Never cool below this.")]
    device_min: Annotated[Real[C], _room("The lowest setpoint that the unit accepts.")]
    device_max: Annotated[Real[C], _room("The highest setpoint that the unit accepts.")]
    mode: Annotated[
        Mode | C | None,
        Choice("For a unit with one setpoint: the edge that it gets.", get_args(Mode)),
    ]
    min_gap: Annotated[
        Real[C], _difference("Least distance from heating to cooling setpoint.", 20.0, 1.0)
    ]
    step: Annotated[
        Real[C],
        Number(
            "The device's resolution, in the request's unit; 0 for none.", Q.PLAIN, 0.0, 5.0, 0.1
        ),
    ]
    previous_setpoint: Annotated[Real[C], _previous("The setpoint last sent.")]
    previous_heating_setpoint: Annotated[Real[C], _previous("The heating setpoint last sent.")]
    previous_cooling_setpoint: Annotated[Real[C], _previous("The cooling setpoint last sent.")]
    hysteresis: Annotated[
        Real[C], _difference("Drift that a previous setpoint is kept through.", 5.0, 0.15)
    ]
    max_rate: Annotated[
        Real[C],
        Number("Fastest change from the previous setpoints.", Q.TEMPERATURE_RATE, 0.001, 3600.0),
    ]
    elapsed: Annotated[
        Real[C], Number("Time since the previous call, for max_rate.", Q.SECONDS, 0.0, 1e10)
    ]
    unchanged_for: Annotated[
        Real[C],
        Number("Time since the setpoints last changed, for a slow max_rate.", Q.SECONDS, 0.0, 1e10),
    ]
    warm_weather: Annotated[
        Real[C], _outdoors("The t_out from which heating stops at 21 °C.", 16.0)
    ]
    demand_level: Annotated[
        Real[C],
        Number("Widens each edge by 0, 0.5, 1 or 2 K.", Q.PLAIN, 0.0, 3.0, 0.0, whole=True),
    ]
    occupied: Annotated[bool | C | None, Flag("When false, the edges go to the setbacks.", True)]
    standby: Annotated[bool | C | None, Flag("Briefly empty: each edge widens by 0.5 K.", False)]
    setback_heating: Annotated[Real[C], _room("Heating setpoint when unoccupied; else 16 °C.")]
    setback_cooling: Annotated[Real[C], _room("Cooling setpoint when unoccupied; else 32 °C.")]
    window_open: Annotated[bool | C | None, Flag("When true, the edges go to 4 and 49 °C.", False)]
    t_surface: Annotated[Real[C], _room("The coldest surface, to be kept above the dew point.")]
    condensation_margin: Annotated[
        Real[C], _difference("How far t_surface must stay above the dew point.", 10.0, 1.0)
    ]
    max_dew_point: Annotated[
        Real[C], _room("Above this dew point, the reply's dehumidify is true.", 16.8)
    ]
    fan_speeds: Annotated[
        Column | None,
        Numbers("Air speeds of the fan's levels, for a cooling setpoint each.", _speed(""), 8),
    ]
    groups: Annotated[
        Sequence[Mapping[str, float | str]] | None,
        Records(
            "Groups of occupants who differ. What a group leaves out is the room's.",
            {
                "count": Number("People in the group.", Q.PLAIN, 0.0, 1e6, 1.0),
                "met": _activity("Their activity."),
                "clo": _clothing("Their clothing."),
                "v": _speed("The measured air speed where they are."),
            },
            8,
        ),
    ]


class Weather(Room[C], total=False):
    t_running_mean: Annotated[
        Real[C], _outdoors("Running mean outdoor temperature. Give this or t_daily_means.")
    ]
    t_daily_means: Annotated[
        Column | None,
        Numbers("Daily mean outdoor temperatures, yesterday's first.", _outdoors(""), 30),
    ]
    standard: Annotated[
        AdaptiveStandard | C | None, Choice("ASHRAE 55 or EN 16798-1.", get_args(AdaptiveStandard))
    ]


class FieldSet(dict[str, Field]):
    """The fields of one calculation, by name."""

    def __init__(self, definition: Any) -> None:
        hints = definition.__annotations__
        in_order = sorted(hints, key=lambda name: name != "tdb")
        super().__init__({name: hints[name].__metadata__[0] for name in in_order})
        self.lists = {name for name in self if isinstance(self[name], Numbers | Records)}
        self.alternatives = [pair for pair in _ALTERNATIVES if pair[0] in self and pair[1] in self]
        self.defaults: dict[str, Any] = {name: field.default for name, field in self.items()}


# Fields that say the same thing in different ways.
_ALTERNATIVES = (
    ("tr", "tg"),
    ("v", "vr"),
    ("t_running_mean", "t_daily_means"),
    ("clo", "clo_dynamic"),
    ("rh", "dew_point"),
    ("rh", "wet_bulb"),
    ("dew_point", "wet_bulb"),
)

# What people call fields elsewhere, to suggest the right name.
SYNONYMS = {
    **dict.fromkeys(("t", "ta", "temp", "temperature", "air_temperature"), "tdb"),
    **dict.fromkeys(("humidity", "relative_humidity"), "rh"),
    **dict.fromkeys(("vel", "air_speed"), "v"),
    **{"mrt": "tr", "activity": "met", "clothing": "clo", "outdoor_temperature": "t_out"},
}
