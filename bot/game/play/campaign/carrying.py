"""Who and what goes on from a finished adventure."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from bot.game import dice
from bot.game.campaign_records import MAX_ADVENTURES, MAX_ROSTER, OwnHero
from bot.game.course import presence
from bot.game.course.course import Course
from bot.game.errors import Refused
from bot.game.game import LOBBY, Actor, Game, has_rights
from bot.game.play import dice_and_heroes, seating
from bot.game.play.campaign import advances
from bot.game.scenario import Scenario
from bot.game.story.characters import MAX_CAST, Profile, Remembered
from bot.game.story.heroes import MAX_GEAR, MAX_SCARS, Hero
from bot.game.story.items import Item
from bot.game.story.state import State
from bot.game.turn import Turn

MAX_PACK = 12
_SCARS = ("A limp", "A scarred cheek", "A stiff shoulder", "A white streak of hair", "A crooked nose", "A hoarse voice")


class Carried(NamedTuple):
    roster: tuple[OwnHero, ...]
    pack: tuple[Item, ...]
    left_behind: tuple[Item, ...]


def can_go_on(game: Game, head: Turn) -> bool:
    """A campaign outlasts an adventure that its table gave up."""
    finished = game.status == "ended" and bool(head.plan.ending or game.campaign)
    return finished and not (game.campaign and game.campaign.number >= MAX_ADVENTURES)


def require_member(game: Game, actor: Actor) -> None:
    """`actor.moderator` must speak of the game's own channel."""
    if not is_member(game, actor):
        raise Refused("Only someone who played in that story, or a moderator of its channel, can carry it on.")


def is_member(game: Game, actor: Actor) -> bool:
    player = actor.person.id
    played = has_rights(game, actor) or game.former_seat(player) or game.own_hero(player)
    return game.head != LOBBY and player not in game.barred and bool(played)


def as_they_began(game: Game) -> tuple[OwnHero, ...]:
    """Everyone's hero, those at the table first."""
    seated = [OwnHero(player=seat.player, hero=seat.hero) for seat in game.seats if seat.hero]
    names = {each.hero.name.casefold() for each in seated}
    return (*seated, *(each for each in game.waiting if each.hero.name.casefold() not in names))[:MAX_ROSTER]


def carried(game: Game, scenario: Scenario, state: State, fallen: Collection[str]) -> Carried:
    """What the pack has no room for goes to the heroes at the table, as far as they have room."""
    roster, left = [], list[Item]()
    pack = list(state.inventory)
    spare = pack[:-MAX_PACK]
    for own in as_they_began(game):
        hero, seated = own.hero, game.seat_of(own.player.id) is not None
        held = list(state.belongings_of(hero))
        left += held[:-MAX_GEAR]
        gear = held[-MAX_GEAR:]
        while seated and spare and len(gear) < MAX_GEAR:
            gear.append(spare.pop())
        if seated or hero.name in state.played:
            if hero.name in fallen:
                hero = _scarred(hero, scenario.title, game.seed)
            own = own.but(hero=advances.with_default(hero), choosing=bool(advances.open_to(hero)))
        roster.append(own.but(hero=own.hero.holding(gear)))
    return Carried(tuple(roster), tuple(pack[-MAX_PACK:]), (*left, *spare))


def _scarred(hero: Hero, title: str, seed: str) -> Hero:
    old = hero.career.scars if hero.career else ()
    scar = dice.pick([each for each in _SCARS if not any(had.startswith(each) for had in old)], seed, "scar", hero.name)
    return hero.with_career(scars=(*old, f"{scar}, from falling in {title}")[-MAX_SCARS:])


def found(first: State, last: State, party: Sequence[Hero]) -> tuple[Item, ...]:
    before = first.held(party)
    return tuple(item for item in last.held(party) if not any(map(item.is_like, before)))


def cast(game: Game, scenario: Scenario, state: State, memories: Mapping[str, str]) -> tuple[Remembered, ...]:
    """`memories` are by name, for those who were in this adventure. Strong feelings outlast a passing acquaintance."""
    before = {each.name.casefold(): each for each in scenario.cast}
    heroes = {own.hero.name.casefold() for own in as_they_began(game)}
    met = []
    # Whoever was met only at the very end is likely to be the beaten foe.
    for person in sorted(state.characters, key=lambda each: each.scene == state.scene):
        if person.dead:
            before.pop(person.name.casefold(), None)
        elif person.name in memories and person.name.casefold() not in heroes:
            old = before.pop(person.name.casefold(), None)
            written = presence.written_as(Course(scenario, game.settings), state, person)
            about = person.about or (old.about if old else None)
            met.append(
                Remembered(
                    name=person.name,
                    aliases=person.aliases,
                    about=about,
                    regard=person.regard,
                    memory=memories[person.name],
                    memories=person.memories,
                    profile=Profile(**{name: getattr(written, name) for name in Profile.model_fields}).but(hides=None),
                )
            )
    kept = (met[: MAX_CAST // 2], before.values(), met[MAX_CAST // 2 :])
    ranked = sorted((each for some in kept for each in some), key=lambda each: not each.regard)
    newest = [each for each in met[:1] if each not in ranked[:MAX_CAST]]
    return (*ranked[: MAX_CAST - len(newest)], *newest)


def with_heroes(game: Game, scenario: Scenario) -> Game:
    """A lobby whose scenario has just been written, with a hero for anyone who came without one."""
    game = game.but(settings=dice_and_heroes.fitted(scenario, game.settings))
    for seat in game.seats:
        if seat.hero is None:
            game = game.with_seat(seat.but(hero=seating.ready_made(game, scenario)))
    return game
