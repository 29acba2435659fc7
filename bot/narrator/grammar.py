"""A GBNF grammar that admits only the replies that this turn allows.

Harm, progress and the clock are the engine's, so the model has no line for them. Prose is bounded in sentences:
a bound in characters cuts words in half, and KoboldCpp ignores a grammar with a large one.
"""

from collections.abc import Iterable
from typing import get_args

from bot.game import claims
from bot.game.scenario import Meter, Scenario, Skill
from bot.game.settings import REPLY_WORDS, Settings
from bot.game.turn import Plan
from bot.narrator.reply import RISKS
from bot.narrator.text import inert

PROSE = r"""
sentence ::= [^\[\]<>\n .!?。！？#`0-9-] ([^\[\]<>\n.!?。！？] | "." [0-9a-z])*
stop ::= ([.!?] | "...") ["”’'*)]?
wide-stop ::= [。！？] [」』]?
pause ::= stop (" " | "\n\n") | wide-stop "\n\n"?
end ::= stop | wide-stop
"""
_WORDS_IN_A_SENTENCE = 12


def literal(text: str) -> str:
    return '"' + "".join(c if c >= " " and c not in '"\\' else f"\\x{ord(c):02x}" for c in text) + '"'


def passage(fewest: int, most: int) -> str:
    return f"sentence (pause sentence){{{fewest - 1},{most - 1}}} end"


def _any_of(texts: Iterable[str]) -> str:
    return "(" + " | ".join(literal(inert(text)) for text in texts) + ")"


def _story(scenario: Scenario, plan: Plan, most: int, *, prompted: bool) -> str:
    """A model that skips what it is given has the hero and the plot put in its mouth, and carries on from there."""
    deed, aftermath = passage(2, max(2, most // 2)), passage(1, max(2, most // 2))
    if not prompted:
        return passage(3, most)
    hero = next((f'{literal(inert(act.hero))} " "? ' for act in plan.acts if act.hero), "")
    if plan.twist:
        return f'{hero}{deed} "\\n\\n" {literal(inert(plan.twist))} (" " {aftermath})?'
    if plan.new_beat and (place := scenario.beats[plan.state.beat].location):
        return f'{hero}{passage(1, 2)} "\\n\\n" {literal(inert(place))} " " {passage(1, most - 2)}'
    return hero + passage(3, most)


def for_turn(scenario: Scenario, settings: Settings, plan: Plan, *, prompted: bool = False) -> str:
    most = REPLY_WORDS[settings.reply] // _WORDS_IN_A_SENTENCE + 2 * max(0, len(plan.acts) - 1)
    if plan.ending:
        return f"root ::= {passage(4, most + 4)}{PROSE}"
    lines = [line for meter in scenario.meters if (line := _meter_line(meter, plan))]
    if claims.may_move(scenario, plan):
        lines.append('"location: " name')
    if claims.may_gain(plan):
        lines += ['"gained: " name'] * 2
    if held := plan.state.held(plan.party):
        lines.append(f'"lost: " {_any_of(held)}')
    if flags := claims.open_flags(scenario, plan):
        changes = (f"{flag.name} = true" for flag in flags)
        lines.append(f'"flag: " {_any_of(changes)}')
    stats = " ".join(f'({line} "\\n")?' for line in lines)
    tags = [f'"({risk}, " skill ") " ' if scenario.dice else "" for risk in RISKS]
    actions = ' "\\n" '.join(f'"{number}. " {tag}action' for number, tag in enumerate(tags, 1))
    return (
        f"root ::= {_story(scenario, plan, most, prompted=prompted)} "
        f'"\\n" "\\n"? "[STATS]\\n" {stats} "[ACTIONS]\\n" {actions}\n'
        f"skill ::= {_any_of(get_args(Skill))}\n"
        "name ::= [^\\[\\]<>()\\n .!?:;] [^\\[\\]<>()\\n.!?:;]*\n"
        f'action ::= name "."?{PROSE}'
    )


def _meter_line(meter: Meter, plan: Plan) -> str | None:
    down, up = claims.meter_room(meter, plan)
    largest = meter.step or max(1, (meter.max - meter.min) // 5)
    sizes = sorted({max(1, round(largest * tenths / 10)) for tenths in range(1, 11)})
    amounts = [f"+{size}" for size in sizes if size <= up] + [f"-{size}" for size in sizes if -size >= down]
    return f"{literal(inert(meter.name) + ': ')} {_any_of(amounts)}" if amounts else None
