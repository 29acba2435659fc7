"""A GBNF grammar that admits only the replies that this turn allows.

Harm, progress and the clock are the engine's, so the model has no line for them. Prose is bounded in sentences:
a bound in characters cuts words in half, and KoboldCpp ignores a grammar with a large one.
"""

from collections.abc import Iterable
from typing import get_args

from bot.game.heroes import Skill
from bot.game.meters import Meter
from bot.game.rules import claims
from bot.game.scenario import Scenario
from bot.game.settings import REPLY_WORDS, Settings
from bot.game.turn import Plan
from bot.narrator.parser import RISKS
from bot.narrator.text import escape, is_english

# A paragraph may close on a speech or an *action* with no full stop. A model that is kept from ending there rambles.
PROSE = r"""
sentence ::= [^\[\]<>\n .!?。！？#`0-9-] ([^\[\]<>\n.!?。！？] | "." [0-9a-z])*
stop ::= ([.!?] | "...") ["”’'*)]?
wide-stop ::= [。！？] [」』]?
loose-end ::= ["”*…]
pause ::= stop (" " | "\n\n") | wide-stop "\n\n"? | loose-end "\n\n"
end ::= stop | wide-stop | loose-end
"""
_NOT_IN_AN_ACTION = r'\[\]<>()\n.!?:;,"“”'
_UNSPOKEN = r"""
clause ::= [a-z] [^\[\]<>\n.!?,*"“”]*
deed ::= [^\[\]<>\n .!?#`0-9*"“”'‘-] [^\[\]<>\n.!?*"“”]* [.!]
"""
_OPENINGS = {"failure": '"tries to " clause ", but "', "cost": 'clause ", but "'}
_WORDS_IN_A_SENTENCE = 12


def literal(text: str) -> str:
    return '"' + "".join(c if c >= " " and c not in '"\\' else f"\\x{ord(c):02x}" for c in text) + '"'


def passage(fewest: int, most: int) -> str:
    return f"sentence (pause sentence){{{fewest - 1},{most - 1}}} end"


def _any_of(texts: Iterable[str]) -> str:
    return "(" + " | ".join(literal(escape(text)) for text in texts) + ")"


def _story(scenario: Scenario, plan: Plan, most: int, *, prompted: bool) -> str:
    """A model that skips what it is given has the hero and the plot put in its mouth."""
    if not prompted:
        return passage(3, most)
    half = max(2, most // 2)
    deed = f'{_attempt(scenario, plan, half)} "\\n\\n"'
    if plan.twist:
        # Forced words are spelt in odd tokens, and prose that carries on from many of them can turn to gibberish.
        return f"{deed} {literal(escape(plan.twist))}"
    if plan.new_beat and (place := scenario.beats[plan.state.beat].location):
        return f'{deed} {literal(escape(place))} " " {passage(1, most - 2)}'
    return f"{deed} {passage(1, half)}"


def _attempt(scenario: Scenario, plan: Plan, most: int) -> str:
    """In English, it has no speech to put in a hero's mouth, and its first sentence follows the roll."""
    act = next((act for act in plan.acts if act.hero), None)
    if act is None or act.hero is None:
        return passage(2, most)
    hero = literal(escape(act.hero))
    if not is_english(scenario.opening or scenario.system_prompt):
        return f'{hero} " "? {passage(2, most)}'
    opening = _OPENINGS.get(act.roll.outcome, "") if act.roll else ""
    return f'{hero} " " {opening} deed (" " deed){{1,{most - 1}}}'


def dictated(scenario: Scenario, plan: Plan) -> str:
    """The author's words that a prompted turn must hold."""
    return _authored_finale(scenario, plan) or escape(plan.twist or "")


def _authored_finale(scenario: Scenario, plan: Plan) -> str:
    """The engine's own plain endings are instructions, and not fit to be shown."""
    return escape(plan.ending.finale) if plan.ending and plan.ending in scenario.endings else ""


def for_turn(scenario: Scenario, settings: Settings, plan: Plan, *, prompted: bool = False) -> str:
    most = REPLY_WORDS[settings.reply] // _WORDS_IN_A_SENTENCE + 2 * max(0, len(plan.acts) - 1)
    if finale := prompted and _authored_finale(scenario, plan):
        acted = any(act.option.kind != "finale" for act in plan.acts)
        deed = f'{_attempt(scenario, plan, 2)} "\\n\\n" ' if acted else ""
        return f"root ::= {deed}{literal(finale)}{PROSE}{_UNSPOKEN}"
    if plan.ending:
        return f"root ::= {passage(4, most + 4)}{PROSE}"
    story = _story(scenario, plan, most, prompted=prompted)
    blocks = f'"[STATS]\\n" {_stats(scenario, plan)} {_actions(scenario)}'
    return f'root ::= {story} "\\n" "\\n"? {blocks}{_UNSPOKEN}'


def for_options(scenario: Scenario) -> str:
    return f"root ::= {_actions(scenario)}"


def _stats(scenario: Scenario, plan: Plan) -> str:
    """Given the choice, a model stops reporting. So it must answer for items, if only with "none", and for meters
    where they are the whole game. Beside dice, a meter that had to be answered for would only echo the roll."""
    lines = [f'({line} "\\n"){"?" * scenario.dice}' for meter in scenario.meters if (line := _meter_line(meter, plan))]
    if claims.may_move(scenario, plan):
        lines.append('("location: " name "\\n")?')
    if claims.may_gain(plan):
        lines.append('("gained: " name "\\n"){1,2}')
    if held := plan.state.held(plan.party):
        lines.append(f'"lost: " {_any_of([*held, "none"])} "\\n"')
    if flags := claims.open_flags(scenario, plan):
        changes = (f"{flag.name} = true" for flag in flags)
        lines.append(f'("flag: " {_any_of(changes)} "\\n")?')
    return " ".join(lines)


def _actions(scenario: Scenario) -> str:
    """The end of a root rule, and the rules that it needs.

    An action has no capital. Given one, a small model opens with a name and describes an event instead.
    """
    tags = [f'"({risk}, " skill ") " ' if scenario.dice else "" for risk in RISKS]
    actions = ' "\\n" '.join(f'"{number}. " {tag}action' for number, tag in enumerate(tags, 1))
    return (
        f'"[ACTIONS]\\n" {actions}\n'
        f"skill ::= {_any_of(get_args(Skill))}\n"
        "name ::= [^\\[\\]<>()\\n .!?:;,] [^\\[\\]<>()\\n.!?:;,]*\n"
        f'action ::= [^A-Z {_NOT_IN_AN_ACTION}] [^{_NOT_IN_AN_ACTION}]* (", " [^{_NOT_IN_AN_ACTION}]+)? "."?{PROSE}'
    )


def _meter_line(meter: Meter, plan: Plan) -> str | None:
    down, up = claims.meter_room(meter, plan)
    largest = meter.step or max(1, (meter.max - meter.min) // 5)
    sizes = sorted({max(1, round(largest * tenths / 10)) for tenths in range(1, 11)})
    amounts = [f"+{size}" for size in sizes if size <= up] + [f"-{size}" for size in sizes if -size >= down]
    return f"{literal(escape(meter.name) + ': ')} {_any_of(['+0', *amounts])}" if amounts else None
