"""The event loop's longest stall while the largest files are read. Run: uv run python -m tests.benchmarks.large_files

A stall is the time by which a 1 ms sleep overran, less any in which this process was kept off the processor.
"""

import asyncio
import gzip
import json
import sys
import time
from functools import partial

from bot.export.save_format import read_save
from bot.game.errors import Refused
from bot.library.importers import import_file
from bot.library.parsing.offloading import LARGE_BYTES
from tests.library.files import CARD, SCENARIO
from tests.support.saved_games import VERSION_1

SAVE = json.loads(VERSION_1)
read_upload = partial(import_file, name="upload")


def story(turns):
    later = [SAVE["turns"][1] | {"number": number} for number in range(1, turns)]
    return SAVE | {"turns": [SAVE["turns"][0], *later]}


def lorebook(entries):
    lore = [{"text": f"{n} " + "old tale " * 50, "keys": [f"key {n} {k}" for k in range(30)]} for n in range(entries)]
    return SCENARIO | {"lore": lore}


FILES = {
    "save of 3,000 turns": (read_save, lambda: story(3000)),
    "save of 13,000 turns": (read_save, lambda: story(13_000)),
    "save of 200,000 empty chapters": (read_save, lambda: SAVE | {"chapters": [{}] * 200_000}),
    "save of 800,000 empty chapters": (read_save, lambda: SAVE | {"chapters": [{}] * 800_000}),
    "scenario of 50,000 entries": (read_upload, lambda: lorebook(50_000)),
    "scenario of 2,000,000 unknown keys": (read_upload, lambda: SCENARIO | {f"k{n}": 0 for n in range(2_000_000)}),
    "card of one long text": (read_upload, lambda: CARD | {"description": "old tale " * 5_000_000}),
    "bad scenario read in a thread": (read_upload, lambda: SCENARIO | {"lore": [0] * (LARGE_BYTES // 2 - 1000)}),
}


def outcome(read, data):
    try:
        read(data)
    except Refused:
        return "refused"
    return "read"


async def measure(name, read, value):
    text = json.dumps(value(), separators=(",", ":")).encode()
    task = asyncio.create_task(asyncio.to_thread(outcome, read, gzip.compress(text, 1)))
    stall, began = 0, time.perf_counter()
    while not task.done():
        start, used = time.perf_counter(), time.process_time()
        await asyncio.sleep(0.001)
        stall = max(stall, min(time.perf_counter() - start - 0.001, time.process_time() - used))
    took = time.perf_counter() - began
    print(f"A {name} ({len(text) / 1e6:.1f} MB): {task.result()} in {took:.1f} s, longest stall {stall * 1000:.0f} ms")


if __name__ == "__main__":
    for name, (read, value) in FILES.items():
        if all(word in name for word in sys.argv[1:]):
            asyncio.run(measure(name, read, value))
