"""The bot's side of the harness: a warm parent that forks a real `hearthtale` process for each "start" that it reads.

The child runs unmodified on a fast clock, against the fake Discord. It takes orders on standard input, a JSON line
each, and reports on standard output. Only POSIX can do this.
"""

import gc
import json
import logging
import os
import re
import resource
import selectors
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress

EPOCH = 1_700_000_000
trap = {}


def hasten(speed):
    """Before the product is imported, so that every wait keeps its real length on the fast clock."""
    real, select = time.monotonic, selectors.DefaultSelector.select
    time.monotonic = time.perf_counter = lambda: real() * speed
    time.time = lambda: EPOCH + real() * speed
    selectors.DefaultSelector.select = lambda self, timeout=None: select(self, timeout and timeout / speed)


def report(**news):
    os.write(1, f"{json.dumps(news)}\n".encode())


def read_order():
    """A byte at a time, since parent and child share the pipe."""
    line = b""
    while not line.endswith(b"\n"):
        if not (byte := os.read(0, 1)):
            os._exit(0)
        line += byte
    # A child that is killed in the middle of an order leaves the rest of it.
    with suppress(ValueError):
        return json.loads(line)
    return None


def limit_files(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))


def take_orders():
    while True:
        match read_order():
            case {"trap": new}:
                trap.clear()
                trap.update(new)
            case "free the disk":
                limit_files(resource.getrlimit(resource.RLIMIT_FSIZE)[1])
            case "count blocks":
                gc.collect()
                report(blocks=sys.getallocatedblocks())
        report(obeyed=True)


def spring(then):
    report(sprung=True)
    if then == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    limit_files(0)


def lay_traps(database):
    """A trap springs before, during or after the first of a game's transactions that matches its pattern."""
    write = database.write

    async def trapped(self, *statements):
        laid = dict(trap)
        ours = laid and any(laid["game"] in (*values[:1], *values[-1:]) for _, values in statements)
        if not (ours and re.search(laid["pattern"], repr(statements))):
            return await write(self, *statements)
        trap.clear()
        if laid["when"] == "before":
            spring(laid["then"])
        elif laid["when"] == "during":
            await self._connection.create_function("spring", 1, spring)
            statements += (("SELECT spring(?)", (laid["then"],)),)
        rows = await write(self, *statements)
        if laid["when"] == "after":
            spring(laid["then"])
        return rows

    database.write = trapped


class Complaints(logging.Handler):
    def emit(self, record):
        # discord.py logs each reconnection as an error.
        if record.name != "discord.shard":
            report(error=self.format(record)[-3000:])


def main(speed, discord_url):
    hasten(speed)
    import discord
    import httpx
    import yarl

    from bot.cli import config, serve
    from bot.llm.client import http_client
    from bot.store.database import Database

    discord.http.Route.BASE = f"{discord_url}/api"
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"{discord_url}/gateway")
    # On the fast clock, a busy machine would pass for a dead model server.
    http_client._timeout = lambda seconds: httpx.Timeout(seconds and seconds * speed)
    lay_traps(Database)
    httpx.AsyncClient()  # Loads what httpx imports lazily.
    gc.freeze()
    while True:
        if read_order() != "start":
            continue
        if child := os.fork():
            report(exited=os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
            continue
        report(started=os.getpid())
        threading.Thread(target=take_orders, daemon=True).start()
        logging.getLogger().addHandler(Complaints(logging.ERROR))
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            serve.serve(config.load())
        except BaseException:
            report(error=traceback.format_exc()[-3000:])
            os._exit(1)
        os._exit(0)


if __name__ == "__main__":
    main(float(sys.argv[1]), sys.argv[2])
