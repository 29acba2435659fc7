"""Getting a turn told, ahead of time where possible."""

from collections.abc import Callable
from contextlib import suppress

from bot.game import claims, voting
from bot.game.game import Game, Telling
from bot.game.scenario import Scenario
from bot.game.turn import Plan, Turn
from bot.llm.errors import ModelError
from bot.llm.queue import Job, Priority
from bot.narrator import evidence, reply
from bot.narrator.request import Request
from bot.store.database import StoreError
from bot.table.briefing import Briefing
from bot.table.house import House

_ATTEMPTS = 3
_MOST_DRAFTS = 6


def submit(house: House, game: Game, request: Request, priority: Priority, *, optional: bool = False) -> Job:
    guild = game.guild or game.channel or 0
    return house.queue.submit(request, table=game.id, guild=guild, priority=priority, optional=optional)


class Storyteller:
    def __init__(self, house: House, scenario: Scenario) -> None:
        self._house = house
        self._scenario = scenario
        self.briefing = Briefing(house, scenario)
        self.job: Job | None = None
        """The one that people are waiting for."""
        self._drafts: dict[tuple[Request, str], Job] = {}
        self._warming: tuple[object, Job] | None = None

    async def tell(self, game: Game, telling: Telling, on_change: Callable[[], None]) -> Turn:
        parent = await self._house.store.games.turn(game.id, telling.parent)
        assert parent
        plan = telling.plan
        request, window = await self.briefing.for_turn(game, parent, plan, gently=telling.reason == "strike")
        draft = self._drafts.pop(_key(request, plan), None)
        self.drop_drafts()
        for _ in range(_ATTEMPTS):
            if draft and not draft.error:
                job, draft = draft, None
                job.prioritise(Priority.LIVE)
            else:
                job = submit(self._house, game, request, Priority.LIVE)
            self.job = job
            job.watch(on_change)
            on_change()
            told = reply.parse(await job.result(), self._scenario, plan, cut_off=job.cut_off)
            if told.narration:
                return self._check(told, telling, parent, window)
        raise ModelError("The model answered with no story.", passing=False)

    def _check(self, told: reply.Reply, telling: Telling, parent: Turn, window: int) -> Turn:
        plan = telling.plan
        proposed = evidence.supported(told.claims, told.narration, self._scenario, plan)
        accepted, state = claims.settle(self._scenario, plan, proposed)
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

    async def draft(self, game: Game, head: Turn) -> None:
        """Write the next turn for the options most likely to win. Any fault is left for the live turn to report."""
        assert game.ballot
        with suppress(ModelError, StoreError):
            if not self._house.queue.idle_work or (await self._house.queue.server.connect()).metered:
                return
            if game.settings.mode == "everyone" and len(game.active) > 1:
                await self._warm(game, head)
                return
            wanted = {}
            for rank, option in enumerate(voting.leaders(game.ballot, head.state)[:_MOST_DRAFTS]):
                plan = voting.plan_for(game, self._scenario, head, option)
                request, _ = await self.briefing.for_turn(game, head, plan)
                likely = rank == 0 or game.ballot.count(option.place) > 0
                wanted[_key(request, plan)] = Priority.LIKELY if likely else Priority.SPARE
            for key in self._drafts.keys() - wanted.keys():
                self._drafts.pop(key).cancel()
            for key, priority in wanted.items():
                if key in self._drafts:
                    self._drafts[key].prioritise(priority)
                else:
                    self._drafts[key] = submit(self._house, game, key[0], priority, optional=True)

    async def _warm(self, game: Game, head: Turn) -> None:
        past = await self.briefing.past(game, head)
        if self._warming is None or self._warming[0] is not past:
            self.drop_drafts()
            guild = game.guild or game.channel or 0
            job = self._house.queue.warm(past.then("."), table=game.id, guild=guild, priority=Priority.LIKELY)
            self._warming = past, job

    def drop_drafts(self) -> None:
        for job in [*self._drafts.values(), *([self._warming[1]] if self._warming else [])]:
            job.cancel()
        self._drafts, self._warming = {}, None


def _key(request: Request, plan: Plan) -> tuple[Request, str]:
    return request, plan.state.luck
