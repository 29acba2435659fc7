"""A table's views, with whatever they need from the store."""

from collections.abc import Mapping

from bot.game.asides.corrections import Detail
from bot.game.course.course import Course
from bot.game.errors import Refused
from bot.game.game import LOBBY, Actor
from bot.game.rules import endings
from bot.game.scenario import Scenario
from bot.game.story.heroes import Hero
from bot.game.story.state import State
from bot.library.generator.outline import forms
from bot.memory.summariser import recap
from bot.table.table import Table
from bot.view import build, campaign, captions, journal, sheet
from bot.view.journal import JournalView
from bot.view.views import (
    AdvanceView,
    Allowed,
    ClosedView,
    LastView,
    LobbyView,
    SheetView,
    TableView,
    TellingView,
    VoteView,
)


class Views:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._store = table.services.store

    @property
    def _scenario(self) -> Scenario:
        return self._table.scenario

    async def current(self) -> TableView:
        if self._table.head is None:
            return self.lobby()
        view = self.telling() or self.latest_turn()
        if isinstance(view, LastView) and not view.shelved:
            return view._replace(run_summary=tuple(await self.run_summary()))
        return view

    def lobby(self) -> LobbyView:
        table = self._table
        remote = table.services.queue.server.remote or table.services.makers.remote
        written = table.game.interlude.answers if table.game.interlude else {}
        return build.lobby(self._scenario, table.game, begun=table.head is not None, remote=remote)._replace(
            beginning=table.beginning, campaign=campaign.lobby(table.game, [form.doing for form in forms(written)])
        )

    def telling(self) -> TellingView | None:
        table, game = self._table, self._table.game
        if game.telling is None or game.over:
            return None
        return build.telling(self._scenario, game, table.turn, game.telling, table.progress)

    def latest_turn(self) -> VoteView | LastView:
        game, head = self._table.game, self._table.head
        if head is None:
            raise Refused("The story has not begun yet.")
        head = head._replace(turn=self._table.turn)
        if game.over or game.ballot is None:
            return build.last(self._scenario, game, head)
        return build.vote(self._scenario, game, head, game.ballot)

    async def earlier(self, turn: int) -> LobbyView | ClosedView | None:
        """An earlier turn's view, or None if it has left the story or is being told again."""
        if turn == LOBBY:
            return self.lobby()
        game, shown = self._table.game, await self._table.shown_turn(turn)
        if shown is None or (game.telling and game.telling.reason != "vote" and turn == game.head):
            return None
        number = shown.turn.number + 1
        told = await self._store.games.turns(game.id, number, number)
        return build.closed(self._scenario, self._table.game, shown, told[0] if told else game.telling)

    def allowed(self, actor: Actor) -> Allowed:
        head = self._table.head
        may = build.allowed(self._table.game, head.turn if head else None, actor)
        paints = self._table.media.can_paint and self._table.game.settings.pictures == "on"
        return may._replace(picture=may.speak and paints)

    def settings(self) -> dict[str, str]:
        game = self._table.game
        extras = build.extra_settings(self._scenario, game.settings) if game.status == "lobby" else {}
        media = self._table.media
        extras |= {"pictures": game.settings.pictures} if media.can_paint else {}
        extras |= {"voice": game.settings.voice} if media.can_speak else {}
        return build.settings(self._scenario, game.settings) | extras

    def sheet(self, actor: Actor) -> SheetView:
        return sheet.own(self._scenario, self._table.game, self._table.turn.state, actor)

    def hero(self, hero: Hero) -> list[str]:
        """A hero's sheet as they begin."""
        return sheet.about(Course(self._scenario, self._table.game.settings), State(luck=""), hero)

    def advance(self, actor: Actor) -> AdvanceView | None:
        table = self._table
        return campaign.advance(table.game, table.turn.state if table.head else None, actor.person.id)

    def correctable(self, actor: Actor) -> Mapping[str, tuple[Detail, ...]]:
        return sheet.correctable(self._scenario, self._table.game, self._table.turn.state, actor)

    def look(self) -> journal.Page:
        return journal.look(Course(self._scenario, self._table.game.settings), self._table.turn.state)

    def standing(self) -> journal.Page:
        if not isinstance(view := self.latest_turn(), VoteView):
            raise Refused("This game is over.")
        return journal.standing(view)

    def hint(self, actor: Actor) -> list[str]:
        return journal.hint(self._scenario, self._table.game, self._table.turn, actor.person.id)

    async def recap(self) -> str:
        return await recap(self._store, self._table.game, self._table.turn)

    async def journal(self) -> JournalView:
        game, state, memories = self._table.game, self._table.turn.state, self._store.memories
        chapters = await memories.chapters(game.id, journal.RECENT_CHAPTERS)
        facts = {fact.id: fact.text for fact in await memories.facts(game.id) if fact.pinned}
        return journal.pages(self._scenario, game, state, await self.recap(), chapters, facts)

    async def run_summary(self) -> list[str]:
        game = self._table.game
        # A hero with a secret aim has that for their line.
        unsung = [hero for hero in game.party if all(aim.hero != hero.name for aim in self._table.turn.plan.aims)]
        lines = journal.run_summary(await self._store.games.acts(game.id), unsung, self._table.turn.state)
        ending = self._table.turn.plan.ending
        others = endings.others(self._scenario, ending) if ending else 0
        return [*lines, captions.other_endings(others)] if others else lines
