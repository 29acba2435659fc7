"""Getting a ruling on each written action, before the vote can close on it."""

import asyncio
import logging
from contextlib import suppress

from cachetools import LRUCache

from bot.game.game import Game
from bot.game.matching import terms
from bot.game.play import voting
from bot.game.rules import rulings
from bot.game.rules.goals import Course
from bot.game.turn import Option, Ruling, Turn
from bot.llm.errors import ModelError
from bot.llm.queue.scheduler import Priority
from bot.memory.context import ContextBuilder
from bot.narrator import rulings as asking
from bot.narrator.replies import naming
from bot.store.database import StoreError
from bot.table import tasks
from bot.table.state import TableState

log = logging.getLogger(__name__)

# Long enough for a CPU to read the story first.
_PATIENCE_SECONDS = 180
_REMEMBERED = 32


class Referee:
    def __init__(self, table: TableState, context_builder: ContextBuilder) -> None:
        self._table = table
        self._context_builder = context_builder
        self._given: LRUCache[object, Ruling] = LRUCache(_REMEMBERED)
        """So that asking again gains nothing, and an action gets the odds that it was quoted."""

    async def settle(self, option: Option) -> None:
        """Puts a ruling on an option that is waiting for one."""
        table = self._table
        ruling = await self.rule(option)
        while True:
            try:
                await table.change(lambda game: voting.rule_on(game, table.scenario, table.turn, option, ruling))
                return
            except StoreError as error:
                table.report_unsaved(str(error))
            await asyncio.sleep(tasks.RETRY_SECONDS[0])

    async def read_ahead(self) -> None:
        """While a player types. All of a ruling's prompt but the action is known already."""
        table, builder = self._table, self._context_builder
        with suppress(ModelError, StoreError):
            game, head = await table.for_a_prompt(), table.turn
            request = asking.request(await builder.past(game, head), asking.Case("", None, game.party, head.state))
            if await builder.fits(request):
                queue = table.services.queue
                await queue.warm(request.messages, table=game.id, guild=game.community, priority=Priority.SOON).result()

    async def rule(self, option: Option) -> Ruling:
        game, head = await self._table.for_a_prompt(), self._table.turn
        course = Course(self._table.scenario, game.settings)
        case = asking.Case(option.text, voting.pick_for(game, head.state, option).hero, game.party, head.state)
        # A correction or a free move can change what is possible without a new turn.
        corrections = tuple(aside.deed for aside in game.asides if aside.kind == "correction")
        goals = tuple(goal.number for goal in course.open_goals(head.state))
        key = head.id, corrections, goals, frozenset(head.state.held(game.party)), case.hero, terms(option.text)
        ruling = asking.plain_gift(case) or self._given.get(key)
        if ruling is None and (ruling := await self._ask(game, head, case)):
            self._given[key] = ruling
        ruling = ruling or rulings.by_default(course, head.state)
        return rulings.checked(course, head.state, game.party, option.text, ruling)

    async def _ask(self, game: Game, head: Turn, case: asking.Case) -> Ruling | None:
        services = self._table.services
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                past = await self._context_builder.past(game, head)
                request, _ = await self._context_builder.fit(past, (), lambda past, _: asking.request(past, case))
                ruling = asking.read(await services.submit(game, request, Priority.LIVE).result(), past, case)
                return ruling and await self._believed(game, case.text, ruling)
        except (ModelError, StoreError, TimeoutError):
            return None
        except Exception:
            # The vote is waiting, so even a bug must end in a ruling.
            log.exception("A ruling in game %d failed", game.id)
            return None

    async def _believed(self, game: Game, text: str, ruling: Ruling) -> Ruling:
        """A weak model names items that the action does not, and takes a tool that is used for one that is used up."""
        named = ruling.uses is None or naming.mentions(text, ruling.uses)
        if (named and not (ruling.spends and ruling.goal)) or await self._table.services.trust.believes(game.community):
            return ruling
        return ruling.but(uses=ruling.uses if named else None, spends=False)
