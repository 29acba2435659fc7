"""Making the last adventure matter in a generated one, whatever the model made of its notes."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from bot.game import matching
from bot.game.campaign_records import Legacy
from bot.game.game import Game
from bot.game.play.campaign import carrying
from bot.game.plot import Goal, Scene, SceneCharacter, Setback, Way
from bot.game.scenario import MAX_GEAR_KINDS, MAX_HEROES, Lore, Scenario
from bot.game.story.characters import Remembered
from bot.game.story.effects import Time
from bot.game.story.heroes import Hero
from bot.game.story.items import Item
from bot.library.generator.outline import NOTES, PREMISE, assemble
from bot.narrator import sequels
from bot.narrator.form import Answers
from bot.narrator.quoting import clip
from bot.narrator.text import is_english

_HELP_STEPS = 2
_READY_MADE = 4
_NEWCOMER = Hero(name="Wren", role="Wanderer", skill="grace")


class Ties(NamedTuple):
    person: Remembered | None
    item: Item
    pack: tuple[Item, ...]


def ties(game: Game, legacy: Legacy, hook: str) -> Ties:
    """What the hook names comes first. The item is in the pack or with a seated hero, so it is sure to be there."""
    person = min(legacy.cast, key=lambda each: (not matching.names(hook, each.name), each.regard <= 0), default=None)
    held = [*legacy.pack, *(item for hero in game.party for item in hero.gear)]
    if not held:
        keepsake = Item(name=clip(f"keepsake from {legacy.title}", 80))
        return Ties(person, keepsake, (keepsake,))
    item = min(held, key=lambda each: (not matching.names(hook, each.name), each not in legacy.found, each.count > 1))
    return Ties(person, item, legacy.pack)


def first_answers(game: Game, legacy: Legacy, hook: str) -> dict[str, str]:
    """What the generator begins with."""
    person, item, _ = ties(game, legacy, hook)
    return {PREMISE: hook, NOTES: sequels.notes_for_writing(legacy, game.party, person, item.label)}


def sequel(game: Game, before: Scenario, legacy: Legacy, answers: Answers) -> Scenario:
    """The hook is left out, since it may be a player's own words, which could not be erased from a scenario."""
    person, item, pack = ties(game, legacy, answers[PREMISE])
    written = assemble({label: text for label, text in answers.items() if label != NOTES}, "", game.settings.rating)
    cast, opening = tuple(sorted(legacy.cast, key=lambda each: each != person)), written.opening or ""
    scenes = [scene.but(people=tuple(_known(each, cast) for each in scene.people)) for scene in written.plot]
    at = min(1, len(scenes) - 1)
    key = Way(text=f"Use the {item.name} from {legacy.title}", uses=item, shown=True)
    # In a plot of one scene, a way that did everything would be the whole game.
    scenes[at] = _with_way(scenes[at], key if at else key.but(steps=_HELP_STEPS))
    if person:
        # Nobody's help names a culprit.
        last = -2 if scenes[-1].goals[0].is_a_decision and scenes[1:] else -1
        scenes[0] = _with_person(scenes[0], person)
        scenes[last] = _with_their_part(_with_person(scenes[last], person), person)
        if not matching.names(opening, person.name) and is_english(opening):
            opening += f"\n\n{person.name} is here, and has not forgotten you."
    past = sequels.what_happened(legacy)
    kept = [*pack, *(item for own in carrying.as_they_began(game) for item in own.hero.gear)]
    lore = [Lore(text=f"{sequels.describe(each)} {each.memory}", keys=(each.name,)) for each in cast]
    patched = written.but(
        title=written.title if written.title.casefold() != before.title.casefold() else _numbered(game),
        system_prompt=f"{written.system_prompt}\n{past}",
        opening=opening,
        accent=before.accent,
        picture_style=before.picture_style,
        language=before.language,
        length=game.settings.length,
        inventory=pack,
        heroes=_for_newcomers(game, before, written, cast),
        scenes=tuple(scenes),
        cast=cast,
        gear=(*written.gear, *(each for each in before.gear if any(map(each.item.is_like, kept))))[:MAX_GEAR_KINDS],
        lore=(*written.lore, *lore),
    )
    return Scenario.model_validate(patched.model_dump())


def _numbered(game: Game) -> str:
    assert game.campaign
    return f"{clip(game.campaign.title, 70)} {game.campaign.number}"


def _character(person: Remembered) -> SceneCharacter:
    return SceneCharacter(name=person.name, about=person.about, knows=person.memory)


def _known(character: SceneCharacter, cast: Iterable[Remembered]) -> SceneCharacter:
    """Whomever the model brought back by itself remembers the party too."""
    return next((_character(each) for each in cast if each.name.casefold() == character.name.casefold()), character)


def _with_person(scene: Scene, person: Remembered) -> Scene:
    others = (each for each in scene.people if each.name != person.name)
    return scene.but(people=(_character(person), *others))


def _with_goal(scene: Scene, goal: Goal) -> Scene:
    """In place of the first, which in a generated scene is a main goal."""
    return scene.but(goals=(goal, *scene.goals[1:]))


def _with_way(scene: Scene, way: Way) -> Scene:
    return _with_goal(scene, scene.goals[0].but(ways=(*scene.goals[0].ways, way)))


def _with_their_part(scene: Scene, person: Remembered) -> Scene:
    """A friend is sure to help, and anyone else has to be talked round. An enemy also gets in the way."""
    if person.regard > 0:
        return _with_way(scene, Way(text=f"Call on {person.name}, for old times' sake", shown=True, steps=_HELP_STEPS))
    risk = "bold" if person.regard else "risky"
    plea = Way(text=f"Talk {person.name} into helping", risk=risk, skill="charm", shown=True, steps=_HELP_STEPS)
    scene = _with_way(scene, plea)
    if not person.regard:
        return scene
    grudge = Setback(
        text=f"{person.name} has not forgiven the heroes, and gets in their way.", effects=(Time(time=0.5),)
    )
    return scene.but(setbacks=(*scene.setbacks, grudge))


def _for_newcomers(game: Game, before: Scenario, written: Scenario, cast: Iterable[Remembered]) -> Sequence[Hero]:
    """Heroes who came in a save wait here until somebody takes them."""
    taken = {each.hero.name.casefold() for each in carrying.as_they_began(game)}
    taken |= {each.name.casefold() for each in cast}
    free: dict[str, Hero] = {}
    waiting = [each for each in before.heroes if each.career and each.name.casefold() not in taken]
    for hero in (*waiting, *written.heroes, *before.heroes):
        if hero.name.casefold() not in taken:
            free.setdefault(hero.name.casefold(), hero)
    return tuple(free.values())[: min(MAX_HEROES, len(waiting) + _READY_MADE)] or (_NEWCOMER,)
