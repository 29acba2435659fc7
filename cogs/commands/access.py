"""`/access`: the channels and roles that may start and join games."""

from collections.abc import Mapping
from typing import Any

import discord
from discord import ChannelType, app_commands, ui
from discord.ext import commands

from bot.game.access.guild_rules import GuildRules
from bot.game.errors import Refused
from cogs.context import Context, Interaction
from cogs.router import costs, on_click
from cogs.ui.widgets import Item, Route, button, panel, row, small, text

_MOST = 25
_CHANNELS = [ChannelType.text, ChannelType.news, ChannelType.forum, ChannelType.voice]
_HEADINGS = {"channels": "Games are played in", "start": "Who may start one", "join": "Who may join one"}


class Access(commands.Cog):
    @app_commands.command(
        description="Where games are played, and by whom. Admins can change it", extras=costs("click")
    )
    @app_commands.allowed_contexts(guilds=True, dms=False)
    async def access(self, interaction: Interaction) -> None:
        await _show(Context(interaction))


def _rules(context: Context) -> tuple[discord.Guild, GuildRules]:
    if (guild := context.interaction.guild) is None:
        raise Refused("That works only in a server.")
    return guild, context.bot.checks.rules.get(guild.id, GuildRules())


async def _show(context: Context) -> None:
    (guild, rules), admin = _rules(context), context.interaction.permissions.manage_guild
    items: list[Item] = []
    for name, chosen in rules:
        mark, unrestricted = ("#", "any channel") if name == "channels" else ("@&", "everyone")
        # An admin's empty menu says it already.
        listed = " ".join(f"<{mark}{each}>" for each in chosen) or ("" if admin else unrestricted)
        items.append(text(f"**{_HEADINGS[name]}:** {listed}"))
        items += [row(_menu(guild, name, chosen))] if admin else []
    items.append(text(small("Threads follow their channel. Anyone with Manage Server needs no role, and sets these.")))
    if admin and rules != GuildRules():
        items.append(row(button("Lift all limits", Route("access"))))
    await context.show(panel(*items))


def _menu(guild: discord.Guild, name: str, chosen: tuple[int, ...]) -> Item:
    how: dict[str, Any] = {"custom_id": str(Route("access", detail=name)), "min_values": 0, "max_values": _MOST}
    if name == "channels":
        channels = [discord.Object(each, type=discord.abc.GuildChannel) for each in chosen if guild.get_channel(each)]
        return ui.ChannelSelect(placeholder="Any channel", channel_types=_CHANNELS, default_values=channels, **how)
    return ui.RoleSelect(placeholder="Everyone", default_values=list(filter(None, map(guild.get_role, chosen))), **how)


@on_click("access", cost="click")
async def access(context: Context) -> None:
    guild, rules = _rules(context)
    if not context.interaction.permissions.manage_guild:
        raise Refused("Changing this takes the Manage Server permission.")
    data: Mapping[str, Any] = context.interaction.data or {}
    name = context.route.detail
    rules = GuildRules.model_validate(rules.model_dump() | {name: data.get("values", ())}) if name else GuildRules()
    await context.bot.checks.change_rules(guild.id, rules)
    await _show(context)
