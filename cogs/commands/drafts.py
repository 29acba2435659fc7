"""`/scenario create` and its buttons: starting a draft, reading and changing its parts, then playing or keeping it."""

import asyncio
from functools import partial
from typing import cast

from discord import ButtonStyle

from bot.game.access import ratings
from bot.game.errors import Refused
from bot.game.game import Game
from bot.game.scenario import Rating
from bot.game.scenario_draft import ScenarioDraft
from bot.game.settings import Settings, for_another_game, for_new_game
from bot.library.generator.generate import MAX_PREMISE, starting_from
from bot.library.generator.parts import LONGEST_BOX, Sheet, part_of
from bot.library.importers.modules.assembly import NO_PLACES
from bot.table.facades.generation import doing, is_playable, is_whole, scenario_of
from cogs.commands.attachments import answer_with, scenario_file, tell_of_spoilers
from cogs.commands.generation import deliver, editor, progress_of, show_stopped, write_scenario
from cogs.commands.starting import open_lobby
from cogs.context import Context, handed_back
from cogs.router import on_click
from cogs.ui import draft_panels
from cogs.ui.draft_panels import route
from cogs.ui.markup import plain
from cogs.ui.widgets import button, field, form, panel, row, text

_NOTE_BOXES = ("Your notes", "More notes", "Still more notes", "The last of your notes")
_LONGEST_WISH = 300


def managed_guild(context: Context) -> int:
    """Discord cannot restrict one subcommand and leave the others open, so this is the only check."""
    if (guild := context.interaction.guild_id) is None:
        raise Refused("Uploads belong to a server, so do this in one.")
    if not context.interaction.permissions.manage_guild:
        raise Refused("Changing this server's scenarios takes the Manage Server permission.")
    return guild


def settings_for(context: Context, rating: str | None) -> Settings:
    table = context.bot.tables.at(context.interaction.channel_id)
    settings = for_another_game(table.game.settings if table else Settings(), cast(Rating | None, rating))
    ratings.require_fit(settings, None, age_restricted=context.age_restricted)
    return settings


async def create(context: Context, premise: str, notes: str, settings: Settings) -> None:
    await write_scenario(context, starting_from(premise, notes), settings, partial(_show, context))


async def add_module(context: Context, guild: int, answers: dict[str, str], *, replace: bool) -> None:
    """It is added as soon as it has been read, and its draft stays for the host to mend."""

    async def add(draft: ScenarioDraft) -> None:
        try:
            await context.bot.library.add(guild, await asyncio.to_thread(scenario_of, draft), replace=replace)
        except Refused as refusal:
            draft = draft.but(error=str(refusal))
        await _show(context, draft)

    await write_scenario(context, answers, settings_for(context, None), add)


async def offer(context: Context, rating: str | None) -> None:
    drafts = await context.bot.generation.drafts(editor(context))
    titles = {str(draft.id): _title(context, draft) for draft in drafts}
    await context.show(draft_panels.listing(drafts, titles, context.actor.person.id, rating or ""))


def _is_hidden(context: Context, draft: ScenarioDraft) -> bool:
    return ratings.is_mature(draft.settings) and not context.age_restricted


def _title(context: Context, draft: ScenarioDraft) -> str:
    return "A mature draft" if _is_hidden(context, draft) else draft_panels.title_of(draft)


def _detail(context: Context, place: int) -> str:
    return [*context.route.detail.split("/"), "", "", ""][place]


async def _draft(context: Context) -> ScenarioDraft:
    draft = await context.bot.generation.open(editor(context), _detail(context, 0))
    ratings.require_fit(draft.settings, None, age_restricted=context.age_restricted)
    await _cleared_for_plot(context, draft)
    return draft


async def _cleared_for_plot(context: Context, draft: ScenarioDraft) -> list[Game]:
    """Its author knows the plot already, but a manager may be playing it."""
    if draft.author == context.actor.person.id or not is_whole(draft):
        return []
    return await context.stored_games.cleared_for_plot(await asyncio.to_thread(scenario_of, draft))


async def _show(context: Context, draft: ScenarioDraft, part: str = "") -> None:
    if context.bot.generation.is_running(draft):
        await answer_with(context, draft_panels.progress(draft, *doing(draft)))
    elif context.bot.generation.is_stopped(draft):
        await show_stopped(context, draft)
    elif not is_playable(draft):
        await answer_with(context, panel(text(NO_PLACES), row(draft_panels.delete_button(draft))))
    elif part:
        page = await asyncio.to_thread(lambda: draft_panels.part_page(draft, scenario_of(draft), part))
        await answer_with(context, page)
    else:
        file = await scenario_file(scenario := await asyncio.to_thread(scenario_of, draft))
        await tell_of_spoilers(context, await _cleared_for_plot(context, draft))
        await answer_with(context, draft_panels.overview(draft, scenario, file.item), file)


@on_click("drafts", cost="click")
async def list_drafts(context: Context) -> None:
    await offer(context, context.route.detail)


@on_click("draft_form", cost="click")
async def draft_form(context: Context) -> None:
    # Whatever would stop it is found out before anyone types.
    context.bot.checks.require(context.interaction, "start")
    settings_for(context, context.route.detail)
    await context.bot.generation.require_room(editor(context))
    premise = field("premise", "What is it about?", MAX_PREMISE, hint="One line. Optional with notes", required=False)
    hints = "People, places, history, heroes, secrets: whatever you have", "Only if the box above is full"
    boxes = [
        field(f"notes{n}", title, LONGEST_BOX, hint=hints[n > 0], required=False) for n, title in enumerate(_NOTE_BOXES)
    ]
    await context.open_form(form("Your own world", context.route._replace(verb="draft_given"), premise, *boxes))


@on_click("draft_given", cost="world")
async def draft_given(context: Context) -> None:
    typed = context.answers
    notes = "\n\n".join(typed.get(f"notes{n}", "") for n in range(len(_NOTE_BOXES)))
    await create(context, typed.get("premise", ""), notes, settings_for(context, context.route.detail))


@on_click("draft_open", cost="click")
async def draft_open(context: Context) -> None:
    await context.defer_in_place()
    draft = await context.bot.generation.open(editor(context), context.choice)
    if _is_hidden(context, draft):
        why = text("This draft is rated mature, so it opens only in an age-restricted channel.")
        await answer_with(context, panel(why, row(draft_panels.delete_button(draft))))
    else:
        await _show(context, draft)


@on_click("draft_part", cost="click")
async def draft_part(context: Context) -> None:
    await context.defer_in_place()
    await _show(context, await _draft(context), context.choice)


def _sheet(context: Context, draft: ScenarioDraft) -> tuple[str, int, Sheet]:
    key, at = _detail(context, 1), int(_detail(context, 2))
    if at >= len(sheets := part_of(draft.answers, key).sheets):
        raise Refused("That part has changed since you opened it.")
    return key, at, sheets[at]


@on_click("draft_sheet", cost="click")
async def draft_sheet(context: Context) -> None:
    key, at, sheet = _sheet(context, draft := await _draft(context))
    mending = _detail(context, 3) == "mend" and draft.author == context.actor.person.id
    typed = draft.refused if mending else {}
    await context.open_form(draft_panels.sheet_form(draft, key, at, sheet, typed))


@on_click("draft_edited", cost="click")
async def draft_edited(context: Context) -> None:
    await context.defer_in_place()
    key, at, sheet = _sheet(context, draft := await _draft(context))
    try:
        draft = await context.bot.generation.edit(
            editor(context), str(draft.id), sheet, _detail(context, 3), context.answers
        )
    except Refused as refusal:
        mend = button("Mend it", route("draft_sheet", draft, key, at, "mend"), ButtonStyle.primary)
        words = f"{plain(str(refusal))} Nothing was changed." + handed_back("\n\n".join(context.answers.values()))
        kept = (await _draft(context)).refused == context.answers
        await context.reply_privately(words, *([row(mend)] if kept else []))
        return
    await _show(context, draft, key)


@on_click("draft_undo", cost="click")
async def draft_undo(context: Context) -> None:
    await context.defer_in_place()
    draft = await context.bot.generation.undo(editor(context), str((await _draft(context)).id))
    await _show(context, draft, _detail(context, 1))


@on_click("draft_redo_form", cost="click")
async def draft_redo_form(context: Context) -> None:
    context.bot.checks.require(context.interaction, "start")
    part = part_of((await _draft(context)).answers, _detail(context, 1))
    wish = field("wish", "What should it be like?", _LONGEST_WISH, hint="Leave it empty for a surprise", required=False)
    await context.open_form(form(f"Redo: {part.title}", context.route._replace(verb="draft_redo"), wish))


@on_click("draft_redo", cost="reply")
async def draft_redo(context: Context) -> None:
    context.bot.checks.require(context.interaction, "start")
    await context.defer_in_place()
    draft, key, wish = await _draft(context), _detail(context, 1), context.answers.get("wish", "")
    draft = await context.bot.generation.redo(editor(context), str(draft.id), key, wish, progress_of(context, draft))
    if draft.error and wish:
        draft = draft.but(error=f"{draft.error} You asked for: {wish}")
    await deliver(context, draft, partial(_show, context, part=key))


@on_click("draft_carry_on", cost="reply")
async def draft_carry_on(context: Context) -> None:
    context.bot.checks.require(context.interaction, "start")
    await context.defer_in_place()
    if context.bot.generation.is_stopped(draft := await _draft(context)):
        draft = await context.bot.generation.write(draft, progress_of(context, draft))
    await deliver(context, draft, partial(_show, context))


@on_click("draft_delete", cost="click")
async def draft_delete(context: Context) -> None:
    await context.defer_in_place()
    draft = await context.bot.generation.open(editor(context), _detail(context, 0))
    if _detail(context, 1) == "sure":
        await context.bot.generation.delete(editor(context), str(draft.id))
        await answer_with(context, panel(text("The draft is deleted.")))
        return
    warning = f"Delete **{plain(_title(context, draft))}**? Its games, and any copy added to the server, stay."
    sure = button("Delete it", route("draft_delete", draft, "sure"), ButtonStyle.danger)
    await answer_with(context, panel(text(warning), row(sure, button("Keep it", route("draft_open", draft)))))


@on_click("play_draft", cost="game")
async def play_draft(context: Context) -> None:
    # A new answer, so that the preview keeps its file and its other buttons.
    await context.defer()
    scenario = await asyncio.to_thread(scenario_of, await _draft(context))
    await open_lobby(context, scenario, for_new_game(scenario))


@on_click("keep_draft", cost="click")
async def keep_draft(context: Context) -> None:
    await context.defer()
    guild, library, draft = managed_guild(context), context.bot.library, await _draft(context)
    scenario, replace = await asyncio.to_thread(scenario_of, draft), _detail(context, 1) == "replace"
    titles = {each.title.casefold() for each in (await library.listings(guild)).values()}
    if scenario.title.casefold() in titles and not replace:
        sure = button("Replace it", route("keep_draft", draft, "replace"), ButtonStyle.danger)
        clash = (
            f"There is already a scenario called **{plain(scenario.title)}**. Replace it, or change this one's title."
        )
        await context.reply_privately(clash, row(sure))
        return
    await library.add(guild, scenario, replace=replace)
    await context.reply_privately(f"**{plain(scenario.title)}** is ready for `/adventure start`.")
