"""Seeing, asking about and correcting what the narrator remembers."""

from discord import ButtonStyle, app_commands
from discord.ext import commands

from bot.game import seating
from bot.game.errors import Refused
from bot.game.voting import MAX_ACTION
from bot.table import remembering
from bot.view import journal as notebook
from cogs.context import Context, Interaction, written_out
from cogs.router import clicked
from cogs.ui import markup
from cogs.ui.markup import plain
from cogs.ui.widgets import NO_MENTIONS, Item, Route, button, field, form, menu, options, panel, row, text

_TABS = ("Story", "Party", "Map")
_MAP_BLOCK = 3500


class Journal(commands.Cog):
    @app_commands.command(description="The story so far, the party and a map")
    async def journal(self, interaction: Interaction) -> None:
        await journal(Context(interaction))

    @app_commands.command(description="Ask a question about the story. It takes no turn")
    @app_commands.describe(question="Such as: Who has the key?")
    async def ask(self, interaction: Interaction, question: app_commands.Range[str, 1, MAX_ACTION]) -> None:
        await _ask(Context(interaction), question)

    @app_commands.command(description="Pin a fact that the narrator must never forget")
    @app_commands.describe(fact="Such as: We owe the ferryman a song")
    async def remember(self, interaction: Interaction, fact: app_commands.Range[str, 1, MAX_ACTION]) -> None:
        await _remember(Context(interaction), fact)


@clicked
async def ask_form(context: Context) -> None:
    question = field("question", "What do you want to know?", MAX_ACTION, hint="Who has the key?")
    await context.open_form(form("Ask about the story", context.route.to("asked"), question))


@clicked
async def asked(context: Context) -> None:
    await _ask(context, context.answers["question"])


async def _ask(context: Context, question: str) -> None:
    table = context.table
    seating.seat_for(table.game, context.actor.person)
    await context.defer()
    answer = await remembering.ask(table, question)
    await context.reply_privately(markup.prose(answer), heading=f"**{plain(question)}**")


@clicked
async def fact_form(context: Context) -> None:
    fact = field("fact", "What must the narrator never forget?", MAX_ACTION, hint="We owe the ferryman a song")
    await context.open_form(form("Pin a fact", context.route.to("fact_given"), fact))


@clicked
async def fact_given(context: Context) -> None:
    await _remember(context, context.answers["fact"])


async def _remember(context: Context, fact: str) -> None:
    kept = await remembering.remember(context.table, context.actor, fact)
    route, who = Route("", context.table.game.id), plain(context.actor.person.name)
    items: list[Item] = [text(f"📌 {who} {'pinned' if kept.pinned else 'asks the host to pin'}: {plain(kept.text)}")]
    if not kept.pinned:
        approve = button("Pin it", route.to("pin", kept.id), ButtonStyle.success)
        items.append(row(approve, button("No", route.to("unpin", kept.id))))
    await context.interaction.response.send_message(view=panel(*items), allowed_mentions=NO_MENTIONS)


@clicked
async def journal(context: Context) -> None:
    table, tab = context.table, context.route.detail or _TABS[0]
    game, head, route = table.game, table.turn, Route("", table.game.id)
    styles = {name: ButtonStyle.primary if name == tab else ButtonStyle.secondary for name in _TABS}
    tail = [row(*(button(name, route.to("journal", name), style) for name, style in styles.items()))]
    if tab == "Party":
        body = written_out(notebook.party(table.scenario, game, head.state))
    elif tab == "Map":
        drawn = markup.code_blocks([line.replace("`", "'") for line in notebook.places(head.state)], _MAP_BLOCK)
        body, tail = "" if drawn else "The story has named no places yet.", [*map(text, drawn), *tail]
    else:
        body = written_out(await notebook.story(table.services.store, table.scenario, game, head))
        tail.append(row(button("Ask a question…", route.to("ask_form")), button("Pin a fact…", route.to("fact_form"))))
        tail += await _corrections(context, route) if game.hosted_by(context.actor) else []
    await context.reply_privately(body, *tail, heading=f"### {plain(table.scenario.title)}")


async def _corrections(context: Context, route: Route) -> list[Item]:
    memories, tools = context.table.services.store.memories, []
    if facts := {str(fact.id): fact.text for fact in await memories.facts(route.game) if fact.pinned}:
        tools.append(menu("Remove a pinned fact…", route.to("unpin"), options(facts)))
    if await memories.latest_chapter(route.game):
        tools.append(row(button("Edit the story so far…", route.to("summary_form"))))
    return tools


@clicked
async def pin(context: Context) -> None:
    await _decide(context, keep=True)


@clicked
async def unpin(context: Context) -> None:
    await _decide(context, keep=False)


async def _decide(context: Context, *, keep: bool) -> None:
    fact = await remembering.decide(context.table, context.actor, int(context.choice), keep=keep)
    verb = "📌 Pinned" if keep else "Removed" if fact.pinned else "Turned down"
    view = panel(text(f"{verb} by {plain(context.actor.person.name)}: {plain(fact.text)}"))
    await context.interaction.response.edit_message(view=view, allowed_mentions=NO_MENTIONS)


@clicked
async def summary_form(context: Context) -> None:
    if (chapter := await context.table.services.store.memories.latest_chapter(context.route.game)) is None:
        raise Refused("There is no summary yet.")
    limit = remembering.MAX_SUMMARY
    box = field("summary", "What the narrator is told", limit, value=markup.clip(chapter.so_far, limit))
    await context.open_form(form("The story so far", context.route.to("summary"), box))


@clicked
async def summary(context: Context) -> None:
    await remembering.edit_summary(context.table, context.actor, context.answers["summary"])
    await context.acknowledge("The narrator will go by that.")
