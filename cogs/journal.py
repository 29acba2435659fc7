"""Seeing, asking about and correcting what the narrator remembers."""

from discord import ButtonStyle, app_commands
from discord.ext import commands

from bot.game import seating
from bot.game.errors import Refused
from bot.game.voting import MAX_ACTION
from bot.table import journal as notebook
from bot.table import remembering
from cogs import markup
from cogs.markup import plain
from cogs.router import clicked
from cogs.visit import Interaction, Visit, written_out
from cogs.widgets import NOBODY, Item, Route, button, field, form, menu, options, panel, row, text

_TABS = ("Story", "Party", "Map")
_MAP_BLOCK = 3500


class Journal(commands.Cog):
    @app_commands.command(description="The story so far, the party and a map")
    async def journal(self, interaction: Interaction) -> None:
        await journal(Visit(interaction))

    @app_commands.command(description="Ask a question about the story. It takes no turn")
    @app_commands.describe(question="Such as: Who has the key?")
    async def ask(self, interaction: Interaction, question: app_commands.Range[str, 1, MAX_ACTION]) -> None:
        await _ask(Visit(interaction), question)

    @app_commands.command(description="Pin a fact that the narrator must never forget")
    @app_commands.describe(fact="Such as: We owe the ferryman a song")
    async def remember(self, interaction: Interaction, fact: app_commands.Range[str, 1, MAX_ACTION]) -> None:
        await _remember(Visit(interaction), fact)


@clicked
async def ask_form(visit: Visit) -> None:
    question = field("question", "What do you want to know?", MAX_ACTION, hint="Who has the key?")
    await visit.ask(form("Ask about the story", visit.route.to("asked"), question))


@clicked
async def asked(visit: Visit) -> None:
    await _ask(visit, visit.answers["question"])


async def _ask(visit: Visit, question: str) -> None:
    table = visit.table
    seating.seat_for(table.game, visit.actor.person)
    await visit.think()
    answer = await remembering.ask(table, question)
    await visit.whisper(markup.prose(answer), heading=f"**{plain(question)}**")


@clicked
async def fact_form(visit: Visit) -> None:
    fact = field("fact", "What must the narrator never forget?", MAX_ACTION, hint="We owe the ferryman a song")
    await visit.ask(form("Pin a fact", visit.route.to("fact_given"), fact))


@clicked
async def fact_given(visit: Visit) -> None:
    await _remember(visit, visit.answers["fact"])


async def _remember(visit: Visit, fact: str) -> None:
    kept = await remembering.remember(visit.table, visit.actor, fact)
    route, who = Route("", visit.table.game.id), plain(visit.actor.person.name)
    items: list[Item] = [text(f"📌 {who} {'pinned' if kept.pinned else 'asks the host to pin'}: {plain(kept.text)}")]
    if not kept.pinned:
        approve = button("Pin it", route.to("pin", kept.id), ButtonStyle.success)
        items.append(row(approve, button("No", route.to("unpin", kept.id))))
    await visit.interaction.response.send_message(view=panel(*items), allowed_mentions=NOBODY)


@clicked
async def journal(visit: Visit) -> None:
    table, tab = visit.table, visit.route.detail or _TABS[0]
    game, head, route = table.game, table.turn, Route("", table.game.id)
    styles = {name: ButtonStyle.primary if name == tab else ButtonStyle.secondary for name in _TABS}
    tail = [row(*(button(name, route.to("journal", name), style) for name, style in styles.items()))]
    if tab == "Party":
        body = written_out(notebook.party(table.scenario, game, head.state))
    elif tab == "Map":
        drawn = markup.code_blocks([line.replace("`", "'") for line in notebook.places(head.state)], _MAP_BLOCK)
        body, tail = "" if drawn else "The story has named no places yet.", [*map(text, drawn), *tail]
    else:
        body = written_out(await notebook.story(table.house.store, table.scenario, game, head))
        tail.append(row(button("Ask a question…", route.to("ask_form")), button("Pin a fact…", route.to("fact_form"))))
        tail += await _corrections(visit, route) if game.hosted_by(visit.actor) else []
    await visit.whisper(body, *tail, heading=f"### {plain(table.scenario.title)}")


async def _corrections(visit: Visit, route: Route) -> list[Item]:
    memories, tools = visit.table.house.store.memories, []
    if facts := {str(fact.id): fact.text for fact in await memories.facts(route.game) if fact.pinned}:
        tools.append(menu("Remove a pinned fact…", route.to("unpin"), options(facts)))
    if await memories.latest_chapter(route.game):
        tools.append(row(button("Edit the story so far…", route.to("summary_form"))))
    return tools


@clicked
async def pin(visit: Visit) -> None:
    await _decide(visit, keep=True)


@clicked
async def unpin(visit: Visit) -> None:
    await _decide(visit, keep=False)


async def _decide(visit: Visit, *, keep: bool) -> None:
    fact = await remembering.decide(visit.table, visit.actor, int(visit.choice), keep=keep)
    verb = "📌 Pinned" if keep else "Removed" if fact.pinned else "Turned down"
    view = panel(text(f"{verb} by {plain(visit.actor.person.name)}: {plain(fact.text)}"))
    await visit.interaction.response.edit_message(view=view, allowed_mentions=NOBODY)


@clicked
async def summary_form(visit: Visit) -> None:
    if (chapter := await visit.table.house.store.memories.latest_chapter(visit.route.game)) is None:
        raise Refused("There is no summary yet.")
    limit = remembering.MAX_SUMMARY
    box = field("summary", "What the narrator is told", limit, value=markup.clip(chapter.so_far, limit))
    await visit.ask(form("The story so far", visit.route.to("summary"), box))


@clicked
async def summary(visit: Visit) -> None:
    await remembering.edit_summary(visit.table, visit.actor, visit.answers["summary"])
    await visit.done("The narrator will go by that.")
