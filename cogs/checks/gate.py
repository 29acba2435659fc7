"""What is checked before a command or click is acted on: the allowlist, the guild's rules, and floods."""

from collections.abc import Callable
from typing import Any, Literal

import discord

from bot.game.access.guild_rules import GuildRules, Permission, RateLimit
from bot.table.facades.configuration import Configuration
from bot.table.registry import Tables
from cogs.checks.allowlist import Allowlist, Guilds

Cost = Literal["click", "post", "reply", "game", "world"]
"""Everything costs a click. On top of that, it may post in the channel, or ask for a model's reply or a file, a game,
or a whole scenario."""
# A burst, and the seconds that it then takes to earn one more.
LIMITS: dict[Cost, tuple[int, float]] = {
    "click": (40, 1),
    "post": (4, 60),
    "reply": (10, 20),
    "game": (8, 60),
    "world": (4, 180),
}


class InteractionChecks:
    def __init__(self, client: discord.Client, guilds: Guilds, tables: Callable[[], Tables]) -> None:
        self._tables = tables
        self._allowlist = Allowlist(client, guilds, self._now)
        self.rules: dict[int, GuildRules] = {}
        self.limits = {cost: RateLimit(*rate) for cost, rate in LIMITS.items()}

    def _now(self) -> float:
        return self._tables().now()

    async def read_rules(self) -> None:
        self.rules = await Configuration(self._tables()).guild_rules()

    async def admit(self, interaction: discord.Interaction[Any], cost: Cost, *, open_to_all: bool) -> None:
        # Suggestions are asked for at every keystroke, and cost nothing.
        typing = interaction.type is discord.InteractionType.autocomplete
        if not typing:
            self.spend(interaction.user.id, "click")
        if not open_to_all:
            await self._allowlist.require(interaction.user.id, interaction.guild_id)
        if not typing and cost != "click":
            if cost == "world":
                self.require(interaction, "start")
            self.spend(interaction.user.id, cost)

    async def admit_a_message(self, person: int, guild: int | None) -> None:
        self.spend(person, "click")
        await self._allowlist.require(person, guild)
        self.spend(person, "reply")

    def spend(self, person: int, cost: Cost) -> None:
        if (limit := self.limits.get(cost)) and person not in self._allowlist.owners:
            limit.spend(person, self._now())

    def require(self, interaction: discord.Interaction[Any], permission: Permission) -> None:
        if rules := self.rules.get(interaction.guild_id or 0):
            channels = interaction.channel_id, getattr(interaction.channel, "parent_id", None)
            roles = [role.id for role in getattr(interaction.user, "roles", ())]
            rules.require(permission, channels, roles, admin=interaction.permissions.manage_guild)

    async def change_rules(self, guild: int, rules: GuildRules) -> None:
        await Configuration(self._tables()).set_guild_rules(guild, rules)
        self.rules[guild] = rules
