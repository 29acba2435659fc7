"""Finding and removing what is kept about a person or a guild."""

from collections.abc import Sequence

from bot.game.game import Game
from bot.game.turn import Turn
from bot.store import passages
from bot.store.database import Database, Statement
from bot.store.games import Games
from bot.store.scenarios import SWEEP


class Erasure:
    def __init__(self, database: Database, games: Games) -> None:
        self._database = database
        self._games = games

    async def games_of(self, player: int, guild: int | None) -> list[int]:
        """Those that hold the player's id, and all of one guild's, whose notes may hold only a name."""
        rows = await self._database.read(
            "SELECT id FROM games WHERE guild = ? OR instr(body, ?) "
            "UNION SELECT game FROM turns WHERE instr(body, ?) UNION SELECT game FROM facts WHERE author = ?",
            guild,
            str(player),
            str(player),
            player,
        )
        return [game for (game,) in rows]

    async def turns_of(self, game: int, player: int) -> list[Turn]:
        """Undone ones too."""
        rows = await self._database.read("SELECT body FROM turns WHERE game = ? AND instr(body, ?)", game, str(player))
        return [Turn.model_validate_json(body) for (body,) in rows]

    async def rewrite(self, game: Game, turns: Sequence[Turn]) -> None:
        """Replace a game and some of its turns, in the search index too."""
        statements: list[Statement] = [
            ("UPDATE turns SET body = ? WHERE game = ? AND id = ?", (turn.model_dump_json(), game.id, turn.id))
            for turn in turns
        ]
        if turns:
            first, changed = min(turn.number for turn in turns), {turn.id: turn for turn in turns}
            statements.append(passages.forget(game.id, first))
            for turn in await self._games.turns(game.id, first):
                statements += passages.index(game.id, changed.get(turn.id, turn))
        await self._games.save(game, *statements)

    async def delete_facts(self, game: int, player: int) -> bool:
        """Whether there were any."""
        delete = "DELETE FROM facts WHERE game = ? AND author = ? RETURNING id"
        return bool(await self._database.write((delete, (game, player))))

    async def delete_guild(self, guild: int) -> None:
        for (game,) in await self._database.read("SELECT id FROM games WHERE guild = ?", guild):
            await self._games.delete(game)
        await self._database.write(
            ("DELETE FROM uploads WHERE guild = ?", (guild,)), SWEEP, ("DELETE FROM guilds WHERE id = ?", (guild,))
        )

    async def leave_no_trace(self) -> None:
        """Deleted words stay in the search index until it is merged, and in the log until it is emptied."""
        await self._database.write(("INSERT INTO passages (passages) VALUES ('optimize')", ()))
        await self._database.read("PRAGMA wal_checkpoint(TRUNCATE)")
