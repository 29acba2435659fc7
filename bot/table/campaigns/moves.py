"""What a person can do between two adventures."""

from bot.game.play.campaign import advances, hooks
from bot.game.players import tidy
from bot.library.generator.generate import MAX_PREMISE, starting_from
from bot.table.moves import Moves


class CampaignMoves:
    def __init__(self, moves: Moves) -> None:
        self._table = moves.table
        self._actor = moves.actor
        self._person = moves.actor.person
        self._now = moves.table.services.now

    async def vote(self, hook: str) -> None:
        await self._table.change(lambda game: hooks.vote(game, self._table.scenario, self._person, hook, self._now()))

    async def suggest(self, premise: str) -> None:
        [text] = starting_from(tidy(premise, MAX_PREMISE)).values()
        await self._table.change(
            lambda game: hooks.suggest(game, self._table.scenario, self._person, text, self._now())
        )

    async def close_the_vote(self) -> None:
        await self._table.change(lambda game: hooks.close_early(game, self._actor))

    async def vote_again(self) -> None:
        await self._table.change(lambda game: hooks.vote_again(game, self._actor))

    async def try_again(self) -> None:
        await self._table.change(lambda game: hooks.try_again(game, self._person))

    async def advance(self, advance: str) -> None:
        table = self._table
        await table.change(
            lambda game: advances.choose(game, table.turn.state if table.head else None, self._person, advance)
        )
