"""Scenarios, stored once each by content, so that a running game keeps the one it began with."""

import asyncio
import hashlib
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import NamedTuple

from pydantic import TypeAdapter

from bot.game.scenario import Lore, Rating, Scenario
from bot.store.database import Database, Statement

# Lore is the only part of a scenario that can be large. Pydantic holds the GIL, so a thread would not help with it.
_PART_BYTES = 250_000
_LORE = TypeAdapter(tuple[Lore, ...])
SWEEP: Statement = (
    "DELETE FROM scenarios WHERE digest NOT IN (SELECT scenario FROM games UNION SELECT scenario FROM uploads)",
    (),
)


class Upload(NamedTuple):
    """What is known of a guild's scenario without reading it."""

    title: str
    description: str | None
    size: int
    digest: str
    rating: Rating


class _Row(NamedTuple):
    digest: str
    body: str
    size: int
    """In bytes, with the lore that is stored apart."""


def _whole(scenario: Scenario) -> _Row:
    data = scenario.model_dump_json().encode()
    return _Row(hashlib.sha256(data).hexdigest(), data.decode(), len(data))


def _parts(lore: tuple[Lore, ...]) -> Iterator[tuple[Lore, ...]]:
    start = size = 0
    for place, entry in enumerate(lore):
        if size >= _PART_BYTES:
            yield lore[start:place]
            start, size = place, 0
        size += 100 + len(entry.text) + sum(map(len, entry.keys + entry.also + entry.unless))
    yield lore[start:]


async def _split(scenario: Scenario) -> tuple[_Row, list[bytes]]:
    """Its row, which has the last part of its lore, and the JSON of the parts before that."""
    parts, digest = [], hashlib.sha256()
    each = _parts(scenario.lore)
    last = next(each)
    for following in each:
        parts.append(_LORE.dump_json(last))
        digest.update(parts[-1])
        last = following
        await asyncio.sleep(0)
    data = scenario.but(lore=last).model_dump_json().encode()
    digest.update(data)
    # In one list, a part has a comma in the place of its two brackets.
    return _Row(digest.hexdigest(), data.decode(), len(data) + sum(len(part) - 1 for part in parts)), parts


async def size_of(scenario: Scenario) -> int:
    row, _ = await _split(scenario)
    return row.size


class Scenarios:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._loaded: weakref.WeakValueDictionary[str, Scenario] = weakref.WeakValueDictionary()
        self._rows: dict[int, _Row] = {}
        """By the id of each scenario in memory that has been loaded or prepared."""
        self._unfinished: list[str] = []
        """The digests of those being loaded or prepared."""
        self._ratings: dict[str, Rating] = {}
        """Of uploads, by digest, so that a listing reads each one's body only once."""

    @contextmanager
    def _sparing(self, digest: str) -> Iterator[None]:
        self._unfinished.append(digest)
        try:
            yield
        finally:
            self._unfinished.remove(digest)

    def _remember(self, scenario: Scenario, row: _Row) -> None:
        self._rows[id(scenario)] = row
        weakref.finalize(scenario, self._rows.pop, id(scenario), None)

    async def prepare(self, scenario: Scenario) -> int:
        """Do the long part of `keep` a little at a time. Returns the scenario's size."""
        if (row := self._rows.get(id(scenario))) is None:
            row, parts = await _split(scenario)
            insert = "INSERT OR IGNORE INTO lore VALUES (?, ?, CAST(? AS TEXT))"
            with self._sparing(row.digest):
                for place, part in enumerate(parts):
                    await self._database.write((insert, (row.digest, place, part)))
                self._remember(scenario, row)
        return row.size

    def keep(self, scenario: Scenario) -> tuple[str, Statement]:
        digest, body, _ = self._rows.get(id(scenario)) or _whole(scenario)
        return digest, ("INSERT OR IGNORE INTO scenarios VALUES (?, ?)", (digest, body))

    async def load(self, digest: str) -> Scenario:
        if (scenario := self._loaded.get(digest)) is not None:
            return scenario
        with self._sparing(digest):
            [(body,)] = await self._database.read("SELECT body FROM scenarios WHERE digest = ?", digest)
            lore: list[Lore] = []
            size, select = len(body.encode()), "SELECT body FROM lore WHERE scenario = ? AND place = ?"
            for place in count():
                if not (rows := await self._database.read(select, digest, place)):
                    break
                lore += _LORE.validate_json(part := rows[0][0].encode())
                size += len(part) - 1
            scenario = Scenario.model_validate_json(body)
            scenario = self._loaded[digest] = scenario.but(lore=(*lore, *scenario.lore))
            self._remember(scenario, _Row(digest, body, size))
        return scenario

    async def sweep_lore(self) -> None:
        """Delete the lore of scenarios that are gone, but not of one in memory, with which a game may yet begin."""
        orphaned = "scenario NOT IN (SELECT digest FROM scenarios)"
        delete = f"DELETE FROM lore WHERE scenario = ? AND place = ? AND {orphaned}"
        for digest, place in await self._database.read(f"SELECT scenario, place FROM lore WHERE {orphaned}"):
            if digest not in {*self._unfinished, *(row.digest for row in self._rows.copy().values())}:
                await self._database.write((delete, (digest, place)))

    async def uploads(self, guild: int) -> dict[str, Upload]:
        rows = await self._database.read(
            "SELECT name, title, description, size, scenario FROM uploads WHERE guild = ? ORDER BY name", guild
        )
        select = "SELECT json_extract(body, '$.rating') FROM scenarios WHERE digest = ?"
        for digest in {digest for *_, digest in rows} - self._ratings.keys():
            for (rating,) in await self._database.read(select, digest):
                self._ratings[digest] = rating
        # One with no rating was removed meanwhile.
        return {
            name: Upload(title, description, size, digest, self._ratings[digest])
            for name, title, description, size, digest in rows
            if digest in self._ratings
        }

    async def upload(self, guild: int, name: str, scenario: Scenario) -> None:
        size = await self.prepare(scenario)
        digest, keep = self.keep(scenario)
        listed = (guild, name, digest, scenario.title, scenario.description, size)
        await self._database.write(keep, ("REPLACE INTO uploads VALUES (?, ?, ?, ?, ?, ?)", listed), SWEEP)
        await self.sweep_lore()

    async def remove(self, guild: int, name: str) -> None:
        await self._database.write(("DELETE FROM uploads WHERE guild = ? AND name = ?", (guild, name)), SWEEP)
        await self.sweep_lore()
