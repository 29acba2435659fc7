"""The scenarios on this machine: the bundled ones and those in the host's folder."""

import logging
import re
import unicodedata
from collections.abc import Mapping
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from bot.game.errors import Refused
from bot.game.scenario import Scenario
from bot.library.parsing.jsonc import read_file
from bot.library.parsing.scenario_file import read_scenario
from bot.narrator.quoting import nearest, quote
from bot.narrator.text import terms, without_emoji
from bot.store.scenarios import Upload

log = logging.getLogger(__name__)

Listing = Scenario | Upload
"""Has a title and a description."""
_WINDOWS_DEVICES = {"con", "prn", "aux", "nul", "com", "lpt"}


class _Reading(NamedTuple):
    stamp: tuple[int, ...]
    result: Scenario | str


class Catalog:
    """Each call looks at the folders again, and reads only the files that changed."""

    def __init__(self, folder: Path) -> None:
        self._folders = (Path(str(resources.files("scenarios"))), folder)
        self._readings: dict[Path, _Reading] = {}

    def scenarios(self) -> dict[str, Scenario]:
        """The scenarios by file stem. A host's file takes the place of a bundled one of the same stem."""
        return {path.stem: result for path, (_, result) in self._look().items() if isinstance(result, Scenario)}

    def broken(self) -> dict[str, str]:
        """Why each file that is not on offer was refused, by file name."""
        return {path.name: result for path, (_, result) in self._look().items() if isinstance(result, str)}

    def _look(self) -> dict[Path, _Reading]:
        paths = (path for folder in self._folders for path in _files(folder))
        self._readings = {path: self._read(path) for path in paths}
        return self._readings

    def _read(self, path: Path) -> _Reading:
        stamp = _stamp(path)
        if (known := self._readings.get(path)) and known.stamp == stamp:
            return known
        try:
            return _Reading(stamp, read_scenario(read_file(path)))
        except Refused as refusal:
            log.warning("Skipping the scenario %s. %s", path, str(refusal))
            return _Reading(stamp, str(refusal))


def _files(folder: Path) -> list[Path]:
    try:
        # Editors and macOS leave hidden companions beside the real files.
        named = (path for path in folder.iterdir() if path.suffix.lower() == ".json" and path.name[0] != ".")
        return sorted(path for path in named if path.is_file())
    except OSError:
        return []


def _stamp(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def find(name: str, among: Mapping[str, Scenario]) -> Scenario:
    return among[find_stem(name, among)]


def find_stem(name: str, among: Mapping[str, Listing]) -> str:
    """The scenario with this stem or title, ignoring case, accents and punctuation, or the only one to begin so."""
    if name in among:
        return name
    wanted = _plain(name)
    # A beginning does not stop half-way through a number: "Part 1" is not "Part 10".
    beginning = re.compile(re.escape(wanted) + r"(?![.,:/]?\d)" * wanted[-1:].isdigit())
    names = {
        stem: (_plain(stem), _plain(scenario.title), _plain(without_emoji(scenario.title)))
        for stem, scenario in among.items()
    }
    matches = (
        [stem for stem, (plain, _, _) in names.items() if plain == wanted]
        or [stem for stem, (_, title, _) in names.items() if title == wanted]
        or [stem for stem, (_, _, bare) in names.items() if wanted and bare == wanted]
        or [stem for stem, forms in names.items() if wanted and any(map(beginning.match, forms))]
    )
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise Refused(f"{quote(name)} could mean several scenarios: {_some(matches)}.")
    near = nearest(name, [*(scenario.title for scenario in among.values()), *among])
    hint = f"Did you mean {quote(near)}?" if near else f"There are: {_some(list(among)) or 'none'}."
    raise Refused(f"There is no scenario called {quote(name)}. {hint}")


def slug(title: str) -> str:
    """A file stem that is safe on every system and keeps the title's own script."""
    letters = unicodedata.normalize("NFKC", title).lower().replace("'", "").replace("’", "")
    kept = "".join(char if unicodedata.category(char)[0] in "LMN" else " " for char in letters)
    stem = "-".join(kept.split())[:50].rstrip("-")
    if not any(char.isalnum() for char in stem):
        return "scenario"
    return f"{stem}-scenario" if stem.rstrip("0123456789") in _WINDOWS_DEVICES else stem


def _plain(name: str) -> str:
    return " ".join(terms(name))


def _some(stems: list[str]) -> str:
    return ", ".join(stems[:12]) + ", …" * (len(stems) > 12)
