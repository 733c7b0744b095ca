"""Keeps a zone's estimate of its radiant temperature, `comfortd.learning.radiant`, up to date."""

from datetime import datetime

from msgspec import Raw, msgpack

from comfortd.learning import radiant
from comfortd.sites.state import Estimate, Surfaces, Zone

unpacked = msgpack.Decoder(radiant.Walls).decode


def learn(zone: Zone, air: float | None, tr: float | None, now: float) -> None:
    """A reading is None unless it is sound. Without the air's, the estimate stays as it is."""
    memory, t_out = zone.memory, zone.outdoors(now)
    if memory.surfaces is None and t_out is None:
        return
    surfaces = memory.surfaces = memory.surfaces or Surfaces()
    surfaces.at, zone.changed = now, True
    if air is not None:
        walls, local = unpacked(surfaces.walls), datetime.fromtimestamp(now, zone.profile.timezone)
        in_use = memory.decision is None or memory.decision.intent.occupied
        radiant.note(walls, now, air, t_out, in_use, tr, local.hour + local.minute / 60.0)
        surfaces.estimate = _estimate(walls, air, zone.profile.values["glazed"])
        surfaces.walls = Raw(msgpack.encode(walls))


def _estimate(walls: radiant.Walls, air: float, glazed: bool | None) -> Estimate | None:
    """As a line in the air temperature, so that the edges stay put while the room nears them."""
    if (here := radiant.estimate(walls, air, glazed)) is None:
        return None
    follows = min(max(radiant.follows(walls), 0.0), 1.0)
    return Estimate(air, air + here[0], follows, here[1], here[2])
