"""Dice and heroes for a scenario that has none and next to no plot, such as an imported card."""

from itertools import cycle
from typing import get_args

from pydantic import ValidationError

from bot.game import matching
from bot.game.errors import Refused
from bot.game.game import Game
from bot.game.scenario import Scenario
from bot.game.settings import Settings
from bot.game.story.heroes import Hero, Skill

ROLE = "one of the group"
# Never a player's own name, which would then be in the story for good. They fit any gender and many languages.
_NAMES = ("Robin", "Kai", "Sasha", "Noor", "Jules", "Mika", "Toni", "Remy", "Yuki", "Dani", "Ari", "Luca", "Nico")
_PLAIN = [Hero(name=name, role=ROLE, skill=skill) for name, skill in zip(_NAMES, cycle(get_args(Skill)))]


def _is_open(scenario: Scenario) -> bool:
    """An author who wrote a whole plot has chosen how it is played. A list of quests is not one."""
    quests = not any(scene.location or scene.setting or len(scene.goals) > 1 for scene in scenario.scenes)
    return (quests or len(scenario.scenes) == 1) and scenario.has_names_to_spare


def offers_dice(scenario: Scenario, settings: Settings) -> bool:
    return _is_open(scenario) and (not scenario.dice or settings.dice == "on")


def offers_heroes(scenario: Scenario) -> bool:
    return _is_open(scenario) and not scenario.heroes


def has_heroes(scenario: Scenario, settings: Settings) -> bool:
    return bool(scenario.heroes) or settings.heroes == "on"


def may_choose_a_hero(scenario: Scenario, settings: Settings) -> bool:
    return has_heroes(scenario, settings) or (settings.heroes == "auto" and offers_heroes(scenario))


def as_played(scenario: Scenario, settings: Settings) -> Scenario:
    if settings.dice is None or scenario.dice == (settings.dice == "on") or not _is_open(scenario):
        return scenario
    return scenario.but(dice=settings.dice == "on")


def fitted(scenario: Scenario, settings: Settings) -> Settings:
    """The settings, without dice or heroes that were chosen for another scenario."""
    settings = settings if offers_dice(scenario, settings) else settings.but(dice=None)
    return settings if offers_heroes(scenario) else settings.but(heroes="auto")


def require_offered(scenario: Scenario, before: Settings, after: Settings) -> None:
    if after.dice != before.dice and not offers_dice(scenario, before) and (after.dice == "on") != scenario.dice:
        raise Refused(f"{scenario.title} is written to be played {'with' if scenario.dice else 'without'} dice.")
    if (
        after.heroes != before.heroes
        and not offers_heroes(scenario)
        and (after.heroes == "on") != bool(scenario.heroes)
    ):
        raise Refused(f"{scenario.title} is written to be played {'with' if scenario.heroes else 'without'} heroes.")


def configured(before: Game, after: Game, scenario: Scenario) -> Game:
    """Follows a change of settings."""
    old, new = before.settings, after.settings
    if (old.dice, old.heroes) == (new.dice, new.heroes):
        return after
    if after.status != "lobby":
        raise Refused("Dice and heroes are chosen in the lobby, before the story begins.")
    require_offered(scenario, old, new)
    after = after.but(settings=new if offers_dice(scenario, old) else new.but(dice=None))
    if old.heroes != new.heroes and new.heroes != "on" and not scenario.heroes:
        after = after.but(seats=tuple(seat.but(hero=None) for seat in after.seats))
    return with_heroes(after, scenario)


def with_heroes(game: Game, scenario: Scenario) -> Game:
    """Once two play, or one has made a hero, everyone is someone that the narrator can tell apart."""
    wanted = game.settings.heroes == "on" or len(game.seats) > 1 or any(seat.hero for seat in game.seats)
    if not (wanted and offers_heroes(scenario)) or game.settings.heroes == "off":
        return game
    for seat in game.seats:
        if seat.hero is None:
            game = game.with_seat(seat.but(hero=plain_hero(game, scenario)))
    return game.but(settings=game.settings.but(heroes="on"))


def named(name: str) -> Hero:
    try:
        return Hero(name=name, role=ROLE, skill="wits")
    except ValidationError:
        raise Refused("A hero's name is one line of up to 32 characters.") from None


def plain_hero(game: Game, scenario: Scenario) -> Hero:
    """If it can be helped, not a namesake of anyone in the story."""
    taken = {seat.hero.name.casefold() for seat in game.seats if seat.hero}
    kept = {hero.name.casefold() for hero in (*game.heroes, *(own.hero for own in game.roster))}
    free = [hero for hero in _PLAIN if hero.name.casefold() not in taken]
    free = [hero for hero in free if hero.name.casefold() not in kept] or free
    story = f"{scenario.title} {scenario.opening} {scenario.system_prompt}"
    return next((hero for hero in free if not matching.names(story, hero.name)), free[0])
