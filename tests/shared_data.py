"""Access to the public data and outside programs that some tests need."""

import os
import shutil
from pathlib import Path

import pytest

SHARED = Path(__file__).parents[2] / "shared"


def unavailable(reason):
    """Skip on a user's machine; fail in CI, which must run everything."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def shared_file(name):
    path = SHARED / name
    if not path.exists():
        unavailable(f"../shared/{name} is absent")
    return path


def program(name):
    return shutil.which(name) or unavailable(f"{name} is not installed")
