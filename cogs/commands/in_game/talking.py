"""Talking to someone in the scene."""

import asyncio
from contextlib import suppress

from bot.game.errors import accepts
from bot.game.person import MAX_ACTION
from bot.view.views import VoteView
from cogs.channel.updater import EDIT_SECONDS
from cogs.context import Context
from cogs.failures import FAILURES
from cogs.router import on_click
from cogs.ui import markup
from cogs.ui.markup import plain
from cogs.ui.widgets import NO_MENTIONS, Route, button, choice, field, form, panel, row, small, text

# Longer than any character's name can be.
EVERYONE = "everyone who is in this scene, and the party"
_NO_MORE = "You have had your exchanges for now. The next scene brings more."


@on_click("say_form", cost="click")
@on_click("talk_form", cost="click")
async def talk_form(context: Context) -> None:
    context.moves.check_write_in()
    view, may_talk = context.views.latest_turn(), accepts(context.free_moves.check_talk)
    present = {name: name for name in view.people} if isinstance(view, VoteView) and may_talk else {}
    present[EVERYONE] = "Everyone: the next scene will hear it"
    if (people := await context.narrow("To whom?", present, context.choice, context.route)) is None:
        return
    chosen = context.route.detail if context.route.detail in people else next(iter(people), None)
    fields = [choice("person", "To whom?", people, chosen)]
    other = "" if context.choice in people else context.route.detail
    if may_talk:
        fields.append(
            field("other", "Or to someone else in the scene", 32, value=other, hint="The guard", required=False)
        )
    fields.append(field("words", "What do you say?", MAX_ACTION, hint="What do you know of the king?"))
    # It names no turn, so that a vote closing meanwhile loses no words to someone who is still here.
    await context.open_form(form("Talk", Route("talked", context.route.game), *fields))


@on_click("talked", cost="reply")
async def talked(context: Context) -> None:
    answers = context.answers
    name = answers.get("other", "").strip() or answers.get("person", "")
    await (say(context, answers["words"]) if name == EVERYONE else talk(context, name, answers["words"]))


@on_click("said", cost="click")
async def said(context: Context) -> None:
    """A form that was open across an upgrade."""
    await say(context, context.answers["words"])


async def say(context: Context, words: str) -> None:
    await context.moves.say(words)
    await context.acknowledge("The next scene will hear it.")


async def talk(context: Context, name: str, words: str) -> None:
    """The speaker sees the answer arrive. The table finds it on the card once it is whole."""
    free_moves, views, so_far, grown = context.free_moves, context.views, [""], asyncio.Event()
    reply = Route("talk_form", context.table.game.id)
    await context.defer()

    def on_words(answer: str) -> None:
        if answer != so_far[0]:
            so_far[0] = answer
            grown.set()

    async def stream() -> None:
        while await grown.wait():
            grown.clear()
            with suppress(*FAILURES):
                view = panel(text(f"**{plain(name)}:** “{markup.prose(so_far[0])} ▌"))
                await context.interaction.edit_original_response(view=view, allowed_mentions=NO_MENTIONS)
            await asyncio.sleep(EDIT_SECONDS)

    streaming = asyncio.create_task(stream())
    try:
        aside = await free_moves.talk(name, words, on_words)
    finally:
        streaming.cancel()
    listener = aside.listener or name
    answer = text(
        f"**{plain(listener)}:** {markup.prose(aside.quoted)}",
        small(plain(aside.caption)),
        *(f"🔎 {plain(clue)}" for clue in aside.clues),
    )
    left = views.sheet(context.actor).exchanges_left
    more = row(button(f"Reply… ({left} left)", reply.to("talk_form", listener))) if left else text(small(_NO_MORE))
    async with context.confirming():
        await context.show(panel(answer, more))
