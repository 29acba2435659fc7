"""GBNF grammars that hold a turn's blocks to what the turn allows. Its prose has none."""

from collections.abc import Iterable, Sequence

from bot.game.rules import claims
from bot.game.rules.offers import Offer
from bot.game.scenario import Scenario
from bot.game.story.character_effects import SAME_AS, SOMEONE_NEW
from bot.game.story.meters import Meter
from bot.game.turn import Plan
from bot.narrator import plan_text
from bot.narrator.replies.options import LONGEST_OPTION, RISKS
from bot.narrator.text import escape

NOBODY_KILLED = "nobody"
_NAME = r"name ::= [^\[\]<>\n| ] [^\[\]<>\n|]*"
_ACTION = rf"action ::= [^\[\]<>()\n ] [^\[\]<>()\n]{{0,{LONGEST_OPTION}}}"


def literal(text: str) -> str:
    r"""Only the escapes that every engine reads alike. In quotes, vLLM's engines misread or refuse `\xNN`."""
    escapes = {'"': r"\"", "\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
    inside = "".join(escapes.get(c, c if c >= " " else rf'" [\x{ord(c):02x}] "') for c in text)
    return f'"{inside}"' if all(c >= " " or c in escapes for c in text) else f'("{inside}")'


def any_of(texts: Iterable[str]) -> str:
    return "(" + " | ".join(literal(escape(text)) for text in texts) + ")"


def for_blocks(scenario: Scenario, plan: Plan, offers: Sequence[Offer], *, trusted: bool, opener: str = "") -> str:
    """Only a `trusted` model reports what was gained and lost. Any other says what lies here."""
    root = f'root ::= ("[STATS]\\n" {_stats(scenario, plan, trusted)})? {_actions(scenario, offers, opener)}'
    return "\n".join([root, _NAME, _ACTION])


def for_options(scenario: Scenario, offers: Sequence[Offer]) -> str:
    return f"root ::= {_actions(scenario, offers)}\n{_ACTION}"


def _stats(scenario: Scenario, plan: Plan, trusted: bool) -> str:
    meters = (meter for meter in scenario.meters if claims.is_the_models(scenario, meter))
    lines = [f'({line} "\\n")?' for meter in meters if (line := _meter_line(meter, plan))]
    if claims.may_move(scenario, plan):
        lines.append('("location: " name "\\n")?')
    # Both are admitted even where the roll forbids them, since a model that may not say what it means says nonsense.
    named = any_of(["thing: ", "exit: ", *(["gained: ", "lost: "] if trusted else [])])
    known = [*(hero.name for hero in plan.party), *(each.name for each in plan.state.characters)]
    who = any_of([SOMEONE_NEW, *(SAME_AS + name for name in known)])
    lines.append(f'(({named} name | "met: " name "| " {who}) "\\n"){{0,{6 if trusted else 4}}}')
    if mortals := claims.mortals(plan):
        lines.append(f'("killed: " {any_of([NOBODY_KILLED, *(each.name for each in mortals)])} "\\n")?')
    if flags := claims.open_flags(scenario, plan):
        lines.append(f'("flag: " {any_of(f"{flag.name} = true" for flag in flags)} "\\n")?')
    return " ".join([*lines, '"\\n"?'])


def _actions(scenario: Scenario, offers: Sequence[Offer], opener: str = "") -> str:
    """The skill and the risk follow an action's words, so that they belong to the deed."""
    tags = f' "(" {any_of(plan_text.MEANS)} ", " {any_of(RISKS)} ")"' if scenario.dice else ""
    leads = (literal(f"\n{escape(lead)} {opener}") for lead in plan_text.leads(offers, brief=True))
    return " ".join(['"[ACTIONS]"', *(f"{lead} action{tags}" for lead in leads)])


def _meter_line(meter: Meter, plan: Plan) -> str | None:
    down, up = claims.meter_room(meter, plan)
    largest = meter.step or max(1, (meter.max - meter.min) // 5)
    sizes = sorted({max(1, round(largest * tenths / 10)) for tenths in range(1, 11)})
    amounts = [f"+{size}" for size in sizes if size <= up] + [f"-{size}" for size in sizes if -size >= down]
    return f"{literal(escape(meter.name) + ': ')} {any_of(['+0', *amounts])}" if amounts else None
