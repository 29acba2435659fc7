"""The libraries that would report to their makers are told not to before they load."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

# Importing Piper starts ONNX Runtime, which reads its switch at that moment.
PIPER = """
import os
print(os.environ.get("ORT_DISABLE_TELEMETRY"))
raise SystemExit
"""


@pytest.fixture
def run(tmp_path):
    """What some code prints on a machine where nobody has opted out of anything."""
    plain = {name: value for name, value in os.environ.items() if "TELEMETRY" not in name and name != "DO_NOT_TRACK"}
    plain |= {"HF_HOME": str(tmp_path), "HF_HUB_OFFLINE": "1", "PYTHONPATH": str(Path(__file__).parent.parent)}
    return lambda code: subprocess.check_output([sys.executable, "-c", code], env=plain, cwd=tmp_path, text=True)


def test_the_local_voice_starts_onnx_runtime_without_telemetry(run, tmp_path):
    (tmp_path / "piper.py").write_text(PIPER)
    speak = "asyncio.run(LocalVoice(Path(), None).speak('Hello'))"
    imports = "import asyncio; from pathlib import Path; from bot.media.local_voice import LocalVoice"
    assert run(f"{imports}; {speak}").strip() == "1"


@pytest.mark.parametrize("module", ["bot.llm.embeddings", "bot.llm.engine.models", "bot.media.local_voice"])
def test_models_are_downloaded_without_telemetry(run, module):
    """The Hub's library hands this setting on to hf_xet, which would report on each download."""
    ask = "from huggingface_hub import constants; print(json.dumps(constants.HF_HUB_DISABLE_TELEMETRY))"
    assert json.loads(run(f"import json, {module}; {ask}")) is True
