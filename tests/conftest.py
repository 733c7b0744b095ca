import os

import pytest
from hypothesis import settings

from tests.server import running
from tests.shared_data import program

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The tests must not pick up the settings of a service that the developer runs.
for name in [name for name in os.environ if name.startswith("COMFORTD_")]:
    del os.environ[name]


@pytest.fixture(scope="session")
def server():
    with running() as started:
        yield started


@pytest.fixture
def client(server):
    with server.client() as opened:
        yield opened


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)
