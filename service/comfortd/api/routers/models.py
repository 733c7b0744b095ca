"""Models that several routers use."""

from typing import Annotated, Any, Literal

from fastapi import Body
from pydantic import BaseModel, BeforeValidator, Field, WithJsonSchema, create_model

from comfortd.api.routers.base import LARGEST_PAGE, Strict, as_sent, read_by
from comfortd.control.setpoint import Setpoint
from comfortd.inputs.kinds import Choice, Number, Text
from comfortd.inputs.quantities import Quantity
from comfortd.inputs.times import read_moment
from comfortd.inputs.units import UNITS
from comfortd.sites.fields import KEPT_BY_THE_ZONE, OVERRIDE, PROFILE

_TYPES = {"flag": bool, "word": str, "codes": list[str]}


def _outputs() -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, output in Setpoint.outputs.items():
        kind: Any = list[float] if output.listed else _TYPES.get(output.kind, float)
        fields[name] = (kind | None, Field(None, description=output.__doc__))
    return fields


Now: Any = create_model(
    "Now",
    __doc__="What a poll of the zone's setpoints would give.",
    **_outputs(),
    status=(str, ...),
    ok=(bool, ...),
    sensors=(list[str], ...),
    reason=(str | None, ...),
    vote_offset=(float, ...),
    warming_up=(bool, ...),
    next_start=(str | None, ...),
    occupied_heating_setpoint=(float, ...),
    occupied_cooling_setpoint=(float, ...),
    in_control=(bool, ...),
)
Limit = Annotated[
    int,
    Field(ge=1, le=LARGEST_PAGE, description="The most to return."),
    read_by(Number("", Quantity.PLAIN, 1, LARGEST_PAGE, whole=True)),
]
Format = Annotated[Literal["json", "csv"], read_by(Choice("", ("json", "csv")))]
_Moment = Annotated[
    float | None,
    BeforeValidator(
        lambda raw, info: raw and read_moment(info.field_name.replace("start", "from"), raw)
    ),
    WithJsonSchema({"type": "string", "examples": ["2027-01-04T07:30:00-05:00"]}),
]
CSV_TOO: dict[int | str, dict[str, Any]] = {200: {"content": {"text/csv": {}}}}
SETTINGS = {k: x for k, x in PROFILE.items() if k not in KEPT_BY_THE_ZONE} | {"units": UNITS}
_Override = as_sent("Override", OVERRIDE | {"units": UNITS})
SentOverride = Annotated[_Override, Body(examples=[{"occupied": True, "minutes": 90}])]  # type: ignore[valid-type]


class OverrideReply(BaseModel):
    """What it does not hold is null."""

    heating_setpoint: float | None
    cooling_setpoint: float | None
    occupied: bool | None
    demand_level: int | None
    start: str
    until: str
    by: str | None


class Paging(Strict):
    after: Annotated[str, Field(description="The previous page's next."), read_by(Text("", 64))] = (
        ""
    )
    limit: Limit = 100


class Numbered(Strict):
    after: Annotated[int, read_by(Number("", Quantity.PLAIN, 0, 1e15, whole=True))] = 0
    limit: Limit = 100
    format: Format = "json"


class Span(Strict):
    start: _Moment = Field(None, alias="from")
    to: _Moment = None

    @property
    def span(self) -> tuple[float, float]:
        """To the end of that second, since times are shown in whole ones."""
        return self.start or 0.0, (self.to or 1e12) + 0.999


class WhichSensor(Strict):
    sensor: str | None = Field(None, description="The one to forget; all if absent.")


class SensorReply(BaseModel):
    value: float | bool | str | None = Field(description="The last that it sent; null if bad.")
    held: float | bool | str | None = Field(description="The last that was believed.")
    age: float
    status: str
