"""Writing the next turn while the table votes.

A draft stands in for the live turn only if its prompt, grammar, roll and model all match. Until then nothing outside
this module can reach its text.
"""

from dataclasses import dataclass

from bot.game.game import Game
from bot.game.play import voting
from bot.game.scenario import Scenario
from bot.game.turn import Option, Plan, Turn
from bot.llm.queue.scheduler import Job, Priority
from bot.memory.context import ContextBuilder, TurnPart
from bot.narrator.request import Request
from bot.table.narrating.improviser import Improviser
from bot.table.narrating.writing import Writing
from bot.table.services import Services

_MOST_DRAFTS = 6
_FEW_PLAYERS = 2
# A rival's story is enough to read while its options are written.
_BLOCKS = {Priority.LIKELY: Priority.SOON, Priority.SPARE: Priority.SPARE}


@dataclass
class _TurnDraft:
    plan: Plan
    part: TurnPart
    writing: Writing | None = None

    def cancel(self) -> None:
        if self.writing:
            self.writing.cancel()


class TurnDrafts:
    def __init__(
        self, services: Services, scenario: Scenario, context_builder: ContextBuilder, improviser: Improviser
    ) -> None:
        self._services = services
        self._queue = services.queue
        self._scenario = scenario
        self._context_builder = context_builder
        self._improviser = improviser
        self._basis: object = None
        self._by_option: dict[str, _TurnDraft] = {}
        self._warming: Job | None = None

    async def follow(self, game: Game, head: Turn) -> None:
        """Brings the queue in line with the vote. It runs after every click, and builds only what has changed."""
        assert game.ballot
        if not self._queue.speculates:
            return
        info = self._queue.server.info or await self._queue.server.connect()
        if (basis := (info, head.id, game.settings, self._context_builder.revision)) != self._basis:
            self.drop()
            self._basis = basis
        ranked = [each for each in voting.leaders(game, head.state) if each.ruling and not each.is_impossible]
        # When everyone acts, the turn is unknown until the last choice is in.
        writing = self._queue.drafting and not (game.everyone_acts and len(game.active) > 1)
        wanted = ranked[: _MOST_DRAFTS if writing else 1]
        for option_id in self._by_option.keys() - {option.id for option in wanted}:
            self._by_option.pop(option_id).cancel()
        for option in wanted:
            priority = _priority(game, option, ranked[0])
            # A prompt costs a search to build, which is wasted on a draft that the server will not get to.
            unlikely = priority is None or (priority is Priority.SPARE and self._queue.backed_up)
            if unlikely and option is not ranked[0] and option.id not in self._by_option:
                continue
            draft = await self._prepare(game, head, option)
            if option is ranked[0]:
                # A draft reads its own prompt, so on a busy server this would be one more change of table.
                urgency = Priority.IDLE if writing else Priority.LIKELY
                self._warm(game, draft.part.request if not (writing and game.ballot.votes) else None, urgency)
            if writing:
                self._write(game, draft, priority)

    def take(self, request: Request, plan: Plan) -> Writing | None:
        """The draft of this turn, if there is one, now at the front of the queue. The rest are dropped."""
        drafts, found = self._by_option, None
        for option_id, draft in drafts.items():
            same, writing = draft.part.request == request and draft.plan.state == plan.state, draft.writing
            if same and writing and not writing.story.error and writing.story.model in (None, self._queue.model):
                found = drafts.pop(option_id).writing
                writing.go_live()
                break
        self.drop()
        return found

    def drop(self) -> None:
        for draft in self._by_option.values():
            draft.cancel()
        if self._warming:
            self._warming.cancel()
        self._basis, self._by_option, self._warming = None, {}, None

    async def _prepare(self, game: Game, head: Turn, option: Option) -> _TurnDraft:
        plan = voting.plan_for(game, self._scenario, head, option)
        priority = Priority.LIKELY if game.ballot and game.ballot.count(option.id) else Priority.IDLE
        plan = await self._improviser.completed(game, head, plan, priority)
        if draft := self._by_option.get(option.id):
            if draft.plan == plan:
                return draft
            self._by_option.pop(option.id).cancel()
        draft = self._by_option[option.id] = _TurnDraft(plan, await self._context_builder.for_part(game, head, plan))
        return draft

    def _warm(self, game: Game, request: Request | None, priority: Priority) -> None:
        """Reading comes before writing: most of it serves whichever option wins, and no interruption undoes it."""
        if old := self._warming:
            same = request is not None and old.request.messages == request.messages
            if same and (not old.done or (not old.error and self._queue.has_cached(game.id))):
                return
            old.cancel()
        self._warming = None
        if request:
            self._warming = self._queue.warm(request.messages, table=game.id, guild=game.community, priority=priority)

    def _write(self, game: Game, draft: _TurnDraft, priority: Priority | None) -> None:
        if priority is None:
            draft.cancel()
            return
        if draft.writing is None or draft.writing.story.error:
            draft.writing = Writing(self._services, game, draft.part, priority)
        draft.writing.prioritise(priority, _BLOCKS.get(priority))


def _priority(game: Game, option: Option, leader: Option) -> Priority | None:
    """None for an option that is not worth drafting, such as one that cannot win unless someone changes their vote."""
    assert game.ballot
    votes, most = game.ballot.count(option.id), game.ballot.count(leader.id)
    undecided = sum(seat.player.id not in game.ballot.votes for seat in game.active)
    if votes + undecided < most:
        return None
    if not votes:
        # At a larger table, the first vote gives notice enough.
        return Priority.SPARE if len(game.active) <= _FEW_PLAYERS else None
    return Priority.LIKELY if votes == most else Priority.RIVAL
