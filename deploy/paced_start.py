"""Starts the bot under Docker Compose, no sooner than two minutes after it last started."""

import os
import sys
import time
from pathlib import Path

# Discord resets a token that logs in 1,000 times in a day. This allows 720.
PAUSE_SECONDS = 120

# A command such as `doctor` is run by hand, and is not restarted.
if not sys.argv[1:]:
    stamp = Path(os.environ["HEARTHTALE_DATA_DIR"]) / "last-start"
    try:
        wait = min(PAUSE_SECONDS, stamp.stat().st_mtime + PAUSE_SECONDS - time.time()) if stamp.exists() else 0
        if wait > 0:
            print(f"The bot started a moment ago. Starting again in {wait:.0f} seconds.", flush=True)
            time.sleep(wait)
        stamp.touch()
    except OSError as error:
        print(f"Cannot write {stamp}: {error.strerror}. Starting in {PAUSE_SECONDS} seconds.", flush=True)
        time.sleep(PAUSE_SECONDS)
os.execvp("hearthtale", ["hearthtale", *sys.argv[1:]])
