"""The real bot in a simulated Discord.

Background work runs outside SimCord's bookkeeping, on the real clock, so that a test can act mid-stream.
`quiet` waits for it. Only the game's own clock can be moved, with `skip`.
"""

import contextvars
import json
import time
from contextlib import asynccontextmanager

import discord
import simcord
from discord.webhook.async_ import async_context

from bot.game.play import voting
from bot.library.catalog import Catalog
from bot.library.parsing.scenario_file import dump
from bot.llm.client.server import ModelServer
from bot.llm.queue.scheduler import GpuQueue
from bot.store.store import Store
from bot.table.services import Services
from cogs.bot import Hearthtale
from tests.conftest import eventually
from tests.stories import CLINIC, CRYPT


class UntrackedServices(Services):
    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        # Follow-ups reach SimCord through this.
        self._webhooks = async_context.get()

    def spawn(self, work):
        context = contextvars.Context()
        context.run(async_context.set, self._webhooks)
        return context.run(super().spawn, work)


def walk(components):
    for component in components:
        yield component
        yield from walk([*getattr(component, "children", ()), *filter(None, [getattr(component, "accessory", None)])])


def words(message):
    return "\n".join(
        [message.content or "", *(c.content for c in walk(message.components) if hasattr(c, "content"))]
    ).strip()


def buttons(message):
    return [c for c in walk(message.components) if isinstance(c, discord.Button)]


def control(message, verb, detail=None):
    """The id of the button or menu that does this."""
    ids = [c.custom_id.split(":") for c in walk(message.components) if getattr(c, "custom_id", None)]
    return next(":".join(parts) for parts in ids if parts[0] == verb and detail in (None, parts[3]))


def has_control(message, verb, detail=None):
    ids = [c.custom_id.split(":") for c in walk(message.components) if getattr(c, "custom_id", None)]
    return any(parts[0] == verb and detail in (None, parts[3]) for parts in ids)


def answer(result):
    """The private reply to a command or click."""
    assert result.acknowledged
    return [*filter(None, [result.response]), *result.followups][-1].message


class DiscordFixture:
    def __init__(self, folder, url, *, drafts=False):
        self.folder, self.url, self.drafts = folder, url, drafts
        self.skipped = 0
        (folder / "scenarios").mkdir(exist_ok=True)
        self.install("crypt", CRYPT)
        self.install("clinic", CLINIC)
        self.bot = self._new_bot()

    def _new_bot(self):
        async def open_services():
            queue = GpuQueue(ModelServer(self.url))
            queue.idle_work = self.drafts
            return UntrackedServices(
                await Store.open(self.folder / "hearthtale.db"), queue, lambda: time.time() + self.skipped
            )

        bot = Hearthtale(open_services, Catalog(self.folder / "scenarios"), "all")
        bot.shard_count = 1
        # Tests click far faster than people do.
        bot.checks.limits.clear()
        return bot

    @asynccontextmanager
    async def running(self):
        try:
            async with simcord.run(self.bot, settle_timeout=20, shard_count=1, check_errors=False) as env:
                self.env, self.guild = env, env.create_guild()
                self.channel = self.guild.create_text_channel("tavern")
                self.ann, self.bob, self.cy, self.dee = (self.member(name) for name in ("Ann", "Bob", "Cy", "Dee"))
                await env.settle()
                try:
                    yield self
                finally:
                    await self.bot.tables.services.close()
        finally:
            await self.bot.close()

    def install(self, name, scenario):
        (self.folder / "scenarios" / f"{name}.json").write_text(dump(scenario), "utf-8")

    def member(self, name, **options):
        return self.guild.add_member(self.env.create_user(name), **options)

    async def restart(self, down_for=0):
        await self.bot.tables.services.close()
        self.skipped += down_for
        self.bot = self._new_bot()
        await self.env.restart_bot(self.bot)

    async def skip(self, seconds):
        """Moves the clock on, and has each table notice as its timer would."""
        self.skipped += seconds
        for table in list(self.bot.tables.by_id.values()):
            await table.tick()
        await self.quiet()

    def table(self, channel=None):
        return self.bot.tables.at((channel or self.channel).id)

    async def shown(self, seconds=15):
        """Waits for the channels to catch up with their tables."""
        await eventually(lambda: not any(self.bot.updater(t).busy for t in self.bot.tables.by_id.values()), seconds)

    async def quiet(self, seconds=15):
        """Waits as well for every action to be ruled on, and every turn to be told or to fail."""

        def told(game):
            if game.paused or game.over:
                return True
            return game.telling.error if game.telling else not (game.ballot and voting.unruled(game.ballot))

        await eventually(lambda: all(told(table.game) for table in self.bot.tables.by_id.values()), seconds)
        await self.shown(seconds)

    def messages(self, channel=None):
        return [message for message in (channel or self.channel).history() if not message.flags.ephemeral]

    def card(self, channel=None):
        return [message for message in self.messages(channel) if message.components][-1]

    def requests(self, method):
        """The bot's own sends or edits in channels, each with its body as text."""
        return [
            (request, json.dumps(request.json, ensure_ascii=False))
            for request in self.env.http_requests
            if request.method == method and "/channels/" in request.path
        ]

    async def reach(self, player, message, verb, detail=None):
        """The message that has a control. If this one has not, the player goes on through More and the host's tools."""
        for step in ("more", "tools", "settings"):
            if not has_control(message, verb, detail) and has_control(message, step):
                message = answer(await player.click(message, custom_id=control(message, step)))
        return message

    async def press(self, player, verb, detail=None, *, on=None, channel=None, wait=True):
        message = await self.reach(player, on or self.card(channel), verb, detail)
        result = await player.click(message, custom_id=control(message, verb, detail))
        assert result.acknowledged
        await (self.quiet() if wait else self.shown())
        return result

    async def pick(self, player, verb, value, detail=None, *, on=None):
        message = await self.reach(player, on or self.card(), verb, detail)
        result = await player.select(message, [value], custom_id=control(message, verb, detail))
        await self.quiet()
        return result

    async def type(self, player, command, *, channel=None, **options):
        result = await player.slash(channel or self.channel, command, **options)
        await self.quiet()
        return result

    async def fill(self, player, shown, **answers):
        result = await player.submit_modal(shown, answers)
        await self.quiet()
        return result

    async def more(self, player):
        return answer(await self.press(player, "more"))

    async def tools(self, player):
        return answer(await self.press(player, "tools"))

    async def start(self, *players, scenario="crypt", channel=None, **settings):
        host, *friends = players
        await self.type(host, "adventure start", scenario=scenario, channel=channel)
        for friend in friends:
            await self.press(friend, "join", channel=channel)
        await self.table(channel).change(lambda game: game.but(seed="7", settings=game.settings.but(**settings)))
        await self.press(host, "begin", channel=channel)
