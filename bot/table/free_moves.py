"""What a person can do between turns without a vote, the same from every front end."""

from collections.abc import Callable

from bot.game.errors import Refused
from bot.game.game import Game
from bot.game.play import seating, voting
from bot.game.play.asides import corrections, replay
from bot.game.play.asides.corrections import Correction
from bot.game.play.asides.player import Player
from bot.game.story.items import Item
from bot.game.turn import Aside
from bot.narrator import talk
from bot.narrator.replies import checks
from bot.table.moves import Moves
from bot.view import asides
from bot.view.views import AsideView


class FreeMoves:
    def __init__(self, moves: Moves) -> None:
        self._table, self._actor, self._turn = moves.table, moves.actor, moves.turn

    async def give(self, item: str | Item, number: int | None, to: str) -> AsideView:
        return await self._make(lambda player: player.give(item, number, to))

    async def use(self, item: str | Item, on: str = "") -> AsideView:
        return await self._make(lambda player: player.use(item, on))

    async def spend(self, item: str | Item, number: int | None, purpose: str = "") -> AsideView:
        return await self._make(lambda player: player.spend(item, number, purpose))

    async def help(self, friend: str = "") -> AsideView:
        return await self._make(lambda player: player.help(friend))

    async def signature(self, friend: str = "") -> AsideView:
        return await self._make(lambda player: player.signature(friend))

    async def talk(self, name: str, words: str, on_words: Callable[[str], None] = lambda _: None) -> AsideView:
        """`on_words` is given the answer so far, each time that it grows."""
        table, words = self._table, voting.tidy(words)
        self._player(table.game).listener(name, table.turn.narration)
        async with table.side_calls.turn_of(self._actor.person.id):
            game, head, player = await table.for_a_prompt(), table.turn, self._player(table.game)
            listener = player.listener(name, head.narration)
            asked = talk.Case(listener, player.hero, words)
            request = await table.turn_writer.context_builder.for_talk(game, head, asked)
            job = await table.side_calls.run(game, request, lambda text: on_words(talk.visible(text, listener)))
            answer, regard = talk.read(job.text, listener)
            if not await table.services.trusts(job.model or ""):
                # A model that has failed the probe takes offence at random.
                regard = max(regard or 0, 0)
            elif answer and regard is None and (doubts := checks.in_doubt(answer, trusted=True)):
                # One that leaves out the tag may have left its part as well.
                check = await table.side_calls.run(game, checks.request(request, answer, doubts))
                answer = checks.story_in(answer, check.text, trusted=True)
            if not answer:
                raise Refused(f"{listener.name} gave no answer, and the exchange is not spent. Try other words.")
            if table.game.telling or table.game.head != head.id:
                raise Refused(f"The story moved on before {listener.name} could answer.")
            return await self._make(lambda player: player.talk(listener, words, answer, regard or 0), head.id)

    async def correct(self, correction: Correction) -> AsideView | None:
        """None where the narrator is to tell it."""
        table, made = self._table, list[Aside]()

        def rule(game: Game) -> Game:
            game.require_current(self._turn)
            game = corrections.make(game, table.scenario, table.stored_turn, self._actor, correction)
            made.extend(() if game.telling else game.asides[-1:])
            return game

        await table.change(rule)
        return asides.view(made[0]) if made else None

    async def undo_correction(self) -> None:
        """Unlike `Moves.undo`, it never takes back a turn, however often it is pressed."""
        table = self._table

        def rule(game: Game) -> Game:
            game.require_host(self._actor)
            game.require_current(self._turn)
            if undone := corrections.undo(game, table.scenario, table.stored_turn, self._actor):
                return undone
            raise Refused("There is no correction to undo.")

        await table.change(rule)

    def _player(self, game: Game, turn: int | None = None) -> Player:
        voting.open_to_votes(game, turn or self._turn)
        return Player(game, self._table.scenario, self._table.turn.state, self._actor)

    async def _make(self, move: Callable[[Player], Aside], turn: int | None = None) -> AsideView:
        table, made = self._table, list[Aside]()

        def rule(game: Game) -> Game:
            game = seating.wake(game, seating.seat_for(game, self._actor.person))
            game = replay.add(game, table.scenario, table.stored_turn, move(self._player(game, turn)))
            made.append(game.asides[-1])
            return game

        await table.change(rule)
        return asides.view(made[0])
