"""`/model`: what is narrating and how busy it is, with the bot's owner's controls."""

import zlib
from contextlib import suppress

from discord import app_commands
from discord.ext import commands

from bot.game.errors import Refused
from bot.llm.errors import ModelError
from bot.llm.queue.scheduler import GpuQueue
from bot.table.services import Services
from cogs.context import Context, Interaction
from cogs.router import clicked
from cogs.ui import markup
from cogs.ui.markup import plain
from cogs.ui.widgets import Item, Route, menu, options, panel, small, text

_SERVERS = {"koboldcpp": "KoboldCpp", "llama.cpp": "llama.cpp", "vllm": "vLLM", "openai": "an OpenAI-style API"}
_IDLE_NOTE = "idle work"
_IDLE_WORK = {
    "draft": "Writes the likely next scenes",
    "read": "Reads the story ahead, but writes nothing",
    "rest": "Rests, apart from summaries",
}


class Model(commands.Cog):
    def __init__(self, services: Services) -> None:
        self._services = services

    async def cog_load(self) -> None:
        store, queue = self._services.store, self._services.queue
        if level := await store.get_setting(_IDLE_NOTE):
            _set_idle_work(queue, level)
        if model := await store.get_setting(_model_note(queue)):
            queue.server.choose(model)

    @app_commands.command(description="The model that narrates, its speed and its queue")
    @app_commands.describe(find="Bot's owner: list only the models with this in their name")
    async def model(self, interaction: Interaction, find: app_commands.Range[str, 1, 100] = "") -> None:
        context = Context(interaction)
        await context.defer()
        await context.show(panel(*await _report(context, find)))


def _model_note(queue: GpuQueue) -> str:
    """Changing HEARTHTALE_MODEL sets aside a model that was picked here."""
    return f"model in place of {queue.server.configured_model}"


def _set_idle_work(queue: GpuQueue, level: str) -> None:
    queue.idle_work, queue.drafting = level != "rest", level == "draft"


def _idle_work(queue: GpuQueue) -> str:
    return "rest" if not queue.speculates else "draft" if queue.drafting else "read"


def _handle(model: str) -> str:
    """A model's name may be longer than a menu's values can be."""
    return str(zlib.crc32(model.encode()))


async def _report(context: Context, find: str = "") -> list[Item]:
    queue = context.bot.tables.services.queue
    try:
        info = await queue.server.connect()
        lines = [
            f"**{plain(markup.clip(info.model, 200))}** on {_SERVERS[info.kind]}",
            f"Context: {info.context:,} tokens",
            f"Speed: {f'{speed:,.1f} tokens a second' if (speed := queue.speed) else 'not measured yet'}",
            f"Queue: {queue.writing} being written, {queue.waiting} waiting; {info.parallel} at a time",
        ]
    except ModelError as error:
        lines = [f"⚠️ {plain(str(error))}"]
    metered = queue.server.info is not None and queue.server.info.metered
    lines.append(f"During a vote: {_IDLE_WORK[_idle_work(queue)].lower()}{', since tokens cost money' * metered}")
    remote = "Stories are sent to a model server off this bot's machine." if queue.server.remote else None
    items: list[Item] = [text("### The narrator", *lines, small(remote))]
    if await context.bot.is_owner(context.interaction.user):
        items += await _model_menu(queue, find)
        if not metered:
            items.append(menu("During a vote…", Route("idle_work"), options(_IDLE_WORK, _idle_work(queue))))
    return items


async def _offered(queue: GpuQueue) -> list[str]:
    with suppress(ModelError):
        return await queue.server.models()
    return []


async def _model_menu(queue: GpuQueue, find: str) -> list[Item]:
    if len(offered := await _offered(queue)) < 2:
        return []
    matching = {_handle(name): name for name in offered if find.casefold() in name.casefold()}
    choices = options(matching, _handle(queue.model or ""))
    items = [menu("Pick a model…", Route("pick_model"), choices)] if choices else []
    if len(choices) < len(offered):
        items.append(text(small(f"Showing {len(choices)} of {len(offered)} models. `/model find:` searches them.")))
    return items


async def _as_owner(context: Context) -> Services:
    if not await context.bot.is_owner(context.interaction.user):
        raise Refused("Only the bot's owner can change that.")
    await context.interaction.response.defer()
    return context.bot.tables.services


async def _refresh(context: Context) -> None:
    await context.interaction.edit_original_response(
        view=panel(*await _report(context)), allowed_mentions=context.bot.allowed_mentions
    )


@clicked
async def pick_model(context: Context) -> None:
    services = await _as_owner(context)
    if (
        model := next((name for name in await _offered(services.queue) if _handle(name) == context.choice), None)
    ) is None:
        raise Refused("The server does not offer that model just now.")
    await services.store.set_setting(_model_note(services.queue), model)
    services.queue.server.choose(model)
    await _refresh(context)


@clicked
async def idle_work(context: Context) -> None:
    services = await _as_owner(context)
    await services.store.set_setting(_IDLE_NOTE, context.choice)
    _set_idle_work(services.queue, context.choice)
    await _refresh(context)
