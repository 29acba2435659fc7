"""Getting a turn told, ahead of time where possible."""

from collections.abc import Callable
from contextlib import suppress

from bot.game.game import Game, PendingTurn
from bot.game.rules import claims
from bot.game.scenario import Choice, Scenario
from bot.game.turn import Turn
from bot.llm.errors import ModelError
from bot.llm.queue.scheduler import Job, Priority
from bot.memory import turn_parts
from bot.memory.context import ContextBuilder, Part
from bot.narrator import evidence, parser, prompt
from bot.narrator.request import Request
from bot.store.database import StoreError
from bot.table.drafts import Drafts
from bot.table.services import Services

_ATTEMPTS = 3


def checked(scenario: Scenario, told: parser.ParsedReply, telling: PendingTurn, parent: Turn, window: int) -> Turn:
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
        choices=parser.offered(told.choices, plan, parent),
        state=state,
        window=window,
    )


class TurnWriter:
    def __init__(self, services: Services, scenario: Scenario) -> None:
        self._services = services
        self._scenario = scenario
        self.context_builder = ContextBuilder(services, scenario)
        self.job: Job | None = None
        """The one that people are waiting for."""
        self._drafts = Drafts(services, scenario, self.context_builder)

    async def tell(self, game: Game, telling: PendingTurn, on_change: Callable[[], None]) -> Turn:
        parent = await self._services.store.games.turn(game.id, telling.parent)
        assert parent
        plan, gently = telling.plan, telling.reason == "strike"
        part = await self.context_builder.for_part(game, parent, plan, gently=gently)
        told = latest = await self._tell_part(game, part, self._drafts.take(part.request, plan), on_change)
        untold = plan
        while rest := turn_parts.rest(untold, part.plan):
            untold = rest
            part = await self.context_builder.for_part(game, parent, untold, told=told.narration, gently=gently)
            latest = await self._tell_part(game, part, None, on_change)
            told = turn_parts.joined(told, latest)
        if not plan.ending and len(parser.offered(told.choices, plan, parent)) < parser.FEWEST_OPTIONS:
            asked = prompt.for_options(self._scenario, part.request, latest.narration)
            told = told._replace(choices=told.choices + await self._options(game, asked))
        if part.request.dictated not in told.narration:
            told = told._replace(narration=f"{told.narration}\n\n{part.request.dictated}")
        return checked(self._scenario, told, telling, parent, part.window)

    async def _tell_part(
        self, game: Game, part: Part, draft: Job | None, on_change: Callable[[], None]
    ) -> parser.ParsedReply:
        for _ in range(_ATTEMPTS):
            job, draft = draft or self._services.submit(game, part.request, Priority.LIVE), None
            self.job = job
            job.watch(on_change)
            on_change()
            told = parser.parse(await job.result(), self._scenario, part.plan, cut_off=job.cut_off)
            if told.narration:
                return told
        raise ModelError("The model answered with no story.", transient=False)

    async def _options(self, game: Game, asked: Request) -> tuple[Choice, ...]:
        """If this fails too, the turn is kept: players can still write an action."""
        job = self._services.submit(game, asked, Priority.LIVE)
        with suppress(ModelError):
            return parser.options(await job.result(), self._scenario, cut_off=job.cut_off)
        return ()

    async def draft(self, game: Game, head: Turn) -> None:
        """Follows every change to an open vote. Any fault is left for the live turn to report."""
        self._services.keep_ready(game.id, self.release_caches)
        with suppress(ModelError, StoreError):
            await self._drafts.follow(game, head)

    def drop_drafts(self) -> None:
        self._drafts.drop()

    def release_caches(self) -> None:
        """Frees all that is kept for the next turn. It is built again at the next click."""
        self._drafts.drop()
        self.context_builder.forget()
