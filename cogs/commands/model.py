"""`/model`: what is narrating and how busy it is, with the bot's owner's controls."""

import zlib

from discord import app_commands
from discord.ext import commands

from bot.game.errors import Refused
from bot.table.facades.model import ModelControls
from cogs.commands.attachments import answer_with
from cogs.context import Context, Interaction
from cogs.router import costs, on_click
from cogs.ui import markup
from cogs.ui.markup import plain
from cogs.ui.widgets import MOST_CHOICES, Item, Route, menu, options, panel, small, text

_SERVERS = {
    "koboldcpp": "KoboldCpp",
    "llama.cpp": "llama.cpp",
    "vllm": "vLLM",
    "ollama": "Ollama",
    "lmstudio": "LM Studio",
    "openai": "an OpenAI-style API",
}
_IDLE_WORK = {
    "draft": "Writes the likely next scenes",
    "read": "Reads the story ahead, but writes nothing",
    "rest": "Rests, apart from summaries",
}


class Model(commands.Cog):
    @app_commands.command(description="The model that narrates, its speed and its queue", extras=costs("click"))
    @app_commands.describe(find="Bot's owner: list only the models with this in their name")
    async def model(self, interaction: Interaction, find: app_commands.Range[str, 1, 100] = "") -> None:
        context = Context(interaction)
        await context.defer()
        await context.show(panel(*await _report(context, find)))


def _handle(model: str) -> str:
    """A model's name may be longer than a menu's values can be."""
    return str(zlib.crc32(model.encode()))


async def _report(context: Context, find: str = "") -> list[Item]:
    controls = ModelControls(context.bot.tables)
    server, metered, is_remote, idle_work = await controls.status()
    if isinstance(server, str):
        lines = [f"⚠️ {plain(server)}"]
    else:
        lines = [
            f"**{plain(markup.clip(server.model, 200))}** on {_SERVERS[server.kind]}",
            f"Context: {server.context:,} tokens",
            f"Speed: {f'{server.speed:,.1f} tokens a second' if server.speed else 'not measured yet'}",
            f"Queue: {server.writing} being written, {server.waiting} waiting; {server.parallel} at a time",
        ]
    lines.append(f"During a vote: {_IDLE_WORK[idle_work].lower()}{', since tokens cost money' * metered}")
    remote = "Stories are sent to a model server off this bot's machine." if is_remote else None
    items: list[Item] = [text("### The narrator", *lines, small(remote))]
    if await context.bot.is_owner(context.interaction.user):
        items += await _model_menu(controls, find)
        if not metered:
            items.append(menu("During a vote…", Route("idle_work"), options(_IDLE_WORK, idle_work)))
    return items


async def _model_menu(controls: ModelControls, find: str) -> list[Item]:
    if len(offered := await controls.offered()) < 2:
        return []
    matching = {_handle(name): name for name in offered if find.casefold() in name.casefold()}
    choices = options(matching, _handle(controls.chosen or ""))[:MOST_CHOICES]
    items = [menu("Pick a model…", Route("pick_model"), choices)] if choices else []
    if len(choices) < len(offered):
        items.append(text(small(f"Showing {len(choices)} of {len(offered)} models. `/model find:` searches them.")))
    return items


async def _as_owner(context: Context) -> ModelControls:
    if not await context.bot.is_owner(context.interaction.user):
        raise Refused("Only the bot's owner can change that.")
    await context.interaction.response.defer()
    return ModelControls(context.bot.tables)


@on_click("pick_model", cost="click")
async def pick_model(context: Context) -> None:
    controls = await _as_owner(context)
    if (model := next((name for name in await controls.offered() if _handle(name) == context.choice), None)) is None:
        raise Refused("The server does not offer that model just now.")
    await controls.choose(model)
    await answer_with(context, panel(*await _report(context)))


@on_click("idle_work", cost="click")
async def idle_work(context: Context) -> None:
    controls = await _as_owner(context)
    await controls.set_idle_work(context.choice)
    await answer_with(context, panel(*await _report(context)))
