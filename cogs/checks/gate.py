"""What is checked before a command or click is acted on: the host's circle, the guild's rules, and floods."""

from typing import TYPE_CHECKING, Literal

import discord

from bot.game.access.guild_rules import Deed, Limit, Rules
from cogs.checks.allowlist import Allowlist, Guilds
from cogs.context import Context

if TYPE_CHECKING:
    from cogs.bot import Hearthtale

_Cost = Literal["click", "reply", "game", "world"]
# A burst, and the seconds that it then takes to earn one more.
LIMITS: dict[_Cost, tuple[int, float]] = {"click": (40, 1), "reply": (10, 20), "game": (8, 60), "world": (4, 180)}
_COSTS: dict[str, _Cost] = {
    "ask": "reply",
    "asked": "reply",
    "retry": "reply",
    "strike": "reply",
    "adventure export": "reply",
    "export": "reply",
    "scenario export": "reply",
    "forget_me": "reply",
    "adventure start": "game",
    "adventure resume": "game",
    "story_chosen": "game",
    "premise_given": "world",
    "again": "game",
    "pick_up": "game",
    "play_draft": "game",
    "play_upload": "game",
    "scenario add": "game",
}
_OPEN_TO_ALL = ("forget-me", "forget_me")


class InteractionChecks:
    def __init__(self, bot: "Hearthtale", guilds: Guilds) -> None:
        self._bot = bot
        self._allowlist = Allowlist(bot, guilds, self._now)
        self.rules: dict[int, Rules] = {}
        self.limits = {cost: Limit(*allowance) for cost, allowance in LIMITS.items()}

    def _now(self) -> float:
        return self._bot.tables.services.now()

    async def read_rules(self) -> None:
        self.rules = await self._bot.tables.services.store.guilds.rules()

    async def admit(self, context: Context) -> None:
        interaction = context.interaction
        name = interaction.command.qualified_name if interaction.command else context.route.verb
        # Suggestions are asked for at every keystroke, and cost nothing.
        typing = interaction.type is discord.InteractionType.autocomplete
        if not typing:
            self._spend(context, "click")
        if name not in _OPEN_TO_ALL:
            await self._allowlist.require(interaction.user.id, interaction.guild_id)
        if not typing and (cost := _cost(context, name)):
            if cost == "world":
                self.require(context, "start")
            self._spend(context, cost)

    def _spend(self, context: Context, cost: _Cost) -> None:
        if (limit := self.limits.get(cost)) and context.actor.person.id not in self._allowlist.owners:
            limit.spend(context.actor.person.id, self._now())

    def require(self, context: Context, deed: Deed) -> None:
        interaction = context.interaction
        if rules := self.rules.get(interaction.guild_id or 0):
            channels = interaction.channel_id, getattr(interaction.channel, "parent_id", None)
            roles = [role.id for role in getattr(interaction.user, "roles", ())]
            rules.require(deed, channels, roles, admin=interaction.permissions.manage_guild)

    async def change_rules(self, guild: int, rules: Rules) -> None:
        await self._bot.tables.services.store.guilds.keep_rules(guild, rules)
        self.rules[guild] = rules


def _cost(context: Context, name: str) -> _Cost | None:
    if context.interaction.command and context.interaction.namespace.premise:
        return "world"
    # The first press of Strike only asks whether they are sure, and a bare start only shows a menu.
    asking = name == "strike" and not context.route.detail
    browsing = name == "adventure start" and not context.interaction.namespace.scenario
    return None if asking or browsing else _COSTS.get(name)
