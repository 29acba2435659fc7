"""A game into a save, and a save into a game."""

import secrets

from bot.game import dice, seating, voting
from bot.game.errors import Refused
from bot.game.game import LOBBY, Actor, Game
from bot.game.scenario import MAX_HEROES, Hero, Scenario
from bot.store import saves
from bot.store.store import Store
from bot.table.save import Pinned, Save, anonymous
from bot.table.table import Table
from bot.table.tavern import Tavern


async def gather(store: Store, game: Game, scenario: Scenario, player: int) -> Save:
    """The story as it stands. `player`'s hero comes first, so that they get it back."""
    if game.head == LOBBY:
        raise Refused("The story has not begun yet.")
    if not (turns := await saves.read_turns(store, game.id)):
        raise Refused("That game is no longer stored.")
    seats = sorted(game.seats, key=lambda seat: seat.player.id != player)
    chapters, facts = await store.memories.chapters(game.id), await store.memories.facts(game.id)
    # Not validated: a story too long to save can still be a book.
    return Save.model_construct(
        hearthtale_save=1,
        scenario=scenario,
        settings=game.settings,
        heroes=tuple(seat.hero for seat in seats if seat.hero),
        turns=tuple(turns),
        chapters=tuple(chapter for chapter in chapters if chapter.last < len(turns)),
        facts=tuple(Pinned(number=f.number, text=f.text) for f in facts if f.pinned and f.number < len(turns)),
    )


async def load(
    tavern: Tavern,
    save: Save,
    actor: Actor,
    *,
    guild: int | None = None,
    channel: int | None = None,
    seed: str | None = None,
    hero: Hero | None = None,
) -> Table:
    """A new game with new luck, in which only `actor` has a seat. A finished story goes back to its last choice."""
    store, scenario = tavern.house.store, cast(save)
    seed = secrets.token_hex(16) if seed is None else seed
    turns = [anonymous(turn, dice.fork(seed, turn.number)) for turn in save.turns if not turn.plan.ending]
    head = turns[-1]
    game = Game(guild=guild, host=actor.person, seed=seed, settings=save.settings.but(locked=False))
    # It stays ended, and in no channel, until all of it is there.
    game = await store.games.create(seating.join(game, scenario, actor.person, hero).but(status="ended"), scenario)
    try:
        await saves.write_turns(store, game.id, turns, channel)
        for chapter in save.chapters:
            if chapter.last <= head.number:
                await store.memories.keep_chapter(game.id, chapter)
        for fact in save.facts:
            await store.memories.add_fact(game.id, min(fact.number, head.number), None, fact.text, pinned=True)
        ballot = voting.open_ballot(game, scenario, head, tavern.house.now())
        await store.games.save(game.but(status="shelved", head=head.id, last_id=head.id, ballot=ballot))
        return await tavern.pick_up(game.id, actor, channel)
    except BaseException:
        await store.games.delete(game.id)
        raise


def cast(save: Save) -> Scenario:
    """The scenario, with the story's own heroes first in line for whoever joins."""
    heroes: dict[str, Hero] = {}
    for hero in (*save.heroes, *save.scenario.heroes) if save.scenario.heroes else ():
        heroes.setdefault(hero.name.casefold(), hero)
    return save.scenario.but(heroes=tuple(heroes.values())[:MAX_HEROES])
