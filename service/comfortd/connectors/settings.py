"""The connectors' file."""

import math
from importlib import import_module
from pathlib import Path
from typing import Any, Literal, NamedTuple

import yaml
from msgspec.structs import replace
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from comfortd.connectors.contract import Link, Point, PointError
from comfortd.connectors.points import read_points
from comfortd.extras import MissingExtraError, require_extra
from comfortd.inputs.errors import InputError, excerpt, suggestion

PROTOCOLS = ("bacnet", "modbus", "mqtt")  # each is a package here, and an extra
_MOST_BYTES = 1 << 20


class Config(BaseModel):
    """What every connector has."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    name: str = Field(pattern=r"^[A-Za-z0-9][\w.-]{0,63}$")
    protocol: str
    address: str
    mode: Literal["shadow", "control"] = "shadow"
    interval: float = Field(default=60.0, ge=0.1, le=3600.0)  # s
    points: Path | None = None
    max_writes: int = Field(default=48, ge=4, le=100_000)  # to one point in 24 hours
    resume_after: float | None = Field(default=None, gt=0.0)  # s after an operator's change

    @field_validator("resume_after", mode="before")
    @classmethod
    def _may_be_never(cls, given: Any) -> Any:
        return math.inf if str(given).lower() == "never" else given

    @property
    def shows_zones(self) -> bool:
        return False

    @property
    def write_priority(self) -> int:
        """0 if the protocol has none."""
        return 0

    def for_checking(self) -> "Config":
        """The same connector as a visitor, with no identity that a running service may be using."""
        return self

    def link(self) -> Link:
        raise NotImplementedError


class Planned(NamedTuple):
    config: Config
    points: list[Point]


def read_connectors(file: Path) -> list[Planned]:
    """Raises an `InputError` that names the file, and the connector or row."""
    try:
        if file.stat().st_size > _MOST_BYTES:
            raise _refusal(file, "it is over 1 MB")
        document = yaml.safe_load(file.read_bytes())
    except (OSError, yaml.YAMLError, RecursionError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)  # without its excerpt, which may hold a secret
        cause = f"line {mark.line + 1} is not valid YAML" if mark else str(error)
        raise _refusal(file, cause) from None
    entries = document.get("connectors") if isinstance(document, dict) else None
    if not isinstance(entries, list) or len(document) > 1:
        raise _refusal(file, "it must hold only `connectors:`, with a list under it")
    planned = [_planned(file, number, entry) for number, entry in enumerate(entries, 1)]
    names = [x.config.name for x in planned]
    for name in {name for name in names if names.count(name) > 1}:
        raise _refusal(file, f"two connectors are named {name}")
    return planned


def _planned(file: Path, number: int, entry: Any) -> Planned:
    protocol = entry.get("protocol") if isinstance(entry, dict) else None
    if protocol not in PROTOCOLS:
        raise _refusal(file, f"connector {number} needs a protocol: {', '.join(PROTOCOLS)}")
    try:
        require_extra(protocol, f"connector {number}")
    except MissingExtraError as error:
        raise _refusal(file, str(error)) from None
    kind: type[Config] = import_module(f"comfortd.connectors.{protocol}").Config
    try:
        config = kind.model_validate(entry, context={"folder": file.parent})
    except ValidationError as error:
        fault = error.errors()[0]
        name = excerpt(".".join(map(str, fault["loc"])))
        cause = f"{name}: {fault['msg'].removeprefix('Value error, ')}"
        if fault["type"] == "extra_forbidden":
            cause = f"{name} is not an option{suggestion(name, kind.model_fields)}"
        raise _refusal(file, f"connector {number}, {cause.removeprefix(': ')}") from None
    if config.points is None:
        if not config.shows_zones:
            raise _refusal(file, f"connector {number} needs points, the name of its point list")
        return Planned(config, [])
    path, link = file.parent / config.points, config.link()
    points = [replace(x, priority=config.write_priority) for x in read_points(path)]
    for point in points:
        try:
            link.resolution(point)
        except PointError as error:
            raise _refusal(path, f"row {point.row}: {error}") from None
    return Planned(config, points)


def _refusal(file: Path, cause: str) -> InputError:
    return InputError(
        "bad_setting", "connectors", f"{file}: {cause}{'.' * (cause[-1] not in '.?')}"
    )
