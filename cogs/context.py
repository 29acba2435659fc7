"""One command, click or form: who it came from, which table it is for, and how to answer in private."""

import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any, TypeAlias

import discord
from discord import ButtonStyle, ui

from bot.game.errors import Refused
from bot.game.game import Actor, Game
from bot.game.person import Person
from bot.game.play.seating import NotSeated
from bot.table.facades.stored_games import Asker, StoredGames
from bot.table.facades.views import Views
from bot.table.free_moves import FreeMoves
from bot.table.moves import Moves
from bot.table.table import Table
from cogs.checks.channel_rights import is_age_restricted, moderates
from cogs.client import Client
from cogs.failures import FAILURES
from cogs.ui.markup import plain
from cogs.ui.widgets import MOST_CHOICES, NO_MENTIONS, Item, Route, button, menu, options, pages, row

log = logging.getLogger(__name__)
Interaction: TypeAlias = discord.Interaction[Client]
_FREE_TEXT = ("action", "words", "fact", "premise", "question")


class Context:
    def __init__(self, interaction: Interaction, route: Route | None = None) -> None:
        self.interaction = interaction
        self.bot: Client = interaction.client
        self.route = route or Route("")
        moderator = interaction.guild_id is not None and moderates(interaction.permissions)
        self.actor = Actor(Person(id=interaction.user.id, name=interaction.user.display_name), moderator)

    async def standing(self, game: Game) -> Actor:
        """Who they are to a game that may be in another channel, where moderating this one counts for nothing."""
        user = self.interaction.user
        if game.channel == self.interaction.channel_id:
            return self.actor
        if not isinstance(user, discord.Member) or game.guild != user.guild.id or game.channel is None:
            return Actor(self.actor.person)
        return Actor(self.actor.person, await self.bot.channels.moderated_by(game.channel, user))

    async def _reads(self, channel: int) -> bool | None:
        user = self.interaction.user
        return await self.bot.channels.read_by(channel, user) if isinstance(user, discord.Member) else None

    @property
    def table(self) -> Table:
        table = self.bot.tables.at(self.interaction.channel_id)
        if self.route.game and (table is None or table.game.id != self.route.game):
            raise Refused("That game is over.")
        if table is None:
            raise Refused("No game is running here. Start one with /adventure start.")
        return table

    @property
    def moves(self) -> Moves:
        return Moves(self.table, self.actor, self.route.turn or None, age_restricted=self.age_restricted)

    @property
    def free_moves(self) -> FreeMoves:
        return FreeMoves(self.moves)

    @property
    def views(self) -> Views:
        return Views(self.table)

    @property
    def stored_games(self) -> StoredGames:
        guild, channel = self.interaction.guild_id, self.interaction.channel_id
        manager = guild is not None and self.interaction.permissions.manage_guild
        asker = Asker(self.actor, guild, channel, self.age_restricted, manager, self.standing, self._reads)
        return StoredGames(self.bot.tables, asker)

    async def rewind(self, move: Callable[[Moves], Awaitable[None]]) -> None:
        """Gives the moves that can take back a finale, after its game has left the channel."""
        tables, route = self.bot.tables, self.route
        if route.game and tables.at(self.interaction.channel_id) is None:
            async with tables.after_the_finale(route.game, self.interaction.channel_id) as table:
                await move(Moves(table, self.actor, route.turn))
        else:
            await move(self.moves)

    @property
    def here(self) -> Route:
        """The route for buttons that act on the turn now showing."""
        game = self.table.game
        return Route("", game.id, game.telling.id if game.telling else game.head)

    @property
    def is_host(self) -> bool:
        table = self.bot.tables.at(self.interaction.channel_id)
        return table is not None and table.game.hosted_by(self.actor)

    @property
    def age_restricted(self) -> bool:
        return is_age_restricted(self.interaction.channel)

    @property
    def choice(self) -> str:
        """What was picked from a menu, or else what the button stands for."""
        data: Mapping[str, Any] = self.interaction.data or {}
        return str(next(iter(data.get("values", ())), self.route.detail))

    @property
    def answers(self) -> dict[str, str]:
        fields = _fields(self.interaction.data or {})
        return {each["custom_id"]: each.get("value") or next(iter(each.get("values", ())), "") for each in fields}

    @property
    def typed(self) -> str:
        """Handed back with a refusal, so that nobody has to type it twice."""
        if self.interaction.command:
            return " ".join(value for name, value in self.interaction.namespace if name in _FREE_TEXT)
        return " · ".join(filter(None, (each.get("value") for each in _fields(self.interaction.data or {}))))

    async def defer(self) -> None:
        """Answers at once, for anything that may take longer than the three seconds that Discord waits."""
        await self.interaction.response.defer(ephemeral=True, thinking=True)

    async def open_form(self, form: ui.Modal) -> None:
        await self.interaction.response.send_modal(form)

    async def narrow(
        self, question: str, choices: Mapping[str, str], picked: str, route: Route
    ) -> Mapping[str, str] | None:
        """The choices for a form's menu. If they are too many, it asks first and gives None: `route` gets the pick."""
        if len(choices) <= MOST_CHOICES:
            return choices
        if picked in choices:
            return {picked: choices[picked]}
        await self.reply_privately(f"**{question}**", menu("Choose…", route, options(choices)))
        return None

    async def defer_in_place(self) -> None:
        """A private panel is redrawn where it is. Anything else gets a private answer."""
        if (message := self.interaction.message) and message.flags.ephemeral:
            await self.interaction.response.defer()
        else:
            await self.defer()

    async def reply_privately(self, words: str, *tail: Item, heading: str = "") -> None:
        for view in pages(heading, words, tail):
            await self.show(view)

    async def show(self, view: ui.LayoutView) -> None:
        """A click on a private panel replaces that panel. Anything else gets a new private message."""
        interaction, response = self.interaction, self.interaction.response
        if response.type is discord.InteractionResponseType.deferred_channel_message and not interaction.extras:
            interaction.extras["answered"] = True
            await interaction.edit_original_response(view=view, allowed_mentions=NO_MENTIONS)
        elif response.is_done():
            await interaction.followup.send(view=view, ephemeral=True, allowed_mentions=NO_MENTIONS)
        elif interaction.message and interaction.message.flags.ephemeral:
            await response.edit_message(view=view, allowed_mentions=NO_MENTIONS)
        else:
            await response.send_message(view=view, ephemeral=True, allowed_mentions=NO_MENTIONS)

    async def acknowledge(self, words: str) -> None:
        """The card shows the result, so a click on it needs no answer unless the card is out of date."""
        message = self.interaction.message
        async with self.confirming():
            if message and not message.flags.ephemeral and not self.interaction.response.is_done():
                await self.interaction.response.defer()
            else:
                await self.reply_privately(plain(words))

    @asynccontextmanager
    async def confirming(self) -> AsyncIterator[None]:
        """Around the answer to a move that has been made, which must not be reported as one to try again."""
        table = self.bot.tables.at(self.interaction.channel_id)
        updater = table and self.bot.updater(table)
        try:
            yield
        except FAILURES as error:
            _unanswered(error)
            return
        if updater:
            await updater.report_to(self.reply_privately)

    async def fail(self, error: BaseException) -> None:
        if not isinstance(error, Refused):
            log.error("An interaction failed", exc_info=error)
        words = plain(str(error)) if isinstance(error, Refused) else "Something went wrong on my side. Try that again."
        if (table := self.bot.tables.at(self.interaction.channel_id)) and (trouble := self.bot.updater(table).trouble):
            words += "" if plain(trouble) in words else f" {plain(trouble)}"
        words += handed_back(self.typed)
        tail = []
        if table and isinstance(error, NotSeated):
            option = self.choice if self.route.verb == "vote" else ""
            tail = [row(button("Take a seat", self.here.to("join", option), ButtonStyle.primary))]
        try:
            await self.reply_privately(words, *tail)
        except FAILURES as failure:
            _unanswered(failure)


def handed_back(typed: str) -> str:
    return f"\n\n-# You wrote:\n{plain(typed)}" if typed else ""


def _unanswered(error: Exception) -> None:
    # The error's text can hold the interaction's token.
    log.warning("Could not answer an interaction: %s, code %s", type(error).__name__, getattr(error, "code", None))


def _fields(component: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    """A text box has a "value", and a menu has "values"."""
    if "value" in component or "values" in component:
        yield component
    for inner in [*component.get("components", ()), *filter(None, [component.get("component")])]:
        yield from _fields(inner)


def written_out(page: Mapping[str, Sequence[str]]) -> str:
    """Several lines become a list, since on a phone they wrap and run together."""
    return "\n\n".join(
        "\n".join([f"**{plain(heading)}**", *("- " * (len(lines) > 1) + plain(line) for line in lines)])
        for heading, lines in page.items()
    )
