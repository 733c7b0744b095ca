import asyncio
from types import SimpleNamespace

import pytest

from comfortd.connectors import device
from tests.connectors.bench import Bench


@pytest.fixture
def told(monkeypatch, tmp_path):
    """Runs a coroutine that takes a `Bench`."""
    bench = Bench(tmp_path)
    monkeypatch.setattr(device, "time", SimpleNamespace(time=bench.now))
    for pause in ("_GATHERING", "_STAGGER", "_SECOND_TRY"):
        monkeypatch.setattr(f"comfortd.connectors.loop.{pause}", 0.0)

    async def whole(story):
        await bench.new_database()
        try:
            await story(bench)
        finally:
            bench.site.database.close()

    return lambda story: asyncio.run(whole(story))
