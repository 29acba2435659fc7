"""The engine's decisions, put as story. The word "dice" in a prompt puts dice into the tale."""

from bot.game.heroes import Hero
from bot.game.rules.dice import WOUNDED
from bot.game.scenario import Scenario
from bot.game.turn import Act, Plan

_HARD_BLOW = 20


def cue(scenario: Scenario, plan: Plan) -> str:
    """What a turn was asked to tell. This much stays in the prompt's history."""
    lines = [f'{speech.hero or "One of the group"} says: "{speech.text}"' for speech in plan.said]
    lines += [line for act in plan.acts if (line := _deed(act, plan))]
    if plan.new_beat:
        beat = scenario.beats[plan.state.beat]
        lines.append(f"Then: {f'{beat.location}. ' if beat.location else ''}{beat.scene or 'Something new begins.'}")
    if plan.twist:
        lines.append(f"Then: {plan.twist}")
    if plan.ending:
        lines.append(f"Then the story ends: {plan.ending.finale}")
    return "\n".join(line.strip() for line in lines)


def _deed(act: Act, plan: Plan) -> str:
    option = act.option
    if option.control:
        return option.control.instruction
    if option.kind == "finale":
        return ""
    deed = f'"{option.text}"' if option.kind == "written" else option.text
    # A line that opens with the hero's name gets copied into the story.
    by = f" by {act.hero}" if act.hero else ""
    if act.roll is None:
        return f"Action{by}: {deed}"
    result = {
        "triumph": "It works better than anyone hoped",
        "success": "It works",
        "cost": "It works, but at a price",
        "failure": "It fails, and things get worse",
    }[act.roll.outcome]
    if act.hero and act.harm:
        hurt = "badly hurt" if act.harm >= _HARD_BLOW else "hurt"
        result += f": {act.hero} is {hurt if plan.state.health_of(act.hero) else 'struck down and cannot go on'}"
    if option.kind == "written" and act.roll.outcome != "failure" and not plan.ending:
        result += ". It goes only as far as is plausible, and does not settle the story"
    return f"Attempt{by}: {deed}\nOutcome: {result}."


def situation(scenario: Scenario, plan: Plan, *, timed: bool) -> str:
    state = plan.state
    lines = [f"Heroes: {'; '.join(_hero(hero, plan) for hero in plan.party)}."] if plan.party else []
    if state.location and not plan.new_beat:
        lines.append(f"Place: {state.location}.")
    if state.inventory:
        lines.append(f"Carried: {', '.join(state.inventory)}.")
    if scenario.meters:
        lines.append("; ".join(f"{m.name} is {state.meters[m.name]} of {m.max}" for m in scenario.meters) + ".")
    if scenario.dice and timed and state.clock >= 50:
        lines.append(f"Time is {'almost gone' if state.clock >= 80 else 'running short'} ({scenario.clock}).")
    if happened := [flag.meaning for flag in scenario.flags if flag.name in state.flags]:
        lines.append(f"Already so: {' '.join(happened)}")
    return "\n".join(lines)


def _hero(hero: Hero, plan: Plan) -> str:
    health = plan.state.health_of(hero.name)
    notes = [hero.role, *(["down"] if health == 0 else ["wounded"] if health <= WOUNDED else [])]
    if any(act.hero == hero.name for act in plan.acts):
        notes += [f"has {item}" for item in plan.state.belongings_of(hero)]
        notes += [hero.about.rstrip(".")] if hero.about else []
    return f"{hero.name} ({', '.join(notes)})"
