"""Fits the models that comfortd serves, and writes them as a bundle."""

import comfortd.models  # noqa: F401  # turns onnxruntime's telemetry off before anything loads it
