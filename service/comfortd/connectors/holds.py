"""What is known of a written point, and what a zone wants of it, in the device's unit."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from msgspec import Struct

from comfortd.connectors.contract import Point, Raw
from comfortd.connectors.values import SIDES, USABLE, same
from comfortd.sites.device import ANYTHING, Takes

Stage: TypeAlias = Literal["free", "sent", "held", "theirs", "returning"]
_SET_BACK = (17.5, 29.5)  # °C; uncomfortable beyond, and many devices stop at 17 and 30


class Hold(Struct):
    """What we have done to one point. It is stored before each write."""

    point: Point
    stage: Stage = "free"
    since: float = 0.0  # when it came to that stage
    prioritised: bool = False
    original: Raw | None = None  # to restore, or what lies beneath our priority
    earlier: list[Raw | None] = []  # what it may show until the last write takes effect
    written: Raw | None = None
    shown: Raw | None = None  # how the device last showed that
    attempts: int = 0  # writes in a row that have not shown
    writes: list[float] = []  # their times, over the last day
    asked: int = 0  # the goal's, at the last write
    use: str = ""  # the goal's, when someone else changed it
    obeyed: bool = False  # a write has shown, so a refusal is of the value and not of the point
    takes: Takes = ANYTHING  # learned from the device's answers
    learned_at: float = 0.0
    degrees: tuple[float, float] | None = None  # 0 °C and 1 K, in the device's unit
    # Found anew at each beat.
    state: str = "released"
    note: str | None = None
    in_force: Raw | None = None
    wanted: Raw | None = None

    @property
    def holding(self) -> bool:
        return self.stage in ("sent", "held", "returning")

    @property
    def has_a_queue(self) -> bool:
        """Whether more than one value is on its way."""
        return self.stage == "sent" and len(self.earlier) > 1

    @property
    def side(self) -> float:
        """The direction toward the other edge: 1 for heating, −1 for cooling, else 0."""
        return SIDES.get(self.point.field, 0.0)

    def enter(self, stage: Stage, now: float) -> None:
        self.stage, self.since = stage, now
        if stage == "free":
            self.written = self.shown = None

    def celsius(self, value: Raw | None) -> float | None:
        """Of a setpoint."""
        if self.degrees is None or not isinstance(value, float):
            return None
        return (value - self.degrees[0]) / self.degrees[1]

    def from_celsius(self, t: float) -> float:
        assert self.degrees
        return round(self.degrees[0] + t * self.degrees[1], 6)

    def is_usable(self, value: Raw | None) -> bool:
        return (t := self.celsius(value)) is None or USABLE[0] <= t <= USABLE[1]

    def is_setback(self, value: Raw | None) -> bool:
        if (t := self.celsius(value)) is None:
            return False
        return (t < _SET_BACK[0] and self.side >= 0.0) or (t > _SET_BACK[1] and self.side <= 0.0)

    def is_unchanged(self, ours: Raw | None) -> bool:
        """Whether it still shows what it had before the last write, or an earlier one of ours."""
        return any(same(ours, x) for x in self.earlier) or (ours is None and not self.prioritised)


class Goal(NamedTuple):
    """What a zone wants of a point."""

    value: Raw | None  # None to give the point back
    control: bool = True  # else the value is only shown
    use: str = ""  # comfort, standby, setback or window
    asked: int = 0  # changes whenever a person asks for something
    forced: bool = False  # by an override
    in_use: Raw | None = None  # the value for a room in use
    fallback: Raw | None = None  # a comfortable one that rests on nothing
    gap: float = 0.0  # the least from heating to cooling setpoint


class Rules(NamedTuple):
    control: bool
    max_writes: int
    interval: float
    resume_after: float | None  # None for the usual rule


def lasting(holds: Sequence[Hold]) -> list[object]:
    """Something that changes whenever what must outlive the process does."""
    return [
        (x.point, x.stage, x.written, x.shown, x.use, x.takes, x.writes[-1:])
        for x in holds
        if x.stage != "free" or x.writes or x.takes != ANYTHING
    ]
