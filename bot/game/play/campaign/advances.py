"""What a hero gains from an adventure. No advance betters the odds that a new hero has at their own skill."""

from typing import get_args

from bot.game.errors import Refused
from bot.game.game import Game
from bot.game.person import Person
from bot.game.story.heroes import MAX_ADVANCES, SECOND_SKILL, Advance, Hero, Skill
from bot.game.story.state import State

_SKILLS: tuple[Skill, ...] = get_args(Skill)
_MOST_SKILLS = 2
_MOST: dict[Advance, int] = {"signature": 3, "tough": 3, "hardy": 1, "steady": 1}
WHAT_IT_DOES: dict[Advance, str] = {
    **{skill: f"+{SECOND_SKILL} on rolls that take {skill}" for skill in _SKILLS},
    "signature": "One more use of the signature move",
    "tough": "Shrugs off one wound in each scene",
    "hardy": "Rolls better when wounded, where others roll worse",
    "steady": "Is never winded, shaken or the like",
}


def open_to(hero: Hero) -> list[Advance]:
    """The first is the default."""
    if len(hero.advances) >= MAX_ADVANCES:
        return []
    skills = [skill for skill in _SKILLS if skill != hero.skill and not hero.times(skill)]
    room = sum(map(hero.times, _SKILLS)) < _MOST_SKILLS
    return sorted([*(a for a, most in _MOST.items() if hero.times(a) < most), *(skills * room)], key=hero.times)


def with_default(hero: Hero) -> Hero:
    return hero.with_career(advances=(*hero.advances, *open_to(hero)[:1]))


def _before_the_latest(hero: Hero) -> Hero:
    return hero.with_career(advances=hero.advances[:-1])


def choices(game: Game, state: State | None, player: int) -> list[Advance]:
    """The advances on offer: none after the hero's first turn, or the choice could be made to fit each roll."""
    own, seat = game.own_hero(player), game.seat_of(player) or game.former_seat(player)
    if not own or not own.choosing or game.over or game.telling or (seat and seat.hero != own.hero):
        return []
    if state and (own.hero.name in state.played or own.hero.name in state.signatures_used):
        return []
    return open_to(_before_the_latest(own.hero))


def choose(game: Game, state: State | None, person: Person, typed: str) -> Game:
    own, allowed = game.own_hero(person.id), choices(game, state, person.id)
    if not own or not allowed:
        raise Refused("You have no advance to choose. A hero earns one by an adventure, and takes it before the next.")
    if (advance := next((each for each in allowed if each == typed.strip().lower()), None)) is None:
        raise Refused(f"{own.hero.name} can take one of: {', '.join(allowed)}.")
    return game.with_hero_changed(own.hero, own.hero.with_career(advances=(*own.hero.advances[:-1], advance)))
