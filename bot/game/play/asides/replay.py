"""Laying a vote's asides over the last turn.

A stored turn never changes, so the state that the table sees is that turn's with the asides played over it. They leave
luck alone: no aside changes a roll's face.
"""

from collections.abc import Iterable

from bot.game.errors import Refused
from bot.game.game import Game
from bot.game.play import voting
from bot.game.rules import company
from bot.game.rules.goals import Course
from bot.game.scenario import Scenario
from bot.game.story import effects, items
from bot.game.story.effects import Context, Effect, Give, Lose
from bot.game.story.state import State
from bot.game.turn import Aside, Turn

MOST_FREE_MOVES = 8
"""For each player, between two turns."""
MOST_CORRECTIONS = 30
BY_THE_HOST = ("correction", "note")


def amended(game: Game, scenario: Scenario, head: Turn) -> Turn:
    if not game.asides:
        return head
    course = Course(scenario, game.settings)
    state = company.introduced(course, head.state)
    for aside in game.asides:
        state, _ = _play(game, course, head, state, aside.but(effects=tuple(map(_counted, aside.effects))))
    return head.but(state=state.but(progress=course.progress(state)))


def add(game: Game, scenario: Scenario, head: Turn, aside: Aside, nothing_changed: str = "") -> Game:
    """`head` is as stored. With `nothing_changed`, an aside none of whose effects can happen is refused with that."""
    _require_room(game, aside)
    course = Course(scenario, game.settings)
    _, aside = _play(game, course, head, company.introduced(course, amended(game, scenario, head).state), aside)
    if nothing_changed and not aside.effects:
        raise Refused(nothing_changed)
    return with_only(game, scenario, head, (*game.asides, aside))


def with_only(game: Game, scenario: Scenario, head: Turn, asides: Iterable[Aside]) -> Game:
    game = game.but(asides=tuple(asides))
    return voting.refreshed(game, scenario, amended(game, scenario, head))


def _require_room(game: Game, aside: Aside) -> None:
    if aside.kind in BY_THE_HOST:
        if sum(each.kind in BY_THE_HOST for each in game.asides) >= MOST_CORRECTIONS:
            raise Refused(f"A turn takes {MOST_CORRECTIONS} corrections at most. Make the rest after the next one.")
    elif aside.kind != "talk":
        own = [each for each in game.asides if each.by.id == aside.by.id and each.kind not in (*BY_THE_HOST, "talk")]
        if len(own) >= MOST_FREE_MOVES:
            raise Refused(f"You have made {MOST_FREE_MOVES} free moves since the last turn, which is the most.")


def _counted(happened: Effect) -> Effect:
    """Losing one of three torches is recorded as "torch", which played again would mean all of them."""
    if isinstance(happened, Lose):
        return happened.but(lose=items.exactly(happened.lose, items.count(happened.lose)))
    if isinstance(happened, Give):
        return happened.but(give=items.exactly(happened.give, items.count(happened.give)))
    return happened


def _play(game: Game, course: Course, head: Turn, state: State, aside: Aside) -> tuple[State, Aside]:
    party, hero, wanted = [seat.hero for seat in game.seats if seat.hero], aside.hero or "", aside.effects
    if hero and all(each.name != hero for each in party):
        # They have left since. What they parted with must still come from their own things, or else from nobody's.
        party += (left := [each for each in head.plan.party if each.name == hero])
        wanted = tuple(each for each in wanted if left or not isinstance(each, Lose | Give))
    state, happened = effects.apply(wanted, state, Context(party, aside.hero, course.scenario.meters, course.tick))
    if aside.support:
        state = state.but(support=(*state.support, aside.support))
    match aside.kind:
        case "help":
            state = state.but(helped=(*state.helped, hero))
        case "signature":
            state = state.but(moves_used=state.moves_used | {hero: state.moves_used.get(hero, 0) + 1})
        case "talk":
            state = state.but(exchanges=state.exchanges | {hero: state.exchanges.get(hero, 0) + 1})
    return state, aside.but(effects=happened)
