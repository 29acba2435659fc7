"""What a person can do at a table, the same from every front end."""

from typing import Any

from bot.game import lifecycle, revision, seating, voting
from bot.game.errors import Refused
from bot.game.game import Actor, Game
from bot.game.heroes import Hero
from bot.table.table import Table


class Moves:
    """`turn` is the turn that the person was looking at, where that is known. A move on an old one is refused."""

    def __init__(self, table: Table, actor: Actor, turn: int | None = None) -> None:
        self.table = table
        self.actor = actor
        self.turn = turn
        self._person = actor.person
        self._scenario = table.scenario
        self._now = table.services.now

    def _open(self, game: Game) -> Game:
        voting.open_to_votes(game, self.turn)
        return game

    def _current(self, game: Game) -> Game:
        game.require_current(self.turn)
        return game

    @staticmethod
    def _unfinished(game: Game) -> Game:
        if game.over:
            raise Refused("This game is over.")
        return game

    async def join(self, hero: Hero | None = None) -> None:
        await self.table.change(lambda game: seating.join(self._unfinished(game), self._scenario, self._person, hero))

    async def leave(self) -> None:
        def rule(game: Game) -> Game:
            if self._unfinished(game).seat_of(self._person.id) is None:
                raise Refused("You are not at this table.")
            return seating.leave(game.noting("{} left.", self._person), self._person.id)

        await self.table.change(rule)

    async def toggle_ping(self) -> None:
        def rule(game: Game) -> Game:
            seat = seating.seat_for(game, self._person)
            return seating.wake(self._unfinished(game), seat.but(ping=not seat.ping))

        await self.table.change(rule)

    async def begin(self) -> None:
        await self.table.begin(self.actor)

    async def vote(self, place: str) -> None:
        await self.table.change(lambda game: voting.vote(self._open(game), self._person, place, self._now()))

    async def write_in(self, text: str) -> None:
        await self.table.change(
            lambda game: voting.write_in(self._open(game), self._scenario, self._person, text, self._now())
        )

    async def direct(self, index: int) -> None:
        control = self._scenario.controls[index]
        await self.table.change(lambda game: voting.direct(self._open(game), self._person, index, control, self._now()))

    async def say(self, text: str) -> None:
        await self.table.change(lambda game: voting.say(self._open(game), self._person, text))

    async def try_again(self) -> None:
        await self.table.change(lambda game: revision.try_again(self._current(game), self._person))

    async def strike(self) -> None:
        await self.table.change(lambda game: revision.strike(self._current(game), self._person, self.table.turn))

    async def retry(self) -> None:
        """Tell the last turn again, whether it was told or failed."""
        if (telling := self.table.game.telling) and telling.error:
            await self.try_again()
        else:
            await self.table.change(lambda game: revision.retry(self._current(game), self.actor, self.table.turn))

    async def undo(self) -> None:
        await self.table.undo(self.actor, self.turn)

    async def correct(self, narration: str) -> None:
        await self.table.correct(self.actor, self.turn, narration)

    async def configure(self, **changes: Any) -> None:
        await self.table.change(lambda game: lifecycle.configure(self._unfinished(game), self.actor, **changes))

    async def avoid(self, topic: str) -> None:
        await self.table.change(lambda game: lifecycle.avoid(self._unfinished(game), self._person, topic))

    async def pause(self, paused: bool) -> None:
        await self.table.change(lambda game: lifecycle.pause(game, self.actor, paused, self._now()))

    async def remove_player(self, player: int) -> None:
        await self.table.change(lambda game: lifecycle.remove_player(self._unfinished(game), self.actor, player))

    async def remove_action(self, place: str) -> None:
        await self.table.change(lambda game: lifecycle.remove_action(self._current(game), self.actor, place))

    async def stop(self, *, shelve: bool) -> None:
        await self.table.change(lambda game: lifecycle.stop(game, self.actor, self._now(), shelve=shelve))
