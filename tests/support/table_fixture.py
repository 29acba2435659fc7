"""Tables for tests of memory: played through the scripted server, or given a long past in one go."""

import asyncio
import itertools

import pytest

from bot.game.game import Actor
from bot.game.person import Person
from bot.game.play import voting
from bot.game.settings import Settings
from bot.llm.client.server import ModelServer
from bot.llm.queue.scheduler import GpuQueue
from bot.store import games
from bot.store.store import Store
from bot.table.moves import Moves
from bot.table.registry import Tables
from bot.table.services import Services
from tests.conftest import eventually
from tests.stories import CLINIC, is_summary, reply

ANN, BOB = Actor(Person(id=1, name="Ann")), Actor(Person(id=2, name="Bob"))
QUIET = "Nothing stirs but the wind."


def prompt_of(body):
    return "\n".join(message["content"] for message in body["messages"])


def is_at_rest(game):
    """No ruling or turn is on its way."""
    return game.telling.error if game.telling else not (game.ballot and voting.unruled(game.ballot))


class TableFixture:
    def __init__(self, services, script):
        self.services, self.script, self.tables = services, script, Tables(services)
        self.scene = QUIET
        """What the narrator tells next."""
        self._numbers = itertools.count()
        services.queue.idle_work = False
        script.answer = lambda body: "" if is_summary(body) else reply(self.scene, number=next(self._numbers))

    async def start(self, scenario=CLINIC, **settings):
        table = await self.tables.open(scenario, ANN.person, Settings(**{"length": "endless"} | settings), seed="7")
        await table.begin(ANN)
        return table

    async def with_a_past(self, *scenes, scenario=CLINIC):
        """The prompt still quotes only the last of the scenes."""
        table = await self.start(scenario)
        told = [
            table.turn.but(id=number + 1, parent=number, number=number, narration=scene, window=number)
            for number, scene in enumerate(scenes, 1)
        ]
        ballot = voting.open_ballot(table.game, scenario, told[-1], 0)
        table.game = table.game.but(head=told[-1].id, last_id=told[-1].id, ballot=ballot)
        await self.services.store.games.save(
            table.game, *(s for turn in told for s in games.append(table.game.id, turn))
        )
        await table.load()
        return table

    async def play(self, table, action="Wait a moment", scene=QUIET, *, settle=True):
        """The request that the turn made."""
        self.scene = scene
        await Moves(table, ANN).write_in(action)
        return await self.told(table, settle=settle)

    async def told(self, table, *, settle=True):
        await asyncio.wait_for(table.until(is_at_rest), 15)
        assert table.game.telling is None
        if settle:
            await eventually(lambda: not table._tasks.is_busy("chapters"))
        return next(body for body in reversed(self.script.requests) if not is_summary(body))

    async def asked(self, table, question):
        """All that the model is shown for a question, apart from the question."""
        await Moves(table, ANN).ask(question)
        body = next(body for body in reversed(self.script.requests) if "Question: " in prompt_of(body))
        return prompt_of(body).rpartition("Question: ")[0]


@pytest.fixture
async def table_fixture(tmp_path, script, no_errors_logged):
    services = Services(await Store.open(tmp_path / "games.db"), GpuQueue(ModelServer(script.url)))
    await services.store.database.read("PRAGMA synchronous = OFF")
    yield TableFixture(services, script)
    await services.close()
