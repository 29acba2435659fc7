"""Getting a turn told, ahead of time where possible."""

from collections.abc import Callable
from contextlib import suppress

from bot.game import claims
from bot.game.game import Game, Telling
from bot.game.scenario import Choice, Scenario
from bot.game.turn import Turn
from bot.llm.errors import ModelError
from bot.llm.queue import Job, Priority
from bot.narrator import evidence, prompt, reply
from bot.narrator.request import Request
from bot.store.database import StoreError
from bot.table import parts
from bot.table.briefing import Briefing, Part
from bot.table.drafts import Drafts, community
from bot.table.house import House

_ATTEMPTS = 3


def submit(house: House, game: Game, request: Request, priority: Priority) -> Job:
    return house.queue.submit(request, table=game.id, guild=community(game), priority=priority)


def checked(scenario: Scenario, told: reply.Reply, telling: Telling, parent: Turn, window: int) -> Turn:
    """The turn that a reply makes, keeping only the claims that its prose and the rules bear out."""
    plan = telling.plan
    proposed = evidence.supported(told.claims, told.narration, scenario, plan)
    accepted, state = claims.settle(scenario, plan, proposed)
    return Turn(
        id=telling.id,
        parent=parent.id,
        number=parent.number + 1,
        plan=plan,
        verdict=telling.verdict,
        narration=told.narration,
        claims=accepted,
        choices=reply.offered(told.choices, plan, parent),
        state=state,
        window=window,
    )


class Storyteller:
    def __init__(self, house: House, scenario: Scenario) -> None:
        self._house = house
        self._scenario = scenario
        self.briefing = Briefing(house, scenario)
        self.job: Job | None = None
        """The one that people are waiting for."""
        self._drafts = Drafts(house, scenario, self.briefing)

    async def tell(self, game: Game, telling: Telling, on_change: Callable[[], None]) -> Turn:
        parent = await self._house.store.games.turn(game.id, telling.parent)
        assert parent
        plan, gently = telling.plan, telling.reason == "strike"
        part = await self.briefing.for_part(game, parent, plan, gently=gently)
        told = latest = await self._tell_part(game, part, self._drafts.take(part.request, plan), on_change)
        untold = plan
        while rest := parts.rest(untold, part.plan):
            untold = rest
            part = await self.briefing.for_part(game, parent, untold, told=told.narration, gently=gently)
            latest = await self._tell_part(game, part, None, on_change)
            told = parts.joined(told, latest)
        if not plan.ending and len(reply.offered(told.choices, plan, parent)) < reply.FEWEST_OPTIONS:
            asked = prompt.for_options(self._scenario, part.request, latest.narration)
            told = told._replace(choices=told.choices + await self._options(game, asked))
        if part.request.dictated not in told.narration:
            told = told._replace(narration=f"{told.narration}\n\n{part.request.dictated}")
        return checked(self._scenario, told, telling, parent, part.window)

    async def _tell_part(self, game: Game, part: Part, draft: Job | None, on_change: Callable[[], None]) -> reply.Reply:
        for _ in range(_ATTEMPTS):
            job, draft = draft or submit(self._house, game, part.request, Priority.LIVE), None
            self.job = job
            job.watch(on_change)
            on_change()
            told = reply.parse(await job.result(), self._scenario, part.plan, cut_off=job.cut_off)
            if told.narration:
                return told
        raise ModelError("The model answered with no story.", passing=False)

    async def _options(self, game: Game, asked: Request) -> tuple[Choice, ...]:
        """If this fails too, the scene is kept: players can still write an action."""
        job = submit(self._house, game, asked, Priority.LIVE)
        with suppress(ModelError):
            return reply.options(await job.result(), self._scenario, cut_off=job.cut_off)
        return ()

    async def draft(self, game: Game, head: Turn) -> None:
        """Follows every change to an open vote. Any fault is left for the live turn to report."""
        self._house.keep_ready(game.id, self.let_go)
        with suppress(ModelError, StoreError):
            await self._drafts.follow(game, head)

    def drop_drafts(self) -> None:
        self._drafts.drop()

    def let_go(self) -> None:
        """Frees all that is kept for the next turn. It is built again at the next click."""
        self._drafts.drop()
        self.briefing.forget()
