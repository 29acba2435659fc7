"""Running a few lines in a process that is stopped if it takes too much memory or processor time."""

import subprocess
import sys
from pathlib import Path

import pytest

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces a cap on memory.")


def run_capped(code, data=b"", *, megabytes=600, seconds=30):
    """What the code prints. It finds the data in `data`."""
    caps = f"""import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, ({megabytes << 20},) * 2)
resource.setrlimit(resource.RLIMIT_CPU, ({seconds},) * 2)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
data = sys.stdin.buffer.read()
"""
    command = [sys.executable, "-c", caps + code]
    done = subprocess.run(command, input=data, capture_output=True, cwd=Path(__file__).parents[2], timeout=300)
    assert done.returncode == 0, done.stderr.decode()[-1000:]
    return done.stdout.decode()
