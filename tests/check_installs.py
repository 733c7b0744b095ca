"""Checks that a built wheel, and an install from git, each serve from outside the checkout."""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

from tests.server import running

ROOT = Path(__file__).parents[1]


def check_serves(scripts):
    with running(command=(scripts / "comfortd", "serve")) as server, server.client() as client:
        reply = client.get("/pmv?tdb=22&vr=0.1&rh=60&clo=0.5").json()
        assert (round(reply["pmv"], 2), reply["source"]) == (-0.75, "network"), reply
        for page in ("/docs", "/openapi.json"):
            client.get(page).raise_for_status()
    training = subprocess.run([scripts / "comfortd-train", "all"], capture_output=True, text=True)
    assert training.returncode != 0
    assert "[train]" in training.stderr, training.stderr


def main():
    with tempfile.TemporaryDirectory() as folder:
        wheel_command = [
            sys.executable,
            "-m",
            "pip",
            "wheel",
            "-q",
            "--no-deps",
            "-w",
            folder,
            ROOT,
        ]
        subprocess.run(wheel_command, check=True)
        venv.create(Path(folder, "venv"), with_pip=True)
        scripts = Path(folder, "venv", "bin")
        for source in (*Path(folder).glob("*.whl"), f"git+{ROOT.as_uri()}"):
            subprocess.run([scripts / "pip", "install", "-q", source], check=True)
            check_serves(scripts)
            subprocess.run([scripts / "pip", "uninstall", "-qy", "comfortd"], check=True)
            print(f"serves: {source}")


if __name__ == "__main__":
    main()
