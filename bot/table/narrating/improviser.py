"""Getting the scenes that no author wrote: in idle time where there is any, and otherwise just before they are told."""

from contextlib import suppress

from bot.game.course.course import Course
from bot.game.game import Game
from bot.game.rules import improvising
from bot.game.rules.improvising import Answer, Need
from bot.game.scenario import Scenario
from bot.game.turn import Plan, Turn
from bot.llm.errors import ModelError
from bot.llm.queue.scheduler import Job, Priority
from bot.memory.context import ContextBuilder
from bot.narrator import next_scene
from bot.narrator.request import Request
from bot.store.database import StoreError
from bot.table.services import Services


class Improviser:
    def __init__(self, services: Services, scenario: Scenario, context_builder: ContextBuilder) -> None:
        self._services = services
        self._scenario = scenario
        self._context_builder = context_builder
        self._basis: object = None
        self._jobs: dict[Request, Job] = {}
        """For the latest turn alone. Drafts and the live turn read the same answer, and so still match."""

    async def completed(self, game: Game, head: Turn, plan: Plan, priority: Priority = Priority.LIVE) -> Plan:
        """The plan, with the scene that it arrives in."""
        course = Course(self._scenario, game.settings)
        if (need := improvising.for_plan(course, plan)) is None:
            return plan
        return improvising.with_answer(course, plan, await self._answer(game, head, need, priority))

    async def for_opening(self, game: Game, opening: Turn, priority: Priority) -> Answer | None:
        need = improvising.for_opening(Course(self._scenario, game.settings), opening)
        return await self._answer(game, opening, need, priority) if need else None

    async def look_ahead(self, game: Game, head: Turn) -> None:
        """Prepares the next scene for an action that has no draft, such as one not yet written."""
        if need := improvising.foreseen(Course(self._scenario, game.settings), head.state):
            await self._answer(game, head, need, Priority.IDLE)

    def stop(self) -> None:
        """Answers that are in are kept, for a turn that fails and is tried again."""
        for job in self._jobs.values():
            job.cancel()

    async def _answer(self, game: Game, head: Turn, need: Need, priority: Priority) -> Answer:
        """An empty one if the model fails, since the game goes on without it."""
        queue, live = self._services.queue, priority is Priority.LIVE
        if not (live or (queue.speculates and queue.drafting)):
            return Answer()
        with suppress(ModelError, StoreError):
            job = await self._job(game, head, need, priority)
            # Each click cancels the idle work that waits here, and the job must outlast that.
            return next_scene.read(await job.wait(has_fallback=live), need, head.state)
        return Answer()

    async def _job(self, game: Game, head: Turn, need: Need, priority: Priority) -> Job:
        builder = self._context_builder
        past = await (builder.before_the_opening if game.status == "lobby" else builder.past)(game, head)
        request, _ = await builder.fit(past, (), lambda past, _: next_scene.request(past, need, head.state))
        if (basis := (head.id, past.then(""))) != self._basis:
            self.stop()
            self._basis, self._jobs = basis, {}
        if (job := self._jobs.get(request)) is None or job.error:
            job = self._jobs[request] = self._services.queue.submit(
                request, table=game.id, guild=game.community, priority=priority, optional=True
            )
        job.prioritise(min(job.priority, priority))
        return job
