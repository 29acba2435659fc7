"""Dividing a turn that is too long for the model's context, and joining what is told of it."""

import math
from collections.abc import Iterator

from bot.game.person import Speech
from bot.game.story.state import State
from bot.game.turn import Plan
from bot.narrator.replies.parser import ParsedReply


def shorter_and_shorter(plan: Plan, before: State) -> Iterator[Plan]:
    """The whole turn, then its first half, its first third and so on, and last one act with less and less speech."""
    part, acts = plan, len(plan.acts)
    yield part
    for size in dict.fromkeys(math.ceil(acts / shares) for shares in range(2, acts + 1)):
        # The plot moves on only in the last part.
        yield (
            part := plan.but(
                acts=plan.acts[:size],
                said=tuple(speech for speech in plan.said if _beside(speech, plan) < size),
                state=plan.state.but(
                    scene=before.scene,
                    detour=before.detour,
                    location=before.location,
                    site=before.site,
                    reroutes=before.reroutes,
                    goals_done=before.goals_done,
                ),
                achieved=(),
                effects=(),
                new_scene=False,
                twist=None,
                ahead=(),
                news=None,
                ending=None,
            )
        )
    while told := [aside for aside in part.asides if not aside.is_private]:
        yield (part := part.but(asides=tuple(aside for aside in part.asides if aside is not told[0])))
    while part.said:
        yield (part := part.but(said=part.said[:-1]))


def _beside(speech: Speech, plan: Plan) -> int:
    """The act that a speech is told with: its speaker's, if they have one."""
    for place, act in enumerate(plan.acts):
        if act.hero == speech.hero if speech.hero else act.option.author == speech.author:
            return place
    return plan.said.index(speech) % len(plan.acts)


def rest(plan: Plan, told: Plan) -> Plan | None:
    size = len(told.acts)
    if size == len(plan.acts):
        return None
    said = tuple(speech for speech in plan.said if _beside(speech, plan) >= size)
    return plan.but(acts=plan.acts[size:], said=said, asides=tuple(a for a in plan.asides if a.is_private))


def joined(first: ParsedReply, then: ParsedReply) -> ParsedReply:
    return ParsedReply(f"{first.narration}\n\n{then.narration}", first.claims + then.claims, then.actions)
