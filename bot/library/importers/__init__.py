"""Cards, lorebooks and stories from other programs, as scenarios that play at once."""

from dataclasses import dataclass
from functools import partial

from bot.game.errors import Refused
from bot.game.scenario import Lore, Scenario
from bot.library.importers.aidungeon import import_aidungeon
from bot.library.importers.builder import ScenarioBuilder, fields
from bot.library.importers.card import import_card
from bot.library.importers.containers import read_unpacked
from bot.library.importers.kobold import import_kobold
from bot.library.importers.lorebook import import_lorebook
from bot.library.importers.modules import files
from bot.library.importers.modules.watabou import import_watabou
from bot.library.importers.novelai import import_novelai
from bot.library.parsing.formats import PDF, Format, recognise
from bot.library.parsing.jsonc import Document, check_size, read_document
from bot.library.parsing.offloading import LARGE_BYTES, offload, rough_size
from bot.library.parsing.scenario_file import check, dump, read_scenario
from bot.library.parsing.yaml_file import is_yaml, read_yaml

ONLY_LORE = "Only the file's lore was added, not its prompt or opening."
_IMPORTERS = {
    Format.CARD: import_card,
    Format.LOREBOOK: import_lorebook,
    Format.STORY_CARDS: import_lorebook,
    Format.KOBOLD: import_kobold,
    Format.NOVELAI: import_novelai,
    Format.AI_DUNGEON: import_aidungeon,
    Format.WATABOU: import_watabou,
}


@dataclass(frozen=True)
class Imported:
    scenario: Scenario
    left_out: tuple[str, ...]
    """What was dropped, moved or shortened. Each sentence fits a Discord message, but there can be many."""
    lore_only: bool
    """The file held no story of its own, so the opening is a generic one."""


def module_in(data: bytes, name: str) -> files.ModuleText | None:
    """The text of an adventure that was written for a human game master, or None for any other file."""
    check_size(len(data))
    if not files.is_module(data, name):
        return None
    return offload(LARGE_BYTES if data.startswith(PDF) else len(data), partial(files.read, data))


def import_file(data: bytes, name: str) -> Imported:
    """A scenario from any file, whose content decides the format. Its name only stands in for a missing title."""
    return read_unpacked(data, partial(_import, name=name))


def _import(data: bytes, name: str) -> Imported:
    document = read_yaml(data) if is_yaml(data) else read_document(data)
    kind = recognise(document.value)
    if kind is Format.SCENARIO:
        return Imported(check(document), (), lore_only=False)
    if kind is Format.SAVE:
        note = "Only the scenario was taken from this save. To continue its story, use /adventure resume."
        return Imported(check(Document(fields(document.value).get("scenario"), "")), (note,), lore_only=False)
    if kind is None:
        raise Refused(f"This file is not one of these: {', '.join(Format)}.")
    builder = ScenarioBuilder(name)
    scenario = _saveable(_IMPORTERS[kind](document.value, builder))
    return Imported(scenario, builder.left_out(), builder.lore_only)


def attach_lore(scenario: Scenario, imported: Imported) -> Scenario:
    """The scenario with the imported lore entries that it does not have yet."""
    if not imported.scenario.lore:
        raise Refused("The imported file has no lore to add.")
    size = rough_size(scenario) + rough_size(imported.scenario)
    return offload(size, partial(_with_lore, scenario, imported.scenario.lore))


def _with_lore(scenario: Scenario, lore: tuple[Lore, ...]) -> Scenario:
    known = set(scenario.lore)
    new = (entry for entry in dict.fromkeys(lore) if entry not in known)
    return _saveable(scenario.but(lore=(*scenario.lore, *new)))


def _saveable(scenario: Scenario) -> Scenario:
    """The scenario written out and read back, which holds it to every limit that its file will meet later."""
    try:
        return read_scenario(dump(scenario).encode())
    except Refused as refusal:
        raise Refused(f"The result would not be a usable scenario. {refusal}") from refusal
