"""Asking for what follows a scene: its changes, and words for the options that the rules want."""

from bot.game.asides.free_moves import Talk
from bot.game.rules import claims
from bot.game.scenario import Scenario
from bot.game.story.items import labels
from bot.game.turn import Plan
from bot.narrator import grammar, plan_text
from bot.narrator.past import Past, stats_rules
from bot.narrator.request import Request
from bot.narrator.text import escape

BLOCK_TOKENS = 240
OPTION_TOKENS = 200
# Cooler, a small model copies the examples. With a story's penalties for repetition, its options ramble.
_OPTIONS_TEMPERATURE = 0.4


def for_blocks(past: Past, plan: Plan, asked: Request, narration: str) -> Request:
    """The request for a scene's blocks. It extends the scene's prompt, which the server has just read."""
    offers = past.wanted(plan).to_write
    rules = grammar.for_blocks(past.scenario, plan, offers, trusted=past.trusted, opener=past.opener)
    return Request(
        asked.followed_by(narration, ask_for_blocks(past, plan)),
        BLOCK_TOKENS,
        rules,
        creative=False,
        temperature=_OPTIONS_TEMPERATURE,
        passing=3,
    )


def for_options(past: Past, plan: Plan, asked: Request, narration: str) -> Request:
    """Asks for the options that a reply left out. It extends that reply's prompt, which the server has just read."""
    question = f"Write nothing but {what_to_offer(past, plan)}"
    rules = grammar.for_options(past.scenario, past.wanted(plan).to_write)
    return Request(asked.followed_by(narration, question), OPTION_TOKENS, rules)


def ask_for_blocks(past: Past, plan: Plan) -> str:
    lines = [
        *map(escape, open_flags(past.scenario, plan)),
        *stats_rules(past.scenario, "Pause the story, and write", trusted=past.trusted),
        f"Then write {what_to_offer(past, plan)}",
    ]
    return "\n".join(lines)


def open_flags(scenario: Scenario, plan: Plan) -> list[str]:
    flags = "; ".join(f"{flag.name} ({flag.meaning})" for flag in claims.open_flags(scenario, plan))
    return [f"Flags not yet true: {flags}"] if flags else []


def what_to_offer(past: Past, plan: Plan) -> str:
    scenario, wanted = past.scenario, past.wanted(plan)
    if not wanted.to_write:
        return "[ACTIONS] with nothing under it."
    whose = f" for {plan_text.sheet(wanted.hero, plan.state, whole=False, gear=True)}" if wanted.hero else ""
    whose += f", with {', '.join(labels(plan.state.inventory))} to hand" if plan.state.inventory else ""
    asked = "\n".join(plan_text.leads(wanted.to_write))
    if not past.blocks_apart:
        return f"[ACTIONS]{escape(whose)}. Finish each line with a new, short command that fits it:\n{escape(asked)}"
    # The history holds no options, and without an example a small model goes on telling the story.
    example = "\n".join(
        f"{n}. {past.opener}{text.lower() if past.opener else text}{f' ({tags})' * scenario.dice}"
        for n, (text, tags) in enumerate(plan_text.EXAMPLES.items(), 1)
    )
    has_talked = any(isinstance(aside, Talk) for aside in plan.asides)
    tags = f", then how ({', '.join(plan_text.MEANS)}) and its risk (safe, risky, bold)"
    return (
        f"[ACTIONS]{escape(whose)}: different ways on from this moment. Each is a command of four to nine words"
        f"{tags * scenario.dice}. From another story:\nGoal: Catch the comet\n{example}\nFinish each line as briefly"
        f"{f' in {past.language}' if past.language else ''}, naming any item that it takes"
        f"{', and asking nothing that was answered above' * has_talked}:\n{escape(asked)}"
    )
