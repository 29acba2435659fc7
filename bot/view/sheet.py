"""A player's own sheet, and what the host can correct."""

from bot.game import dice
from bot.game.asides import corrections
from bot.game.asides.corrections import Detail
from bot.game.asides.free_moves import Help, Talk, UseSignature, at_hand, usable
from bot.game.course import signatures
from bot.game.course.course import Course
from bot.game.errors import accepts
from bot.game.game import Actor, Game
from bot.game.play import replay, seating
from bot.game.rules import endings
from bot.game.scenario import Scenario
from bot.game.story.heroes import Hero
from bot.game.story.items import labels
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
        lines.append(f"Carries {', '.join(labels(belongings))}")
    if move := signatures.of(course.scenario, hero):
        left = signatures.uses_left(course, state, hero)
        lines.append(f"{move.name} ({left} left): {signatures.WHAT_IT_DOES[move.does]}")
    return [*lines, *campaign.career(hero)]


def own(scenario: Scenario, game: Game, state: State, actor: Actor) -> SheetView:
    seating.seat_for(game, actor.person)
    now = replay.situation(game, scenario, state, actor)
    hero, course, page = now.hero, now.course, dict[str, list[str]]()
    if hero:
        page[f"{hero.name}, {hero.role}"] = about(course, state, hero)
        if dealt := endings.deal_aims(scenario, game.seed, [hero], game.dealt_aims):
            aim = scenario.aims[dealt[hero.name]]
            # Or swapping heroes would show each one's aim.
            undealt = seating.may_swap(game, seating.seat_for(game, actor.person))
            page["Your secret aim"] = ["You learn it once your hero is in the story." if undealt else aim.text]
    page["In the pack"] = [", ".join(labels(state.inventory)) or "Nothing"]
    move = signatures.of(scenario, hero) if hero and accepts(UseSignature.available, now) else None
    return SheetView(
        page=page,
        items=tuple(
            ItemView(dice.fork("", held.item.label, held.owner)[:8], held, bool(usable(scenario, held.item)))
            for held in at_hand(now)
        ),
        party=tuple(each.name for each in game.party),
        friends=tuple(each.name for each in now.friends),
        signature=move.name if move else None,
        may_help=accepts(Help.helper, now),
        exchanges_left=Talk.exchanges_left(now),
        everyone_acts=now.everyone_acts,
    )


def correctable(scenario: Scenario, game: Game, state: State, actor: Actor) -> dict[str, tuple[Detail, ...]]:
    """Each kind of correction, with what it would ask for now."""
    now = replay.situation(game, scenario, state, actor)
    return {name: kind.details(now) for name, kind in corrections.KINDS.items()}
