"""A scenario draft as private panels and forms. Each id holds the draft's number, then a part and a sheet."""

from collections.abc import Mapping, Sequence

from discord import ButtonStyle, ui

from bot.game.scenario import Scenario
from bot.game.scenario_draft import ScenarioDraft
from bot.library.generator import editing, module
from bot.library.generator.notes import Notes
from bot.library.generator.outline import NOTES, PREMISE
from bot.library.generator.parts import LONGEST_BOX, Box, Sheet, part_of, parts
from bot.narrator.quoting import clip
from bot.table.facades.generation import is_playable
from cogs.ui import markup
from cogs.ui.markup import plain
from cogs.ui.widgets import Item, Route, button, field, form, menu, options, panel, row, small, text

_NOTES_SHOWN = 1500
_LONGEST_BAR = 12


def route(verb: str, draft: ScenarioDraft, *more: object) -> Route:
    return Route(verb, detail="/".join(map(str, (draft.id, *more))))


def title_of(draft: ScenarioDraft) -> str:
    return clip(next(filter(None, map(draft.answers.get, ("Title", PREMISE, NOTES))), "A draft").lstrip("# "), 80)


def delete_button(draft: ScenarioDraft) -> Item:
    return button("Delete…", route("draft_delete", draft))


def listing(drafts: Sequence[ScenarioDraft], titles: Mapping[str, str], person: int, rating: str) -> ui.LayoutView:
    owners = {str(draft.id): "Yours" if draft.author == person else "Someone else's" for draft in drafts}
    menus = [menu("Open a draft…", Route("draft_open"), options(titles, notes=owners))] if drafts else []
    about = "Give a premise or paste your notes. The narrator writes an adventure, and you can change any part of it."
    hint = small("For notes in a .txt or .md file, use `/scenario create notes:`.")
    new = button("New world…", Route("draft_form", detail=rating), ButtonStyle.primary)
    return panel(text("### Your own world", about, hint), *menus, row(new))


def progress(draft: ScenarioDraft, doing: str, done: int, steps: int) -> ui.LayoutView:
    filled = done * min(steps, _LONGEST_BAR) // steps
    bar = "🟧" * filled + "⬛" * (min(steps, _LONGEST_BAR) - filled)
    status = text(f"**{plain(title_of(draft))}**", bar, small(f"{doing}… Games that are being played go first."))
    return panel(status, row(*_play_now(draft), button("Refresh", route("draft_open", draft)), delete_button(draft)))


def _play_now(draft: ScenarioDraft) -> list[Item]:
    is_ready = module.MODULE in draft.answers and is_playable(draft)
    return [button("Play it as it is", route("play_draft", draft), ButtonStyle.success)] if is_ready else []


def stopped(draft: ScenarioDraft, *files: Item) -> ui.LayoutView:
    news = text(
        f"**{plain(title_of(draft))}**", plain(draft.error or ""), small("Your draft is kept, as far as it has got.")
    )
    carry_on = button("Carry on", route("draft_carry_on", draft), ButtonStyle.primary)
    return panel(news, *files, row(carry_on, *_play_now(draft), delete_button(draft)))


def notice(draft: ScenarioDraft) -> ui.LayoutView:
    """The channel's notice of a draft, which gives nothing of it away."""
    news = "has stopped before it was finished" if draft.error else "is ready"
    return panel(text(f"<@{draft.author}>, your draft {news}."), row(button("Open it", route("draft_open", draft))))


def _part_menu(draft: ScenarioDraft, chosen: str | None = None) -> Item:
    titles = {key: part.title for key, part in parts(draft.answers).items()}
    return menu("Read or edit (spoilers)…", route("draft_part", draft), options(titles, chosen))


def overview(draft: ScenarioDraft, scenario: Scenario, file: Item) -> ui.LayoutView:
    """Only what the lobby and the first card will show, so that a host who means to play can stop here."""
    heroes = " · ".join(f"**{plain(hero.name)}**, {plain(hero.role)}" for hero in scenario.heroes)
    listed = module.report(draft.answers) if scenario.map else [each.text for each in scenario.choices]
    twists = sum(len(scene.twists) for scene in scenario.scenes)
    hidden = f"Scenes: {len(scenario.scenes)} · Twists: {twists} · Lore: {len(scenario.lore)}"
    buttons = [button("Play it", route("play_draft", draft), ButtonStyle.success)]
    buttons += [button("Add to this server", route("keep_draft", draft))] if draft.guild else []
    return panel(
        text(f"## {plain(scenario.title)}", markup.prose(scenario.description or "")),
        ui.Separator(),
        text(markup.prose(scenario.opening or "")),
        text(*[f"- {plain(line)}" for line in listed] or ["The narrator writes the choices."]),
        ui.Separator(),
        text(heroes, small(f"By <@{draft.author}> · Rated {scenario.rating} · {hidden} · The file has spoilers.")),
        *([text(f"⚠️ {plain(draft.error)}")] if draft.error else []),
        file,
        _part_menu(draft),
        row(*buttons, delete_button(draft)),
    )


def part_page(draft: ScenarioDraft, scenario: Scenario, key: str) -> ui.LayoutView:
    part = part_of(draft.answers, key)
    boxes = [box for sheet in part.sheets for box in sheet.boxes]
    unused = editing.unused(boxes, draft.answers, scenario)
    body = [_shown(box, draft, box.label in unused) for box in boxes] if key != "notes" else _notes(draft)
    edits = [
        button(f"Edit: {sheet.title}" if part.sheets[1:] else "Edit", route("draft_sheet", draft, key, at))
        for at, sheet in enumerate(part.sheets)
    ]
    edits += [button("Redo…", route("draft_redo_form", draft, key))] if part.form else []
    others = [button("Undo the last change", route("draft_undo", draft, key))] if draft.earlier else []
    return panel(
        text(f"### {part.title}", small(plain(scenario.title)), draft.error and f"⚠️ {plain(draft.error)}"),
        *body,
        *(row(*edits[start : start + 5]) for start in range(0, len(edits), 5)),
        ui.Separator(),
        _part_menu(draft, key),
        row(*others, button("Done", route("draft_open", draft), ButtonStyle.primary)),
    )


def _shown(box: Box, draft: ScenarioDraft, unused: bool) -> Item:
    lines = ["- " * box.is_list + plain(" · ".join(filter(None, cells))) for cells in box.lines(draft.answers)]
    warning = "Not all of this is in the game: it repeats something, or needs a goal or detail that is empty."
    return text(f"**{box.title}**", *(lines or ["-# Empty"]), small(warning if unused else None))


def _notes(draft: ScenarioDraft) -> list[Item]:
    notes = Notes(draft.answers.get(NOTES, ""))
    about = "The narrator is given each paragraph when the story mentions its names, and Redo reads them too."
    count = small(f"Length: {len(notes.text):,} characters · Lore entries: {len(notes.entries):,} · {about}")
    return [text(markup.clip(plain(notes.text), _NOTES_SHOWN)), text(count)]


def sheet_form(draft: ScenarioDraft, key: str, at: int, sheet: Sheet, typed: Mapping[str, str]) -> ui.Modal:
    """`typed` takes the place of what the boxes hold."""
    held = editing.contents(sheet, draft.answers) | dict(typed)
    fields = [
        field(
            box.label,
            f"{box.title}: {' | '.join(box.columns)}" if box.columns else box.title + ", one a line" * box.is_list,
            LONGEST_BOX if box.is_list else max(box.limits[0], markup.length(held[box.label])),
            value=held[box.label],
            hint=f"One a line, and up to {len(box.rows)}" if box.is_list else None,
            required=False,
        )
        for box in sheet.boxes
    ]
    return form(sheet.title, route("draft_edited", draft, key, at, editing.checksum(sheet, draft.answers)), *fields)
