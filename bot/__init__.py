"""Hearthtale, apart from its Discord front end."""

import os

# These libraries report to their makers unless told otherwise before they load, so nothing may come before this.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime, which runs the local voice.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # huggingface_hub and hf_xet.
