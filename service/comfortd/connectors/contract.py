"""All that a protocol has to do. Timing, retries, units and state are the loop's.

A protocol's package has a `Config`, which adds its own options to `settings.Config`, and whose
``link()`` makes its `Link`.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias, runtime_checkable

from msgspec import Struct

Raw: TypeAlias = float | bool | str  # as the device has it, before scale and unit


class Point(Struct, frozen=True, cache_hash=True):
    """One row of a point list."""

    target: str
    field: str
    device: str
    point: str
    unit: str = ""
    scale: float = 1.0
    step: float = 0.0  # the device's, in its unit
    readback: str = ""  # where a written value shows, if not at `point`
    written: bool = False
    row: int = 0
    priority: int = 0  # of its writes, so that a stored hold is given back where it was taken
    # What raw values or state names mean, as pairs. If there are any, a link reports the
    # device's own number or name, and makes nothing of it.
    values: tuple[tuple[str, str], ...] = ()


class Priorities(NamedTuple):
    """Of a point that keeps each writer's value apart, as BACnet's priority array does."""

    ours: Raw | None
    stronger: bool  # someone with more say, such as an operator, has written it
    beneath: Raw | None  # what would be in force without us


class Report(NamedTuple):
    """What a device says of one point."""

    value: Raw | None
    fault: str | None = None  # why the value is not to be trusted
    unit: str | None = None  # if the device names one, spelt as a point list would
    priorities: Priorities | None = None  # only of a written point
    writable: bool | None = None  # None if only a write would show
    reconnected: bool = False  # a connection had dropped, so the device may have restarted
    undated: bool = False  # it was sent at some unknown time, so it is no fresh word
    state_name: str | None = None  # the device's name for the number in `value`, if it has one


class DeviceError(Exception):
    """A device did not answer, or not sensibly. The message names the cause."""


class PointError(Exception):
    """A row is wrong, or a device that does answer has refused a write."""


class HostError(Exception):
    """The zones cannot be reached just now, or another worker has taken the connector over."""


class Link(Protocol):
    """A connection to many devices. Calls for different devices overlap; those for one do not."""

    def resolution(self, point: Point) -> float:
        """The smallest raw change that the point can hold, or 0. Raises `PointError` if the row
        is not an address of this protocol. It does not use the network."""

    async def open(self, points: Sequence[Point]) -> None:
        """Raises `DeviceError`, and is then called again."""

    async def read(
        self, device: str, points: Sequence[Point], thorough: bool
    ) -> Sequence[Report | None]:
        """A report for each point, or None where there is no news. Raises `DeviceError` within
        seconds. After a connection has dropped, it does so once or says `reconnected`.

        Unless `thorough`, values that the device has been sending unasked will do.
        """

    async def write(self, point: Point, value: Raw | None) -> None:
        """None withdraws our value from a point with `Priorities`. Raises either error."""

    async def close(self) -> None: ...


class Shown(NamedTuple):
    """A zone as others may see it."""

    id: str
    number: int  # from 1, and never given to another zone
    name: str
    units: str  # si or ip
    values: Mapping[str, Any]  # the setpoints in those units, pmv_now, action, status and ok


@runtime_checkable
class Showcase(Protocol):
    """A link that can also offer the zones to others, if its `Config.shows_zones`."""

    async def show(self, zones: Sequence[Shown]) -> None:
        """Called at each beat, with all of them."""

    def received(self) -> Sequence[tuple[str, str, Raw]]:
        """Readings that others have written since the last call: zone, field, value."""
