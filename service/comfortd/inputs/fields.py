"""Every input field. HTTP, OpenAPI, Python and the command line are all derived from these."""

from typing import Annotated, Any, TypedDict, get_type_hints

from numpy.typing import ArrayLike

from comfortd.inputs.kinds import Choice, Field, Number
from comfortd.inputs.quantities import Quantity as Q
from comfortd.physics.moist_air import STANDARD_PRESSURE
from comfortd.physics.occupant import ACTIVITIES, ENSEMBLES

ROOM_RANGE = (-40.0, 60.0)  # °C; beyond it a reading is a unit mix-up or a sensor fault


def _room(description: str, default: float | None = None) -> Number:
    return Number(description, Q.TEMPERATURE, *ROOM_RANGE, default)


def _difference(description: str, high: float, default: float) -> Number:
    return Number(description, Q.TEMPERATURE_DIFFERENCE, 0.0, high, default)


class Humidity(TypedDict, total=False):
    rh: Annotated[
        ArrayLike,
        Number("Relative humidity. Give this, dew_point or wet_bulb.", Q.PERCENT, 0.0, 100.0),
    ]
    dew_point: Annotated[
        ArrayLike, Number("Dew point, or frost point below freezing.", Q.TEMPERATURE, -100.0, 100.0)
    ]
    wet_bulb: Annotated[ArrayLike, Number("Wet-bulb temperature.", Q.TEMPERATURE, -60.0, 100.0)]
    pressure: Annotated[
        ArrayLike, Number("Barometric pressure.", Q.PRESSURE, 30e3, 200e3, STANDARD_PRESSURE)
    ]


class Air(Humidity, total=False):
    tdb: Annotated[ArrayLike, Number("Air temperature. Required.", Q.TEMPERATURE, -60.0, 100.0)]


class Room(TypedDict, total=False):
    tdb: Annotated[ArrayLike, _room("Air temperature. Required.")]
    tr: Annotated[ArrayLike, _room("Mean radiant temperature. Equal to tdb when absent.")]
    tg: Annotated[ArrayLike, _room("Globe temperature (150 mm), in place of tr.")]
    v: Annotated[
        ArrayLike, Number("Measured air speed. Body movement is added.", Q.SPEED, 0.0, 10.0, 0.1)
    ]


class Conditions(Room, Humidity, total=False):
    vr: Annotated[
        ArrayLike, Number("Relative air speed, used as it is, in place of v.", Q.SPEED, 0.0, 10.0)
    ]
    met: Annotated[ArrayLike, Number("Activity, or its name.", Q.MET, 0.5, 10.0, 1.2, ACTIVITIES)]
    clo: Annotated[
        ArrayLike,
        Number(
            "Clothing as tabulated, or its name. Give this, clo_dynamic or t_out.",
            *(Q.CLO, 0.0, 4.0, None, ENSEMBLES),
        ),
    ]
    clo_dynamic: Annotated[
        ArrayLike, Number("Clothing, used as it is, in place of clo.", Q.CLO, 0.0, 4.0)
    ]
    t_out: Annotated[
        ArrayLike,
        Number(
            "Outdoor temperature at 06:00. Sets the clothing when that is absent.",
            *(Q.TEMPERATURE, -70.0, 60.0),
        ),
    ]
    standard: Annotated[ArrayLike, Choice("ISO 7730.", ("iso",))]


class Control(Conditions, total=False):
    target_pmv: Annotated[ArrayLike, Number("PMV to aim for.", Q.PLAIN, -3.0, 3.0, 0.0)]
    band: Annotated[
        ArrayLike,
        Number("PMV from the target to the heating and cooling edges.", Q.PLAIN, 0.0, 3.0, 0.45),
    ]
    humidity_hold: Annotated[
        ArrayLike, Choice("What stays constant as the air temperature moves.", ("dew_point", "rh"))
    ]
    radiant: Annotated[
        ArrayLike, Choice("Whether tr keeps its distance from tdb, or stays.", ("follow", "fixed"))
    ]
    min_setpoint: Annotated[ArrayLike, _room("Lowest setpoint of an occupied room.", 16.0)]
    max_setpoint: Annotated[ArrayLike, _room("Highest setpoint of an occupied room.", 30.0)]
    min_gap: Annotated[
        ArrayLike, _difference("Least distance from heating to cooling setpoint.", 20.0, 1.0)
    ]
    step: Annotated[
        ArrayLike,
        Number(
            "The device's resolution, in the request's unit; 0 for none.", Q.PLAIN, 0.0, 5.0, 0.1
        ),
    ]


class FieldSet(dict[str, Field]):
    """The fields of one calculation, by name."""

    def __init__(self, definition: Any) -> None:
        hints = get_type_hints(definition, include_extras=True)
        in_order = sorted(hints, key=lambda name: name != "tdb")
        super().__init__({name: hints[name].__metadata__[0] for name in in_order})
        self.defaults = {name: field.default for name, field in self.items()}


# Fields that say the same thing in different ways.
ALTERNATIVES = (
    ("tr", "tg"),
    ("v", "vr"),
    ("clo", "clo_dynamic"),
    ("rh", "dew_point"),
    ("rh", "wet_bulb"),
    ("dew_point", "wet_bulb"),
)

# What people call fields elsewhere, to suggest the right name.
SYNONYMS = {
    "t": "tdb",
    "ta": "tdb",
    "temp": "tdb",
    "temperature": "tdb",
    "air_temperature": "tdb",
    "mrt": "tr",
    "humidity": "rh",
    "relative_humidity": "rh",
    "vel": "v",
    "air_speed": "v",
    "activity": "met",
    "clothing": "clo",
    "outdoor_temperature": "t_out",
}
