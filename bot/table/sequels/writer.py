"""The background work of a sequel's lobby. Each step is saved, and each call gives way to live turns for a time."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from bot.game.access import ratings
from bot.game.campaign_records import Interlude
from bot.game.errors import Refused
from bot.game.game import Game
from bot.game.play.campaign import carrying, hooks
from bot.game.scenario import Scenario
from bot.library.generator.generate import with_next_part
from bot.library.generator.outline import forms
from bot.library.generator.shapes import QUEST
from bot.llm.errors import ModelError
from bot.llm.queue.scheduler import Priority
from bot.narrator import sequels
from bot.narrator.form import Blank, Form, distinct
from bot.narrator.quoting import clip
from bot.narrator.request import Message, Request
from bot.store.database import StoreError
from bot.table.sequels import ties
from bot.table.state import TableState
from bot.table.tasks import RETRY_SECONDS

log = logging.getLogger(__name__)
_LONGEST_IDEA = 240
_IDEAS = Form("", sequels.IDEAS_TASK, tuple(Blank(*each, _LONGEST_IDEA) for each in sequels.IDEAS.items()), 200)


def reason(game: Game) -> object:
    """The work starts afresh whenever this changes."""
    if (interlude := game.interlude) is None or game.over or interlude.stage in ("voting", "failed"):
        return None
    return interlude.chosen, interlude.written


async def work(table: TableState, use: Callable[[Game, Scenario], None]) -> None:
    """`use` gives the table its new scenario."""
    while reason(table.game):
        try:
            interlude = hooks.current(table.game)
            await (_write(table, interlude, use) if interlude.chosen else _propose(table, interlude))
            return
        except StoreError as error:
            table.report_unsaved(str(error))
            await asyncio.sleep(RETRY_SECONDS[0])


async def _for_a_prompt(table: TableState) -> Game:
    """What is written under a mature rating makes the game mature, whatever its rating is changed to afterwards."""
    game = await table.for_a_prompt()
    if game.settings.rating == "mature" and not game.settings.told_mature:
        await table.change(lambda latest: ratings.marked(latest, True))
    return game


async def _propose(table: TableState, interlude: Interlude) -> None:
    game, reply = await _for_a_prompt(table), ""
    brief = Message("system", sequels.brief_for_ideas(interlude.legacy, game.settings))
    request = Request((brief, Message("user", _IDEAS.question(""))), _IDEAS.tokens, _IDEAS.grammar)
    with suppress(ModelError):
        reply = await table.services.submit(game, request, Priority.LIKELY).result()
    plain = (clip(text, _LONGEST_IDEA) for text in sequels.plain_ideas(interlude.legacy))
    texts = distinct([*_IDEAS.read(reply).values(), *plain], str)[: len(sequels.IDEAS)]
    await table.change(lambda latest: hooks.proposed(latest, texts))


async def _write(table: TableState, interlude: Interlude, use: Callable[[Game, Scenario], None]) -> None:
    assert interlude.chosen
    game = await _for_a_prompt(table)
    answers = interlude.answers or ties.first_answers(game, interlude.legacy, interlude.chosen.text)
    changes: dict[str, object]
    try:
        if interlude.written >= len(forms(answers)):
            async with table.lock:
                scenario = ties.sequel(
                    table.game.but(settings=game.settings), table.scenario, interlude.legacy, answers
                )
                game = carrying.with_heroes(table.game.but(interlude=None, ballot=None), scenario)
                await table.services.store.campaigns.set_scenario(game, scenario)
                use(game, scenario)
            return
        last_shape = table.scenario.shape or ("mystery" if table.scenario.secrets else QUEST)
        queue = table.services.queue
        answers = await with_next_part(queue, answers, interlude.written, game.settings, game.community, last_shape)
        changes = {"answers": answers, "written": interlude.written + 1}
    except Refused as refusal:
        if isinstance(refusal, StoreError):
            raise
        changes = {"error": str(refusal)}
    except ValueError:
        log.exception("A sequel could not be put together")
        changes = {"error": "What the model wrote did not make a game.", "answers": {}, "written": 0}
    await table.change(lambda latest: latest.but(interlude=hooks.current(latest).but(**changes)))
