"""What a guild can play: the scenarios on this machine, and its own uploads."""

import asyncio
from itertools import chain, count

from bot.game.access.ratings import MATURE_ELSEWHERE
from bot.game.errors import Refused
from bot.game.scenario import Scenario
from bot.library.catalog import Catalog, Listing, find_stem, slug
from bot.library.importers import Imported, attach_lore
from bot.narrator.quoting import quote
from bot.store.scenarios import Scenarios, Upload, size_of

MAX_UPLOADS = 50
MAX_UPLOADED_BYTES = 100_000_000


def _not_mature(listings: dict[str, Listing]) -> dict[str, Listing]:
    return {name: each for name, each in listings.items() if each.rating != "mature"}


class GuildLibrary:
    def __init__(self, catalog: Catalog, stored: Scenarios) -> None:
        self._catalog = catalog
        self._stored = stored
        self._changing = asyncio.Lock()

    async def uploads(self, guild: int | None) -> dict[str, Upload]:
        return await self._stored.uploads(guild) if guild else {}

    async def listings(self, guild: int | None, *, age_restricted: bool = True) -> dict[str, Listing]:
        """Cheap enough for every keystroke. An upload takes the place of the owner's scenario of the same name."""
        listings: dict[str, Listing] = {**await asyncio.to_thread(self._catalog.scenarios), **await self.uploads(guild)}
        return listings if age_restricted else _not_mature(listings)

    async def open(self, guild: int | None, name: str, *, age_restricted: bool = True) -> Scenario:
        listings = await self.listings(guild)
        shown = listings if age_restricted else _not_mature(listings)
        hidden = listings.keys() - shown.keys()
        if name not in shown and any(name == stem or slug(name) == slug(listings[stem].title) for stem in hidden):
            raise Refused(MATURE_ELSEWHERE)
        scenario = await self._read(shown[find_stem(name, shown)])
        await self._stored.prepare(scenario)
        return scenario

    async def _read(self, listing: Listing) -> Scenario:
        return await self._stored.load(listing.digest) if isinstance(listing, Upload) else listing

    async def add(self, guild: int, scenario: Scenario, *, replace: bool = False) -> str:
        """Returns its name. Titles that differ can share a slug, and must not replace each other."""
        async with self._changing:
            listings = await self.listings(guild)
            title, stem = scenario.title.casefold(), slug(scenario.title)
            namesakes = (name for name, listed in listings.items() if listed.title.casefold() == title)
            free = (name for name in chain([stem], (f"{stem}-{n}" for n in count(2))) if name not in listings)
            if (name := next(chain(namesakes, free))) in listings and not replace:
                raise Refused(
                    f"There is already a scenario called {quote(listings[name].title)}. "
                    "To put this one in its place, use /scenario add with replace."
                )
            await self._keep(guild, name, scenario)
            return name

    async def add_lore(self, guild: int, name: str, imported: Imported) -> tuple[Scenario, int]:
        """The scenario, and how many entries it gained. One of the owner's is copied to the guild first."""
        async with self._changing:
            listings = await self.listings(guild)
            before = await self._read(listings[name := find_stem(name, listings)])
            after = await asyncio.to_thread(attach_lore, before, imported)
            if not (gained := len(after.lore) - len(before.lore)):
                raise Refused(f"{quote(before.title)} has all of that lore already.")
            await self._keep(guild, name, after)
            return after, gained

    async def _keep(self, guild: int, name: str, scenario: Scenario) -> None:
        others = [upload.size for other, upload in (await self.uploads(guild)).items() if other != name]
        if len(others) >= MAX_UPLOADS or sum(others) + await size_of(scenario) > MAX_UPLOADED_BYTES:
            raise Refused(
                f"A server can keep {MAX_UPLOADS} scenarios of its own, {MAX_UPLOADED_BYTES / 1e6:g} MB in all. "
                "Make room with /scenario remove."
            )
        await self._stored.upload(guild, name, scenario)

    async def remove(self, guild: int, name: str) -> Upload:
        """Takes a whole name or title, since a guess could delete the wrong one."""
        async with self._changing:
            listings = await self.listings(guild)
            upload = listings[stem := find_stem(name, listings)]
            if not isinstance(upload, Upload):
                raise Refused(f"{quote(upload.title)} comes with the bot. Only this server's uploads can be removed.")
            if name != stem and slug(name) != slug(upload.title):
                raise Refused(f"Did you mean {quote(upload.title)}? Give its whole name to remove it.")
            await self._stored.remove(guild, stem)
            return upload
