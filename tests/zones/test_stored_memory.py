"""Memory is stored by position, so moving a field would misread every zone of every site."""

from msgspec import Struct, msgpack

from comfortd.sites.state import Memory
from comfortd.storage.migrations.versions.intents_and_pacing import converted

# As database revision 4 holds it. Never change these bytes.
STORED = bytes.fromhex(
    "9bcb3ff000000000000081a3746462dc0010cb4035800000000000cb4000000000000000cb4008000000000000cb"
    "4010000000000000cb4014000000000000cb4018000000000000cb401c000000000000ff0809cb40240000000000"
    "00a773757370656374cb4026000000000000cb4028000000000000cb402a0000000000000284a66c617465737482"
    "a5745f6f7574cb400c000000000000a26174cb402c000000000000a76d6f726e696e6782a5745f6f7574cb3ff800"
    "0000000000a26174cb402e000000000000a4646179739184a46461746510a56775657373cb4031000000000000a7"
    "7365636f6e6473cb4032000000000000a8696e74656772616ccb4033000000000000ac72756e6e696e675f6d6561"
    "6ecb40120000000000009192a465646974a3616e6e14a3626d739dcb4035000000000000cb4036800000000000cb"
    "4038000000000000cb403900000000000091a472616d70a864656772616465649194a27268a56661756c74c3c2c2"
    "c3cb3fd0000000000000cb403a00000000000091a673656e736f7281a5766f746573cb3fe000000000000095cb40"
    "3b000000000000a3626f62c3cb4034000000000000cb403c0000000000001d93cb403e00000000000081a3746462"
    "cb404580000000000081a374646202811f922120"
)
MEANT = {
    "seen": 1.0,
    "sensors": {
        "tdb": {
            "value": 21.5,
            "at": 2.0,
            "heard": 3.0,
            "since": 4.0,
            "beside": 5.0,
            "gap": 6.0,
            "last_gap": 7.0,
            "steadiness": -1,
            "repeats": 8,
            "changes": 9,
            "longest": 10.0,
            "doubt": "suspect",
            "doubted": 11.0,
            "candidate": 12.0,
            "candidate_at": 13.0,
            "agreeing": 2,
        }
    },
    "weather": {
        "latest": {"t_out": 3.5, "at": 14.0},
        "morning": {"t_out": 1.5, "at": 15.0},
        "days": [{"date": 16, "guess": 17.0, "seconds": 18.0, "integral": 19.0}],
        "running_mean": 4.5,
    },
    "events": [{"cause": "edit", "by": "ann"}, {"cause": "upgrade", "by": None}],
    "event_count": 20,
    "pushed_by": "bms",
    "decision": {
        "heating": 21.0,
        "setpoint": 22.5,
        "cooling": 24.0,
        "limited_by": ["ramp"],
        "status": "degraded",
        "troubles": [{"sensor": "rh", "status": "fault", "lost": True, "shared": False}],
        "intent": {"scheduled": False, "occupied": True},
        "pmv": 0.25,
    },
    "override": {"until": 27.0, "by": "bob", "occupied": True, "edges": [20.0, 28.0]},
    "change_count": 29,
    "hour": {"start": 30.0, "sums": {"tdb": 43.0}, "counts": {"tdb": 2}},
    "comfort_days": {31: [33, 32]},
}


def assert_holds(found, meant):
    if isinstance(meant, dict):
        for key, value in meant.items():
            assert_holds(getattr(found, key) if isinstance(found, Struct) else found[key], value)
    elif isinstance(meant, list):
        for pair in zip(found, meant, strict=True):
            assert_holds(*pair)
    else:
        assert found == meant


def test_a_stored_memory_keeps_its_meaning():
    assert_holds(msgpack.decode(converted(STORED), type=Memory), MEANT)
