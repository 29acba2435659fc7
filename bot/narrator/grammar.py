"""GBNF grammars that hold a turn's blocks to what the turn allows. Its prose has none."""

from collections.abc import Iterable, Sequence

from bot.game.rules import claims
from bot.game.rules.offers import Offer
from bot.game.scenario import Scenario
from bot.game.story.effects import SAME_AS, SOMEONE_NEW
from bot.game.story.meters import Meter
from bot.game.turn import Plan
from bot.narrator import plan_text
from bot.narrator.replies.options import LONGEST_OPTION
from bot.narrator.text import escape

_NAME = r"name ::= [^\[\]<>\n| ] [^\[\]<>\n|]*"
_ACTION = rf"action ::= [^\[\]<>()\n ] [^\[\]<>()\n]{{0,{LONGEST_OPTION}}}"
_SHORT_ACTION = rf"action ::= [^\[\]<>()\n \x22] [^\[\]<>()\n,.;:]{{0,{LONGEST_OPTION}}}"


def literal(text: str) -> str:
    r"""Only the escapes that every engine reads alike. In quotes, vLLM's engines misread or refuse `\xNN`."""
    escapes = {'"': r"\"", "\\": r"\\", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
    inside = "".join(escapes.get(c, c if c >= " " else rf'" [\x{ord(c):02x}] "') for c in text)
    return f'"{inside}"' if all(c >= " " or c in escapes for c in text) else f'("{inside}")'


def any_of(texts: Iterable[str]) -> str:
    return "(" + " | ".join(literal(escape(text)) for text in texts) + ")"


def for_blocks(scenario: Scenario, plan: Plan, offers: Sequence[Offer], *, trusted: bool, opener: str = "") -> str:
    """`trusted` is false for a model that has failed the probe. It reports no items, and its options are kept short."""
    stats = f'("[STATS]\\n" {_stats(scenario, plan, items=trusted)})?'
    root = f"root ::= {stats} {_actions(scenario, offers, opener)}"
    return "\n".join([root, _NAME, _ACTION if trusted else _SHORT_ACTION])


def for_options(scenario: Scenario, offers: Sequence[Offer]) -> str:
    return f"root ::= {_actions(scenario, offers)}\n{_ACTION}"


def _stats(scenario: Scenario, plan: Plan, *, items: bool) -> str:
    lines = [f'({line} "\\n")?' for meter in scenario.meters if (line := _meter_line(meter, plan))]
    if claims.may_move(scenario, plan):
        lines.append('("location: " name "\\n")?')
    # Both are admitted even where the roll forbids them, since a model that may not say what it means says nonsense.
    if items:
        known = [*(hero.name for hero in plan.party), *(each.name for each in plan.state.characters)]
        who = any_of([SOMEONE_NEW, *(SAME_AS + name for name in known)])
        lines.append(f'((("gained: " | "lost: ") name | "met: " name "| " {who}) "\\n"){{0,6}}')
    if flags := claims.open_flags(scenario, plan):
        lines.append(f'("flag: " {any_of(f"{flag.name} = true" for flag in flags)} "\\n")?')
    return " ".join([*lines, '"\\n"?'])


def _actions(scenario: Scenario, offers: Sequence[Offer], opener: str = "") -> str:
    """The skill follows the action's words. Named before them, it often does not fit."""
    skill = f' "(" {any_of(plan_text.MEANS)} ")"' if scenario.dice else ""
    leads = (literal(f"\n{escape(lead)} {opener}") for lead in plan_text.leads(offers))
    return " ".join(
        [
            '"[ACTIONS]"',
            *(f"{lead} action{'' if offer.skill else skill}" for lead, offer in zip(leads, offers, strict=True)),
        ]
    )


def _meter_line(meter: Meter, plan: Plan) -> str | None:
    down, up = claims.meter_room(meter, plan)
    largest = meter.step or max(1, (meter.max - meter.min) // 5)
    sizes = sorted({max(1, round(largest * tenths / 10)) for tenths in range(1, 11)})
    amounts = [f"+{size}" for size in sizes if size <= up] + [f"-{size}" for size in sizes if -size >= down]
    return f"{literal(escape(meter.name) + ': ')} {any_of(['+0', *amounts])}" if amounts else None
