"""Which point plays which role in which zone."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import pairwise

import polars as pl

from comfortd.inputs.errors import excerpt, suggestion
from comfortd.logs.read_options import TableError
from comfortd.logs.reader.names import has, meaning, words, zone_in, zone_key
from comfortd.logs.reader.points import Notes, Point

ONLY_ZONE = "zone"
_LISTED = 12  # names in one message


def listed(points: Collection[Point]) -> str:
    names = list(dict.fromkeys(repr(point.name) for point in points))
    return ", ".join(names[:_LISTED]) + f" and {len(names) - _LISTED} more" * (len(names) > _LISTED)


def cast_roles(points: list[Point], columns: Mapping[str, str], roles: Collection[str]) -> None:
    """Give each point its role, zone and unit: as the user chose, or else by its name."""
    meanings = {name: meaning(name) for name in {point.name for point in points}}
    for point in points:
        said = meanings[point.name]
        point.role, point.zone, point.unit = said.role, said.zone, said.unit
    _find_weather(points)
    for point in points:
        if point.role in columns or point.role not in roles:
            point.role = None
    for role, pattern in columns.items():
        if role not in (known := ("time", "zone", *roles)):
            raise TableError(
                f"--column {excerpt(role)}: the roles are {', '.join(known)}"
                + suggestion(role, known)
            )
        if role in roles and pattern != "none":
            _choose(points, role, pattern)
    for point in points:
        point.zone = point.listed_zone or point.zone
    if not any(point.role == "tdb" for point in points):
        raise TableError(
            f"none of {listed(points)} is known as a room's air temperature: name it with "
            "--column tdb=NAME"
        )


def _find_weather(points: list[Point]) -> None:
    """Beside a room's temperature and other weather, a plain "dry bulb" is the weather's too."""
    air = [point for point in points if point.role == "tdb"]
    bulbs = [p for p in air if has("dry bulb|drybulb", words(p.name)) and not p.zone]
    bulbs = [p for p in bulbs if not has("indoor|room|zone|space", words(p.name))]
    weather = any(has("outdoor|outside|wind|solar", words(point.name)) for point in points)
    if weather and len(bulbs) < len(air) and all(point.role != "t_out" for point in points):
        for point in bulbs:
            point.role = "t_out"


def _choose(points: list[Point], role: str, pattern: str) -> None:
    shape = re.compile("(.*)".join(map(re.escape, pattern.strip().split("*"))), re.IGNORECASE)
    found = False
    for point in points:
        plain = re.sub(r"\s*[\[(][^\])]*[\])]$", "", point.name)
        twin = re.search(r"\(column \d+\)$", point.name)
        if match := shape.fullmatch(point.name) or (None if twin else shape.fullmatch(plain)):
            if meaning(point.name).role != role:
                point.zone = zone_in(" ".join(match.groups()))
            point.role, point.chosen, found = role, True, True
    if not found:
        raise TableError(f"--column {role}={pattern} matches none of {listed(points)}")


def group_zones(points: list[Point], notes: Notes) -> dict[str, dict[str, list[Point]]]:
    """For each zone with an air temperature, each role's point, in one piece for each file."""
    if unused := [point for point in points if not point.role]:
        notes.taken.append(f"Not used: {listed(unused)}.")
    points = [point for point in points if point.role]
    _part_files(points, notes)

    def key(point: Point) -> str:
        return point.listed_zone or zone_key(point.zone)

    own: dict[str, dict[str, list[Point]]] = defaultdict(lambda: defaultdict(list))
    for point in points:
        own[key(point)][point.role or ""].append(point)
    rooms = {name: roles for name, roles in own.items() if "tdb" in roles}
    air = [point for point in points if point.role == "tdb"]
    # "Temp" beside "Temp 2", or "Temp 1" and "Temp 2" with one humidity, are one zone's sensors.
    unplaced = [p for p in air if not p.listed_zone and not p.chosen and len(own[key(p)]) == 1]
    numbered = [p for p in unplaced if re.fullmatch(r"\w", p.zone)]
    if len(rooms) > 1 and (("" in rooms and not air[0].chosen) or (numbered and "" in own)):
        raise _several("tdb", air)
    shared: dict[str, list[Point]] = defaultdict(list)
    for point in points:
        placed = point.listed_zone or key(point) in rooms
        if not placed and (not key(point) or point.chosen or point.role == "t_out"):
            shared[point.role or ""].append(point)
        elif key(point) not in rooms:
            notes.taken.append(
                f"Left out {point.name!r}: no air temperature is named for {point.zone!r} "
                f"(--column {point.role}=NAME takes it)."
            )
    return {
        roles["tdb"][0].zone or ONLY_ZONE: {
            role: _one(role, found) for role, found in {**shared, **roles}.items()
        }
        for roles in rooms.values()
    }


def _part_files(points: list[Point], notes: Notes) -> None:
    """Files that give a nameless zone's temperature for the same hours are each a zone."""
    air = [point for point in points if point.role == "tdb" and not point.zone]
    ends = pl.col("time").dt.epoch().min().alias("start"), pl.col("time").dt.epoch().max()
    spans = sorted({point.path: point.rows.select(ends).row(0) for point in air}.values())
    if all(
        2 * (min(end, last) - start) <= min(end - first, last - start)
        for (first, end), (start, last) in pairwise(spans)
    ):
        return
    paths = {point.path for point in air}
    alike = len({path.stem for path in paths}) < len(paths)
    for point in points:
        if point.path in paths and not point.zone:
            point.zone = point.listed_zone = str(point.path) if alike else point.path.stem
    notes.taken.append("The files cover the same hours, so each is a zone of its own.")


def _one(role: str, points: list[Point]) -> list[Point]:
    if role == "occupied":
        points = [p for p in points if not has("count|people", words(p.name))] or points
    files = [point.path for point in points]
    if len(set(files)) < len(files) or len({words(point.name) for point in points}) > 1:
        raise _several(role, points)
    return points


def _several(role: str, points: list[Point]) -> TableError:
    other = "a pattern with * for the zone" if role == "tdb" else "none"
    return TableError(
        f"{listed(points)} could each be {role} of one zone: choose with --column {role}=NAME, "
        f"where NAME may also be {other}"
    )
