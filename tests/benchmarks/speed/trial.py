"""One design, a number of tables and their simulated players, on one server."""

import asyncio
import itertools
import random
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import httpx

from bot.cli.startup import open_services
from bot.game.turn import Person
from bot.llm.client.server import ModelServer
from tests.benchmarks.speed import clock, crowd, ghostwriter
from tests.benchmarks.speed.clock import now
from tests.benchmarks.speed.crowd import SEEDED_TURNS, SETTINGS
from tests.benchmarks.speed.dubbing import Dubbed
from tests.benchmarks.speed.hearthtale import Hearthtale
from tests.benchmarks.speed.meter import Meter
from tests.benchmarks.speed.reference import Reference
from tests.benchmarks.speed.simulation import GPU, Hardware, SimulatedKobold
from tests.scripted_server import is_ruling

PLAYERS = [Person(id=number, name=name) for number, name in enumerate(("Ann", "Bob", "Cy", "Dee"), 1)]
# Votes in the order that they are cast. 0 wins, and the others are its rivals.
_STEADY = ((0, 0, 0, 0), (0, 0, 0, 1), (0, 0, 1, 0), (0, 1, 0, 0), (0, 0, 1, 2), (0, 1, 0, 2), (0, 1, 2, 0))
_OVERTAKEN = ((1, 0, 0, 0), (1, 0, 0, 2), (1, 0, 2, 0), (1, 2, 0, 0))
_SEEDING = Hardware(reads=1e6, writes=1e5, halves_at=10**9, slot_seconds=0)


@dataclass(frozen=True)
class Trial:
    design: str
    tables: int
    turns: int
    """Measured, after one for each table that is not."""
    slots: bool = False
    idle: str = "drafts"
    """Or "reading" ahead only, or "off"."""

    @property
    def name(self):
        idle = "" if self.idle == "drafts" else f", idle {self.idle}"
        return f"{self.design}, {self.tables} table{'s' * (self.tables > 1)}{', slots' * self.slots}{idle}"


async def play_turn(table, seat, number, writing):
    """Exactly one vote in four is overtaken and one winner in seven is written, so that short runs are typical."""
    luck, opened, count = random.Random(f"{seat} {number}"), now(), number + 2 * seat
    moments = sorted(luck.uniform(1, 4) * writing for _ in PLAYERS)
    votes = luck.choice(_OVERTAKEN if count % 4 == 1 else _STEADY)
    written = [ghostwriter.action(luck, ghostwriter.material(table.scenario)) + " with great care" for _ in range(3)]
    # A fallen hero is helped up, so that no game ends early. Where there are too few options, players write theirs.
    options = sorted(table.game.ballot.options, key=lambda option: (option.kind != "rescue", luck.random()))
    ids = [*[None] * (count % 7 == 3), *(option.id for option in options), None, None, None]
    for player, moment, vote in zip(luck.sample(PLAYERS, len(PLAYERS)), moments, votes, strict=True):
        await asyncio.sleep(opened + moment - now())
        closed = now()
        await (table.vote(player, ids[vote]) if ids[vote] else table.write_in(player, written[vote]))
    words = []
    await table.told(lambda: words or words.append(now()))
    first_words, buttons = (words or [now()])[0] - closed, now() - closed
    return {"closed": closed, "words": first_words, "buttons": buttons, "draft": table.draft, "text": table.text}


def measure(trial, writing, url=None, hardware=GPU):
    """On the KoboldCpp at `url`, or else on simulated hardware. `writing` is the seconds that one reply takes."""
    with tempfile.TemporaryDirectory() as folder:
        return clock.run(_measure(trial, writing, url, hardware, Path(folder)), simulated=url is None)


async def _measure(trial, writing, url, hardware, folder):
    scenarios = ghostwriter.adventures(folder)
    answer = ghostwriter.Ghostwriter(scenarios, SETTINGS.reply)
    meter = Meter(kobold := Dubbed(answer) if url else SimulatedKobold(hardware, answer, slots=trial.slots))
    server = ModelServer(address := url or "http://simulated")
    server._http._client = httpx.AsyncClient(transport=meter)
    with asyncio.get_running_loop().in_real_time():
        services = await open_services(folder / "games.db", server, crowd.embedding_model() if url else None)
    services.now, queue = now, services.queue
    try:
        design = {"Hearthtale": Hearthtale, "Reference": Reference}[trial.design](services)
        await design.meet_the_server(" ".join(map(ghostwriter.material, scenarios))[:8000])
        meter.connect_to(SimulatedKobold(_SEEDING, answer, slots=trial.slots))
        queue.idle_work = False
        tables = [
            await design.open(scenarios[seat % len(scenarios)], SETTINGS, PLAYERS, str(seat))
            for seat in range(trial.tables)
        ]
        for number, (seat, table) in itertools.product(range(SEEDED_TURNS), enumerate(tables)):
            await play_turn(table, seat, number, writing=0.5)
        await asyncio.sleep(10)
        meter.connect_to(kobold)
        await design.prime(tables)
        queue.idle_work, queue.drafting = trial.idle != "off", trial.idle == "drafts"
        turns = await _play(tables, trial.tables + trial.turns, writing)
    finally:
        await services.close()
    await meter.count_tokens(address)
    return _figures(turns, trial.tables, meter.calls)


async def _play(tables, wanted, writing):
    turns, enough = [], asyncio.Event()

    async def keep_playing(seat, table):
        for number in itertools.count(SEEDED_TURNS):
            turns.append(await play_turn(table, seat, number, writing))
            if len(turns) == wanted:
                enough.set()

    async with asyncio.TaskGroup() as group:
        playing = [group.create_task(keep_playing(*seated)) for seated in enumerate(tables)]
        await enough.wait()
        for task in playing:
            task.cancel()
    return turns[:wanted]


def _figures(turns, unmeasured, calls):
    waits = [(turn["closed"], turn["closed"] + turn["buttons"]) for turn in turns]
    start, end, turns = waits[unmeasured - 1][1], waits[-1][1], turns[unmeasured:]
    calls = [call for call in calls if call.name == "completions" and call.end and start <= call.start < end]

    def share_waited_for(call):
        moments = (call.start + ((call.first_words or call.end) - call.start) * tenth / 10 for tenth in range(10))
        return fmean(any(closed <= moment < shown for closed, shown in waits) for moment in moments)

    return {
        "buttons": [round(turn["buttons"], 3) for turn in turns],
        "words": [round(turn["words"], 3) for turn in turns],
        "drafts": [turn["draft"] for turn in turns],
        "seconds": end - start,
        "read": sum(call.read for call in calls),
        "read_waiting": round(sum(call.read * share_waited_for(call) for call in calls)),
        "busy": sum(call.end - call.start for call in calls),
        "summaries": sum(not (call.story or is_ruling(call.body)) and call.written > 0 for call in calls),
        "rulings": sum(is_ruling(call.body) and call.written > 0 for call in calls),
        **_stories([call for call in calls if call.story], {turn["text"] for turn in turns}),
    }


def _stories(calls, told):
    used = [call for call in calls if call.text in told]
    return {
        "wasted": sum(call.end - call.start for call in calls if call.text not in told),
        "reply_tokens": fmean(call.written for call in used),
        "writing": fmean(call.end - call.first_words for call in used),
    }
