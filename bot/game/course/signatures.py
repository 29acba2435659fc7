"""Each hero's signature move: which it is, and how often it can be used."""

from bot.game.course.course import Course
from bot.game.plot import Goal
from bot.game.scenario import Length, Scenario
from bot.game.story.effects import Clue
from bot.game.story.heroes import Hero, Power, Signature, Skill
from bot.game.story.state import State

HEALING = 40
WHAT_IT_DOES: dict[Power, str] = {
    "heal": f"Gives a hero {HEALING} health, and ends their condition",
    "reroll": "The next roll is made twice, and the better one counts",
    "shield": "Turns aside the next wound or condition in this scene",
    "reveal": "Finds a clue that this scene holds",
}
_BY_SKILL: dict[Skill, Signature] = {
    "might": Signature(name="Stand in the way", does="shield"),
    "grace": Signature(name="Quick recovery", does="reroll"),
    "wits": Signature(name="Keen eye", does="reveal"),
    "charm": Signature(name="Take heart", does="heal"),
}
_SECOND_THOUGHT = Signature(name="Second thought", does="reroll")
_TIMES: dict[Length, int] = {"short": 1, "medium": 2, "long": 5, "endless": 5}


def powers(scenario: Scenario) -> list[Power]:
    """The signature powers that could do anything in this scenario."""
    has_clues = any(_clues(goal) for scene in scenario.scenes for goal in scene.goals)
    return [power for power in WHAT_IT_DOES if (has_clues if power == "reveal" else scenario.dice)]


def of(scenario: Scenario, hero: Hero) -> Signature | None:
    useful = powers(scenario)
    moves = (hero.move, _BY_SKILL[hero.skill], _SECOND_THOUGHT, _BY_SKILL["wits"])
    return next((move for move in moves if move and move.does in useful), None)


def uses_left(course: Course, state: State, hero: Hero) -> int:
    if (move := of(course.scenario, hero)) is None:
        return 0
    uses = move.uses or (1 if move.does == "reroll" else 2)
    uses = uses * _TIMES[course.settings.length] + hero.times("signature")
    return max(0, uses - state.signatures_used.get(hero.name, 0))


def hidden_clue(course: Course, state: State) -> Clue | None:
    """Side goals' first, since the party is not bound to find those."""
    clues = (clue for each in reversed(course.goals_here(state)) for clue in _clues(each.goal))
    return next((clue for clue in clues if state.meets(clue.when) and clue.clue not in state.clues), None)


def _clues(goal: Goal) -> list[Clue]:
    """What follows from a decision, such as whom to accuse, is not there to be found beforehand."""
    return [effect for effect in goal.reward if isinstance(effect, Clue) and (goal.side or not goal.is_a_decision)]
