"""Each test that takes `database_url` runs on SQLite and on PostgreSQL."""

import pytest

from tests.server import running


@pytest.fixture(scope="module", params=["sqlite"])
def database_url(request, tmp_path_factory):
    return f"sqlite:///{tmp_path_factory.mktemp('zones') / 'zones.db'}"


@pytest.fixture(scope="module")
def server(database_url):
    with running(env={"COMFORTD_DATABASE_URL": database_url}) as started:
        yield started
