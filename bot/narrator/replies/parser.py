"""Reading a finished reply. Servers drop grammars silently and some have none, so nothing is trusted."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.game.scenario import Scenario
from bot.game.story.effect import Effect
from bot.game.turn import Plan
from bot.narrator.replies import prose, standing, stats


class ParsedReply(NamedTuple):
    narration: str
    """Empty if the model told no story, or refused to."""
    claims: tuple[Effect, ...]
    """What the narration bears out. The rules have yet to bound them."""
    actions: str
    """The block as it was written."""


def parse(text: str, scenario: Scenario, plan: Plan, *, blocks: bool = True, stop: Sequence[str] = ()) -> ParsedReply:
    """`blocks` is whether they were asked for, and so may have been written without their markers."""
    meters = [meter.name for meter in scenario.meters]
    story, changes, actions = prose.sections(text, meters if blocks else None)
    for sequence in stop:
        story = story.strip().partition(sequence)[0]
    if not (story := standing.without(prose.before_a_loop(prose.finished(story)), meters)):
        return ParsedReply("", (), "")
    return ParsedReply(story, stats.read(changes, story, scenario, plan), actions)


def with_blocks(told: ParsedReply, text: str, scenario: Scenario, plan: Plan) -> ParsedReply:
    """`text` answers the request for a scene's blocks."""
    _, changes, _ = prose.sections(text, [meter.name for meter in scenario.meters])
    claims = stats.read(changes, told.narration, scenario, plan)
    return told._replace(claims=claims or told.claims, actions=actions_of(text))


def actions_of(text: str) -> str:
    """The options in a reply that was asked for nothing else, and so may have no marker and no numbers."""
    story, _, actions = prose.sections(text)
    return actions or story.strip()
