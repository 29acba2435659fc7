"""Reading a finished reply. Servers drop grammars silently and some have none, so nothing is trusted."""

from collections.abc import Collection
from typing import NamedTuple

from bot.game.scenario import Scenario
from bot.game.story.effects import Effect
from bot.game.turn import Plan
from bot.narrator.replies import prose, standing, stats


class ParsedReply(NamedTuple):
    narration: str
    """Empty if the model told no story, or refused to."""
    claims: tuple[Effect, ...]
    """What the narration bears out. The rules have yet to bound them."""
    actions: str
    """The block as it was written."""


def parse(text: str, scenario: Scenario, plan: Plan, *, cut_off: bool = False) -> ParsedReply:
    story, changes, actions = _whole_sections(text, [meter.name for meter in scenario.meters], cut_off)
    if not story or prose.is_refusal(story):
        return ParsedReply("", (), "")
    return ParsedReply(story, stats.read(changes, story, scenario, plan), actions)


def with_blocks(told: ParsedReply, text: str, scenario: Scenario, plan: Plan, *, cut_off: bool) -> ParsedReply:
    """`text` answers the request for a scene's blocks."""
    _, changes, _ = _whole_sections(text, [meter.name for meter in scenario.meters], cut_off)
    claims = stats.read(changes, told.narration, scenario, plan)
    return told._replace(claims=told.claims + claims, actions=actions_of(text, cut_off=cut_off))


def actions_of(text: str, *, cut_off: bool) -> str:
    """From a reply that was asked for nothing else, and so may be a list with no marker and no numbers."""
    story, _, actions = prose.sections(text.rpartition("\n")[0] if cut_off else text)
    return actions or ("" if prose.is_refusal(story.strip()) else story.strip())


def _whole_sections(text: str, meters: Collection[str], cut_off: bool) -> tuple[str, str, str]:
    """Without the sentence or the line in which the reply was cut off."""
    story, changes, actions = prose.sections(prose.without_open_bracket(text) if cut_off else text, meters)
    in_blocks = bool(changes or actions) or "[STATS]" in text
    if cut_off and in_blocks:
        _, changes, actions = prose.sections(text.rpartition("\n")[0], meters)
    return standing.without(prose.finished(story, cut_off and not in_blocks), meters), changes, actions
