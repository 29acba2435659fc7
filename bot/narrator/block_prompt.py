"""Asking for what follows a scene: its changes, and words for the options that the rules want."""

from bot.game.rules import claims, offers, spotlight
from bot.game.rules.goals import Course
from bot.game.rules.offers import Offer
from bot.game.scenario import Choice, Scenario
from bot.game.settings import Settings
from bot.game.story.heroes import Hero
from bot.game.turn import Plan
from bot.narrator import grammar, plan_text
from bot.narrator.past import Past, stats_rules
from bot.narrator.request import Message, Request
from bot.narrator.text import escape

BLOCK_TOKENS = 240
OPTION_TOKENS = 200
# Cooler, a small model copies the examples. With a story's penalties for repetition, its options ramble.
_OPTIONS_TEMPERATURE = 0.4


def next_hero(settings: Settings, plan: Plan) -> Hero | None:
    """Nobody in particular when everyone acts."""
    lead = (
        spotlight.next_lead(plan, plan.state, plan.party) if settings.mode == "vote" or len(plan.party) == 1 else None
    )
    return next((hero for hero in plan.party if hero.name == lead), None)


def offers_after(course: Course, plan: Plan) -> list[Offer]:
    return [] if plan.ending else offers.wanted(course, plan.state, plan.party, next_hero(course.settings, plan))


def to_write(course: Course, plan: Plan, *, trusted: bool = True) -> list[Offer]:
    """Those that need new words."""
    new = offers.besides(offers_after(course, plan), plan.kept)[0]
    if trusted:
        return new
    new = offers.side_goals_as_written(new)[0]
    return offers.with_skills(new, plan.state) if course.scenario.dice else new


def ready_worded(course: Course, plan: Plan, *, trusted: bool) -> list[Choice]:
    """Those that the model is not asked for, and that were not on the last ballot."""
    return [] if trusted else offers.side_goals_as_written(to_write(course, plan))[1]


def for_blocks(past: Past, plan: Plan, asked: Request, narration: str) -> Request:
    """It extends the scene's prompt, which the server has just read."""
    trusted = past.trusted
    wanted = to_write(past.course, plan, trusted=trusted)
    rules = grammar.for_blocks(past.scenario, plan, wanted, trusted=trusted, opener=_opener(past))
    return Request(
        _after(asked, narration, ask_for_blocks(past, plan)),
        BLOCK_TOKENS,
        rules,
        creative=False,
        temperature=_OPTIONS_TEMPERATURE,
        passing=3,
    )


def for_options(past: Past, plan: Plan, asked: Request, narration: str) -> Request:
    """For a reply that offered none. It extends that reply's prompt, which the server has just read."""
    question = f"Write nothing but {what_to_offer(past, plan)}"
    return Request(
        _after(asked, narration, question),
        OPTION_TOKENS,
        grammar.for_options(past.scenario, to_write(past.course, plan, trusted=past.trusted)),
    )


def _opener(past: Past) -> str:
    return "" if past.trusted or past.language else f"{plan_text.OPENER} "


def _after(asked: Request, narration: str, question: str) -> tuple[Message, ...]:
    return (*asked.messages, Message("assistant", escape(narration)), Message("user", question))


def ask_for_blocks(past: Past, plan: Plan) -> str:
    lines = [
        *map(escape, open_flags(past.scenario, plan)),
        *stats_rules(past.scenario, "Pause the story, and write", items=past.trusted),
        f"Then write {what_to_offer(past, plan)}",
    ]
    return "\n".join(lines)


def open_flags(scenario: Scenario, plan: Plan) -> list[str]:
    flags = "; ".join(f"{flag.name} ({flag.meaning})" for flag in claims.open_flags(scenario, plan))
    return [f"Flags not yet true: {flags}"] if flags else []


def what_to_offer(past: Past, plan: Plan) -> str:
    course, scenario = past.course, past.scenario
    if not (wanted := to_write(course, plan, trusted=past.trusted)):
        return "[ACTIONS] with nothing under it."
    hero = next_hero(course.settings, plan)
    whose = f" for {plan_text.sheet(hero, plan.state, whole=past.trusted)}" if hero else ""
    asked = "\n".join(plan_text.leads(wanted))
    if not past.blocks_apart:
        return f"[ACTIONS]{escape(whose)}. Finish each line with a new, short command that fits it:\n{escape(asked)}"
    # The history holds no options, and without an example a small model goes on telling the story.
    names_skill, opener = scenario.dice and past.trusted, _opener(past)
    example = "\n".join(
        f"{n}. ({manner}) {opener + text.lower() if opener else text}{f' ({how})' * names_skill}"
        for n, (text, (manner, how)) in enumerate(plan_text.EXAMPLES.items(), 1)
    )
    means = f", then how it is done ({', '.join(plan_text.MEANS)})" if names_skill else ""
    return (
        f"[ACTIONS]{escape(whose)}: what to try next, as buttons. Each is a terse command of four to nine words that "
        f"begins with {opener.strip() or 'a verb'}{means}. "
        f"From another story:\nGoal: Catch the comet\n{example}\nFinish each line as briefly"
        f"{f' in {past.language}' if past.language else ''}, naming people and things in this scene:\n{escape(asked)}"
    )
