"""What a connector tells a zone or a building before it is decided."""

from collections.abc import Mapping, Sequence

from comfortd.connectors import goals, values
from comfortd.connectors.contract import Link, Point, PointError, Report
from comfortd.connectors.holds import Hold
from comfortd.connectors.settings import Config
from comfortd.inputs.quantities import Quantity, Unit
from comfortd.inputs.units import SYSTEMS
from comfortd.sites.device import Takes, strictest
from comfortd.sites.fields import SHARED_SENSORS
from comfortd.sites.sensing.readings import Reading, note_event
from comfortd.sites.state import Attachment, Building, Zone

_SHOWN_AS = dict(zip(values.SETPOINTS, 2 * values.SCHEDULED, strict=True))


class Places:
    def __init__(self, config: Config, link: Link, by_zone: Mapping[str, Sequence[Hold]]) -> None:
        self._config, self._link, self._by_zone = config, link, by_zone
        self._steps: dict[Point, float] = {}
        self._declared: dict[Point, Takes] = {}

    def step_of(self, point: Point) -> float:
        if (step := self._steps.get(point)) is None:
            step = self._steps[point] = goals.step_of(point, self._link.resolution(point))
        return step

    def meet(
        self,
        place: Zone | Building,
        reports: Mapping[Point, Report | None],
        at: float,
        problems: dict[Point, str],
        units: dict[Point, Unit],
    ) -> list[Reading]:
        """The place's readings. Notes each point's problem, and the unit of each to be written."""
        memory, taken = place.memory, []
        usual = SYSTEMS[memory.point_units] if memory.point_units else place.profile.units
        for point, report in reports.items():
            if isinstance(place, Building) and point.field not in SHARED_SENSORS:
                problems[point] = f"a building has no {point.field}"
                continue
            problems.pop(point, None)
            if point.written:
                try:
                    unit = values.device_units(point, report, usual)
                except PointError as error:
                    problems[point] = str(error)
                    continue
                units[point] = unit.of(values.quantity_of(point.field))
                if report and point.field in values.SETPOINTS:
                    in_force = values.setpoint_of(point, report, usual)
                    memory.device_setpoints[_SHOWN_AS[point.field]] = (in_force, at)
            elif report:
                reading = values.reading_of(point, report, usual, at)
                if reading.error:
                    problems[point] = reading.error.message
                known = report.undated and memory.sensors.get(point.field)
                if not (known and known.value == reading.value):  # else it is only a replay
                    taken.append(reading)
                if not reading.error and values.quantity_of(point.field) is Quantity.TEMPERATURE:
                    memory.point_units = usual.name  # whatever becomes of the profile's
        if isinstance(place, Zone) and (held := self._by_zone.get(place.id)):
            self._attach(place, held, units, at)
        return taken

    def _attach(
        self, zone: Zone, held: Sequence[Hold], units: Mapping[Point, Unit], at: float
    ) -> None:
        """Hand the zone what its device takes."""
        for hold in held:
            if (unit := units.get(hold.point)) and hold.point.field in values.SETPOINTS:
                if hold.holding and not zone.memory.point_units:
                    zone.memory.point_units = zone.profile.units.name
                if hold.point not in self._declared or hold.degrees != (unit.zero, unit.per_si):
                    hold.degrees = (unit.zero, unit.per_si)
                    self._declared[hold.point] = goals.declared(self.step_of(hold.point), unit)
        declared = (self._declared[x.point] for x in held if x.point in self._declared)
        takes, name = strictest([*declared, *(x.takes for x in held)]), self._config.name
        before = zone.memory.attachments.get(name)
        zone.memory.attachments[name] = Attachment(at, self._config.mode == "shadow", takes)
        if before is None or before.takes != takes:
            profile = zone.profile
            zone.fit_to_device()
            if zone.profile.fingerprint != profile.fingerprint:
                note_event(zone, "device", name)
