"""Each guild's rules, and when the bot was removed from it."""

from bot.game.access.guild_rules import GuildRules
from bot.store.database import Database


class Guilds:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def rules(self) -> dict[int, GuildRules]:
        rows = await self._database.read("SELECT id, rules FROM guilds")
        return {guild: GuildRules.model_validate_json(body) for guild, body in rows}

    async def keep_rules(self, guild: int, rules: GuildRules) -> None:
        upsert = "INSERT INTO guilds (id, rules) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET rules = excluded.rules"
        await self._database.write((upsert, (guild, rules.model_dump_json())))

    async def known(self) -> dict[int, float | None]:
        """Every guild that has anything stored, with the time that the bot was found to have left it."""
        rows = await self._database.read(
            "SELECT id, left_at FROM (SELECT id FROM guilds UNION SELECT guild FROM games WHERE guild IS NOT NULL "
            "UNION SELECT guild FROM scenario_drafts WHERE guild IS NOT NULL "
            "UNION SELECT guild FROM uploads) LEFT JOIN guilds USING (id)"
        )
        return dict(rows)

    async def mark_left(self, guild: int, now: float) -> None:
        """Its cards are out of reach from now on, so none is left waiting to be brought up to date."""
        upsert = "INSERT INTO guilds (id, left_at) VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET left_at = ?"
        await self._database.write(
            (upsert, (guild, now, now)),
            ("UPDATE posts SET settled = 1 WHERE game IN (SELECT id FROM games WHERE guild = ?)", (guild,)),
        )

    async def mark_back(self, guild: int) -> None:
        await self._database.write(("UPDATE guilds SET left_at = NULL WHERE id = ?", (guild,)))
