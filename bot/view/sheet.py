"""A player's own sheet, and what the host can correct."""

from collections.abc import Mapping

from bot.game.game import Actor, Game
from bot.game.play import seating
from bot.game.play.asides.player import Player
from bot.game.rules import aims, company, dice, signatures
from bot.game.rules.goals import Course
from bot.game.scenario import Scenario
from bot.game.story import items
from bot.game.story.heroes import Hero
from bot.game.story.state import State
from bot.view import campaign
from bot.view.views import ItemView, SheetView


def about(course: Course, state: State, hero: Hero) -> list[str]:
    """What anyone may know of a hero."""
    lines = [hero.about] if hero.about else []
    if course.scenario.dice:
        lines.append(f"Health {state.health_of(hero.name) or '0, down'} · good at {hero.skill}")
    if condition := state.conditions.get(hero.name):
        lines.append(
            f"{condition.capitalize()}{'' if hero.times('steady') else ', and rolls worse'} until this scene ends"
        )
    if belongings := state.belongings_of(hero):
        lines.append(f"Carries {', '.join(belongings)}")
    if move := signatures.of(course.scenario, hero):
        left = signatures.uses_left(course, state, hero)
        lines.append(f"{move.name} ({left} left): {signatures.WHAT_IT_DOES[move.does]}")
    return [*lines, *campaign.career(hero)]


def own(scenario: Scenario, game: Game, state: State, actor: Actor) -> SheetView:
    player = Player(game, scenario, state, actor)
    hero, course, page = player.hero, player.course, dict[str, list[str]]()
    if hero:
        page[f"{hero.name}, {hero.role}"] = about(course, state, hero)
        if aim := aims.of(scenario, game.seed, hero):
            # Or swapping heroes would show each one's aim.
            undealt = seating.may_swap(game, seating.seat_for(game, actor.person))
            page["Your secret aim"] = ["You learn it once your hero is in the story." if undealt else aim.text]
    page["In the pack"] = [", ".join(state.inventory) or "Nothing"]
    standing = hero is not None and state.health_of(hero.name) > 0
    move = signatures.of(scenario, hero) if hero and standing and signatures.uses_left(course, state, hero) else None
    return SheetView(
        page=page,
        items=tuple(
            ItemView(dice.fork("", *item)[:8], item, items.count(item.label), bool(player.usable(item.label)))
            for item in player.at_hand
        ),
        party=tuple(each.name for each in game.party),
        friends=tuple(each.name for each in player.friends),
        signature=move.name if move else None,
        may_help=player.why_not_help() is None,
        exchanges_left=player.exchanges_left,
        everyone_acts=game.settings.mode == "everyone",
    )


def correctable(scenario: Scenario, game: Game, state: State) -> dict[str, Mapping[str, str]]:
    """Each kind of correction that applies now, with the subjects to choose from. With none, it is typed."""
    course = Course(scenario, game.settings)
    heroes = {hero.name: hero.name for hero in game.party if scenario.dice}
    goals = course.open_goals(state)
    chosen = {
        "remove": {label: label for label in state.held(game.party)},
        "health": heroes,
        "condition": heroes,
        "gone": {each.name: each.name for each in company.present(course, state)},
        "regard": {each.name: each.name for each in reversed(company.introduced(course, state).people)},
        "goal": {str(place): f"{each.goal.text} ({each.done} of {each.steps})" for place, each in enumerate(goals, 1)},
    }
    typed = ["add", "person", "place", "note", *["scene"] * (len(scenario.plot) > 1)]
    return {kind: {} for kind in typed} | {kind: subjects for kind, subjects in chosen.items() if subjects}
