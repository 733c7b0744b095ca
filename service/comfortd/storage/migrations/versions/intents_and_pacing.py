"""A decision remembers its intent and its pacing. What a zone learns is kept in two parts.

A connector's hold has one stage in place of three flags.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op
from msgspec import msgpack

revision = "6"
down_revision = "5"

_BLANK = [0.0, {}, None, [], 0, None, None, None, 0, None, {}, None, {}]  # revision 5's memory
_BLANK_DECISION = [
    0.0,
    0.0,
    0.0,
    0.0,
    [],
    "ok",
    [],
    None,
    True,
    None,
    None,
    [],
    {},
    None,
    None,
    None,
]


def upgrade() -> None:
    connection = op.get_bind()
    for name in ("zones", "buildings"):
        table = sa.table(name, sa.column("id"), sa.column("memory", sa.LargeBinary))
        found = connection.execute(table.select())
        if rows := [{"place": x.id, "memory": converted(x.memory)} for x in found]:
            connection.execute(table.update().where(table.c.id == sa.bindparam("place")), rows)
    parts = sa.table(
        "connectors", sa.column("name"), sa.column("part"), sa.column("content", sa.LargeBinary)
    )
    for x in connection.execute(parts.select().where(parts.c.part.startswith("holds:"))).all():
        content = msgpack.encode([_staged(hold) for hold in msgpack.decode(x.content)])
        this = (parts.c.name == x.name, parts.c.part == x.part)
        connection.execute(parts.update().where(*this).values(content=content))


def _staged(hold: dict[str, Any]) -> dict[str, Any]:
    stage = "returning" if hold["releasing"] else "sent" if hold["shown"] is None else "held"
    if not hold["holding"]:
        stage = "free" if hold["yielded_at"] is None else "theirs"
    return hold | {"stage": stage, "since": hold["yielded_at"] or max(hold["writes"], default=0.0)}


def converted(packed: bytes) -> bytes:
    """Both layouts are lists, by the position of each field."""
    old = _filled(msgpack.decode(packed), _BLANK)
    shared, (decision, override), records, (learned, on_device) = (
        old[:6],
        old[6:8],
        old[8:11],
        old[11:],
    )
    if override:
        until, by, occupied, heating, cooling = _filled(override, [None] * 5)
        override = [until, by, occupied, None if heating is None else [heating, cooling], old[0]]
    if decision:
        decision = _decision(_filled(decision, _BLANK_DECISION))
        shared[3] = [*shared[3], ["upgrade", None]]  # so that its setpoints are found afresh
    surfaces = plan = None
    if learned:
        at, (walls, habits), estimate, schedule = learned[:4]
        surfaces, plan = [at, walls, estimate], [at, habits, *schedule]
    return msgpack.encode([*shared, override, decision, *records, surfaces, plan, None, on_device])


def _decision(old: list[Any]) -> list[Any]:
    heating, setpoint, cooling, _, limited_by, status, troubles, scheduled, occupied, pmv = old[:10]
    comfortable, phase = old[14] or [heating, cooling], old[15]
    asked = [0, None, None, "auto", 0.0, 0.0, 0.0, "window_open" in limited_by, False]
    intent = [*asked, scheduled, occupied, None if occupied else [False], phase]
    return [heating, setpoint, cooling, intent, comfortable, limited_by, status, troubles, pmv]


def _filled(stored: list[Any], defaults: list[Any]) -> list[Any]:
    return stored + defaults[len(stored) :]
