"""The engine's decisions, put as story. The word "dice" in a prompt puts dice into the tale."""

from collections.abc import Iterable, Sequence
from itertools import pairwise

from bot.game.course import presence
from bot.game.course.course import Course, OpenGoal
from bot.game.course.scenes import scene_at
from bot.game.rules.offers import Offer
from bot.game.rules.rulings import WOUNDED
from bot.game.scenario import Scenario
from bot.game.story.characters import REGARD, Character
from bot.game.story.effects import Clue, Effect, Gain, Lose
from bot.game.story.heroes import Hero, Skill
from bot.game.story.items import labels
from bot.game.story.state import State
from bot.game.turn import Act, Plan

_RESULTS = {
    "triumph": "It works better than anyone hoped.",
    "success": "It works.",
    "cost": "It works, but at a price.",
    "failure": "It fails.",
}
_MANNERS = {"sure": "simply", "safe": "carefully", "risky": "cleverly", "bold": "daringly"}
_SKILLS = {"might": "strength", "grace": "stealth or agility", "wits": "looking or thinking", "charm": "talk"}
_RECENT_CLUES = 8
_NO_BRACKETS = str.maketrans("", "", "()")
EXAMPLES = {"Bribe the astronaut": ("quietly", "talk"), "Vault onto the passing rocket": ("swiftly", "agility")}
"""Options that no story is likely to have, so that a copy of one can be thrown away."""
OPENER = "Let's"
"""Made to begin with this, a weak model writes a command. Otherwise it goes on telling the story."""
MEANS: dict[str, Skill] = {"talk": "charm", "force": "might", "stealth": "grace", "agility": "grace", "thought": "wits"}
"""Plain words for the skills. Asked to choose among the skills' own names, a small model picks at random."""


def cue(scenario: Scenario, plan: Plan) -> str:
    """What a turn was asked to tell. This much stays in the prompt's history."""
    lines = [f"Already happened: {told}" for aside in plan.asides if (told := aside.cue(plan.state))]
    lines += [f'{speech.hero or "One of the group"} says: "{speech.text}"' for speech in plan.said]
    lines += [line for act in plan.acts if (line := _deed(act, plan))]
    lines += [f"Then: They achieve this: {_sentence(goal)}" for goal in plan.achieved]
    lines += [f"Then: {events}"] if (events := _events(plan.effects, plan.state)) else []
    if plan.new_scene:
        place = scene_at(scenario, plan.state).location
        lines.append(f"Then: They go on{f', and arrive at: {place}' if place else ''}.")
    if plan.twist:
        lines.append(f"Then: {plan.twist}")
    if plan.ending:
        lines.append(f"Then the story ends: {plan.ending.finale}")
    return "\n".join(lines)


def _sentence(text: str) -> str:
    return text if text[-1] in ".!?。！？" else f"{text}."


def _events(effects: Iterable[Effect], state: State) -> str:
    return " ".join(filter(None, (effect.cue(state) for effect in effects)))


def _deed(act: Act, plan: Plan) -> str:
    option = act.option
    if option.control:
        return option.control.instruction
    if option.kind == "finale":
        return ""
    deed = f'"{option.text}"' if option.kind == "written" else option.text
    result = "There is not enough left to pay." if act.unpaid else _RESULTS[act.roll.outcome] if act.roll else ""
    outcome = [result, _events(act.effects, plan.state), _reach(act, plan)]
    helped = f", helped by {act.helper}" if act.helper else ""
    # A line that opens with the hero's name gets copied into the story.
    opening = f"{'Attempt' if act.roll else 'Action'}{f' by {act.hero}' if act.hero else ''}{helped}: {deed}"
    return f"{opening}\nOutcome: {told}" if (told := " ".join(filter(None, outcome))) else opening


def _reach(act: Act, plan: Plan) -> str:
    """How far it gets, which a model left to itself takes to be all the way."""
    if not act.worked or plan.ending or plan.new_scene or act.aim in plan.achieved or act.option.rescues:
        return ""
    if act.aim:
        return f'It helps, but "{act.aim.rstrip(".")}" is not yet achieved.'
    return "It goes only as far as is plausible, and settles nothing."


def scene(course: Course, state: State, *, secrets: bool = True, drawn: bool = True) -> list[str]:
    """What a game master keeps behind the screen. Without `drawn`, it is the same whichever secret was drawn."""
    state = state if drawn else state.but(flags=tuple(set(state.flags) - set(course.scenario.secrets)))
    here, over = course.scene(state), state.finished and not state.detour
    about = [] if over else [here.setting]
    lines = [" ".join(filter(None, ["Place:", state.location and _sentence(state.location), *about]))]
    people = [*map(person, presence.present(course, state))]
    truth = [fact.text for fact in here.truth if secrets and state.meets(fact.when)]
    if not over:
        lines += [f"Here: {'; '.join(people)}."] if people else []
        lines += [f"Only you know: {' '.join(truth)}"] if truth else []
    return [line for line in lines if line != "Place:"]


def person(met: Character) -> str:
    about = [met.about and met.about.rstrip("."), met.regard and f"{REGARD[met.regard]} to the party"]
    return met.name + (f" ({notes})" if (notes := "; ".join(str(note) for note in about if note)) else "")


def goal(open_goal: OpenGoal) -> str:
    about = open_goal.goal.about
    return open_goal.goal.text.rstrip(".") + (f" ({about.rstrip('.')})" if about else "")


def standing(course: Course, plan: Plan, *, whole: bool = True) -> list[str]:
    """How things stand once the turn is told. A weak model drops any item that it is shown and achieves any goal."""
    scenario, state = course.scenario, plan.state
    goals = course.open_goals(state) if whole and not plan.ending else []
    lines = [f"Goals: {'; '.join(map(goal, goals))}."] if goals else []
    if goals and (aim := course.aim(state)) and not (state.detour and state.detour.finale):
        lines.append(f"The story's aim, which is still some way off: {_sentence(aim)}")
    told = (flag for flag in scenario.flags if flag.name in state.flags and flag.name not in scenario.secrets)
    if happened := [flag.meaning for flag in told if flag.meaning]:
        lines.append(f"Already so: {' '.join(happened)}")
    if known := [clue for clue in state.clues[-_RECENT_CLUES:] if Clue(clue=clue) not in plan.all_effects]:
        lines.append(f"They have learnt: {' '.join(known)}")
    if plan.party:
        acting = {act.hero for act in plan.acts}
        lines.append(f"Heroes: {'; '.join(sheet(h, state, whole=whole and h.name in acting) for h in plan.party)}.")
    if state.inventory and whole:
        lines.append(f"Carried: {', '.join(labels(state.inventory))}.")
    if scenario.meters:
        lines.append("; ".join(f"{m.name} is {state.meters[m.name]} of {m.max}" for m in scenario.meters) + ".")
    if course.timed and state.clock >= 50:
        lines.append(f"Time is {'almost gone' if state.clock >= 80 else 'running short'} ({scenario.clock}).")
    return lines


def sheet(hero: Hero, state: State, *, whole: bool, gear: bool = False) -> str:
    health = state.health_of(hero.name)
    notes = [
        hero.role,
        "down" if health == 0 else "wounded" if health <= WOUNDED else "",
        state.conditions.get(hero.name),
    ]
    if whole or gear:
        notes += [f"has {item}" for item in state.belongings_of(hero)]
    if whole:
        notes.append(hero.about and hero.about.rstrip("."))
        notes += hero.career.scars[-1:] if hero.career else ()
    return f"{hero.name} ({', '.join(filter(None, notes))})"


def not_yet_moved(course: Course, plan: Plan) -> list[str]:
    """Of the items just used, and those that an open goal will give or take. Left unsaid, a model moves them."""
    used = (ruling.uses for act in plan.acts if (ruling := act.option.ruling) and ruling.uses and not ruling.spends)
    lines = [f"They keep hold of the {item}." for item in used if plan.state.find(item, plan.party)]
    aims = {act.aim for act in plan.acts}
    for goal in () if plan.ending else (each.goal for each in course.open_goals(plan.state)):
        for effect in goal.reward:
            if isinstance(effect, Gain) and goal.text in aims:
                lines.append(f"They do not get the {effect.gain} yet.")
            elif isinstance(effect, Lose) and plan.state.find(effect.lose, plan.party):
                lines.append(f"They keep hold of the {effect.lose}.")
    return list(dict.fromkeys(lines))


def leads(offers: Sequence[Offer]) -> list[str]:
    """What stands before each option in a reply. Words fit their ruling far better when they follow it at once."""
    lines = []
    for number, (before, offer) in enumerate(pairwise([None, *offers]), 1):
        assert offer
        new_goal = offer.goal and (before is None or before.goal != offer.goal)
        heading = f"Goal: {offer.goal.goal.text.rstrip('.')}\n" if new_goal and offer.goal else ""
        tool = offer.uses and f"using the {offer.uses.label.translate(_NO_BRACKETS)}"
        manner = tool or (f"by {_SKILLS[offer.skill]}" if offer.skill else _MANNERS[offer.risk])
        lines.append(f"{heading}{number}. ({manner})")
    return lines
