"""The model bundle on disk, and the means to run it."""

import os

# onnxruntime otherwise reports its use to Microsoft, which nothing on a building's network should.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
