"""Runs the service under uvicorn."""

import os

import uvicorn

from comfortd.api.settings import Settings
from comfortd.models.bundle import Bundle


def serve(options: dict[str, object]) -> None:
    """Serve until stopped. Options override the ``COMFORTD_*`` variables."""
    # Workers are separate processes, which read their settings from the environment.
    os.environ.update({f"COMFORTD_{name.upper()}": str(value) for name, value in options.items()})
    settings = Settings()
    Bundle(settings.models).verified()  # fails here once, by name, and not in every worker
    uvicorn.run(
        "comfortd.api.app:create_app",
        factory=True,
        host=settings.host,
        port=settings.port,
        workers=settings.workers,
        access_log=settings.access_log,
        server_header=False,
        proxy_headers=False,
        ws="none",
    )
