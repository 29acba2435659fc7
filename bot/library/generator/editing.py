"""Changing a draft's answers by hand. What the scenario could not hold is refused, and never cut to fit."""

import zlib
from collections.abc import Iterable, Mapping

from pydantic import ValidationError

from bot.game.errors import Refused
from bot.game.scenario import Scenario
from bot.library.generator import module, notes
from bot.library.generator.generate import scenario_from
from bot.library.generator.outline import NOTES, clock_named
from bot.library.generator.parts import Box, Sheet, note_pages, parts
from bot.library.parsing.field_errors import faults
from bot.narrator.form import Answers, as_command
from bot.narrator.quoting import one_line, quote
from bot.narrator.replies.naming import bare
from bot.narrator.replies.options import repeats


def contents(sheet: Sheet, answers: Answers) -> dict[str, str]:
    """What each box holds, by its label."""
    answers = {**answers, **note_pages(answers)}
    return {box.label: box.text(answers).strip() for box in sheet.boxes}


def checksum(sheet: Sheet, answers: Answers) -> str:
    """Tells whether a sheet has changed while somebody had it open."""
    return f"{zlib.crc32(repr(contents(sheet, answers)).encode()):x}"


def edited(answers: Answers, sheet: Sheet, typed: Mapping[str, str]) -> dict[str, str]:
    """`typed` is by label. A box that is left out, or left as it was, changes nothing."""
    before, pages = contents(sheet, answers), note_pages(answers)
    boxes = [box for box in sheet.boxes if typed.get(box.label, before[box.label]).strip() != before[box.label]]
    result = dict(answers)
    if changed_pages := {b.label: _in_place_of(pages[b.label], typed[b.label]) for b in boxes if b.label in pages}:
        result[NOTES] = notes.tidy("".join((pages | changed_pages).values()))
    else:
        for box in boxes:
            result |= _read(box, typed[box.label])
    result = {label: answer for label, answer in result.items() if answer}
    for box in boxes:
        _require_distinct(box, result, answers)
    if (threat := result.get("Threat")) and threat != answers.get("Threat") and not clock_named(threat):
        raise Refused(f"The game uses {quote(threat)} for something else. Choose another word for what grows.")
    if module.MODULE in result:
        if unknown := set(module.unknown_exits(result)) - set(module.unknown_exits(answers)) - set(answers.values()):
            raise Refused(
                f"{quote(min(unknown))} is not one of the places. Give an exit as a place's heading or number."
            )
        if (last := result.get(module.LAST_PLACE)) and not scenario_from(result, "teen").room(last):
            raise Refused(f"The story is won at {quote(last)}, which is not one of the places.")
    try:
        scenario_from(result, "teen")
    except ValidationError as error:
        fault = faults(error, Scenario, 1)[0]
        raise Refused(f"That would break the scenario: {fault.field} {fault.problem}") from None
    return result


def _in_place_of(page: str, typed: str) -> str:
    """Discord trims a box, and the space around a page is what parts it from its neighbours."""
    return page.replace(page.strip(), typed.strip(), 1) if page.strip() else f"\n\n{typed}\n\n"


def _read(box: Box, text: str) -> dict[str, str]:
    lines = [line for line in map(one_line, text.splitlines()) if line]
    if box.required and not lines:
        raise Refused(f"{quote(box.title)} cannot be empty.")
    if not box.is_list:
        lines = [notes.tidy(text) if box.is_passage else one_line(text)]
    if len(lines) > len(box.rows):
        raise Refused(f"{quote(box.title)} has {len(lines)} lines; the most is {len(box.rows)}.")
    found = {label: "" for row in box.rows for label in row}
    for number, (line, row) in enumerate(zip(lines, box.rows, strict=False), 1):
        where = quote(box.title) + f", line {number}" * box.is_list
        cells = [cell.strip() for cell in line.split("|", len(row) - 1)]
        if box.columns and not cells[0]:
            raise Refused(f"{where} has no name. Write it as: {' | '.join(box.columns)}")
        for at, (label, cell, most) in enumerate(zip(row, cells, box.limits, strict=False)):
            if len(cell) > most and box.columns:
                raise Refused(
                    f"{where}: {quote(box.columns[at])} is {len(cell):,} characters; the most is {most}. "
                    f"Write it as: {' | '.join(box.columns)}"
                )
            if len(cell) > most:
                raise Refused(f"{where} is {len(cell):,} characters; the most is {most:,}.")
            found[label] = cell
    return found


def _require_distinct(box: Box, answers: Answers, before: Answers) -> None:
    if not box.group:
        return
    boxes = (each for part in parts({}).values() for sheet in part.sheets for each in sheet.boxes)
    group = {row[0]: answers[row[0]] for b in boxes if b.group == box.group for row in b.rows if row[0] in answers}
    # A repeat that the model wrote is not held against the host.
    old = [row[0] for row in box.lines(before)]
    for label in (row[0] for row in box.rows if row[0] in group):
        if (text := group[label]) in old:
            old.remove(text)
        elif repeats(text, (other for each, other in group.items() if each != label)):
            raise Refused(f"{quote(box.title)}: {quote(text)} is in the scenario twice. Make them differ.")


def unused(boxes: Iterable[Box], answers: Answers, scenario: Scenario) -> set[str]:
    """The labels of boxes with words that are not in the game, because something that they rest on is empty."""
    held = "\n".join(_texts(scenario.model_dump())).casefold()
    return {
        box.label
        for box in boxes
        if any(
            not any(form.casefold() in held for form in (as_command(row[0]), bare(row[0])))
            for row in box.lines(answers)
        )
    }


def _texts(value: object) -> Iterable[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts(inner)
