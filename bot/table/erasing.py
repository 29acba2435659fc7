"""Forgetting a person, and the guilds that the bot has left."""

import logging
from collections.abc import Callable

from bot.game import forgetting, hosting
from bot.game.game import Game
from bot.game.turn import Person
from bot.store.store import Store
from bot.table.table import Table
from bot.table.tavern import Tavern

log = logging.getLogger(__name__)

GRACE_DAYS = 30
Abandon = Callable[[Table], None]
"""Has the front end stop showing a table that is over, and clear it away."""


async def forget(tavern: Tavern, person: Person, guild: int | None, abandon: Abandon) -> None:
    store = tavern.house.store
    for game_id in await store.erasure.games_of(person.id, guild):
        async with tavern.holding(game_id) as table:
            if (found := await store.games.load(game_id)) is None:
                continue
            game, _ = found
            # A game in direct messages is nobody else's story.
            if game.guild is None and game.host.id == person.id:
                if table:
                    await _shelve(table, abandon)
                await store.games.delete(game_id)
            elif table:
                await _forget_at(table, person)
            else:
                await _rewrite(store, game, person)
    await store.erasure.leave_no_trace()


async def _forget_at(table: Table, person: Person) -> None:
    async with table.lock:
        if (game := await _rewrite(table.house.store, table.game, person)) is None:
            return
        table.game = game
        await table.wake()
        table.storyteller.briefing.forget()
        table.storyteller.drop_drafts()
    if not game.over:
        # The vote may have been waiting for them alone.
        await table.change(lambda game: game)


async def _rewrite(store: Store, game: Game, person: Person) -> Game | None:
    """None if the person had no part in it."""
    turns = tuple(await store.erasure.turns_of(game.id, person.id))
    after = forgetting.forget(game, person.id, {person.name, *forgetting.names((game, turns), person.id)})
    if not (await store.erasure.delete_facts(game.id, person.id) or turns or after != game):
        return None
    await store.erasure.rewrite(after, forgetting.without(turns, person.id))
    return after


async def follow_guilds(tavern: Tavern, is_in: Callable[[int], bool], abandon: Abandon) -> None:
    """Shelve the games of guilds that the bot is no longer in, and delete their data once the grace has run out."""
    store = tavern.house.store
    for guild, left_at in (await store.guilds.known()).items():
        now = tavern.house.now()
        if is_in(guild):
            if left_at is not None:
                await store.guilds.mark_back(guild)
            continue
        for table in [table for table in tavern.tables.values() if table.game.guild == guild]:
            await _shelve(table, abandon)
        if left_at is None:
            await store.guilds.mark_left(guild, now)
            log.warning("The bot is no longer in server %d, whose data will be deleted in %d days", guild, GRACE_DAYS)
        elif now - left_at >= GRACE_DAYS * 86400:
            await store.erasure.delete_guild(guild)
            await store.erasure.leave_no_trace()


async def _shelve(table: Table, abandon: Abandon) -> None:
    why = "The bot was removed from this server."
    await table.change(lambda game: game if game.over else hosting.close_down(game, why, shelve=True))
    abandon(table)
