"""The two usual ways to give a model a past, to measure Hearthtale's against."""

from collections.abc import Sequence

from bot.game.turn import Turn
from bot.llm.client.server import ModelServer
from bot.narrator import questions
from bot.narrator.request import Message, Request

REFERENCE_EVERY = 5
_REFERENCE_TURNS = 14
_QUESTION_TOKENS = 40
_SUMMARY_TOKENS = 300


def rewrite(summary: str, turns: Sequence[Turn]) -> Request:
    """The reference design's call, made after every fifth turn."""
    rules = (
        "You keep the running summary of a story. Rewrite the summary so that it includes the new scenes, in about "
        "180 words. Keep names, promises, and where things are. Reply with the summary alone."
    )
    scenes = "\n".join(turn.narration for turn in turns)
    asked = f"Summary so far:\n{summary}\n\nNew scenes:\n{scenes}\n\nWrite the new summary."
    return Request((Message("system", rules), Message("user", asked)), _SUMMARY_TOKENS, creative=False)


def reference(summary: str, turns: Sequence[Turn]) -> list[str]:
    return questions.notes(summary, turns[-_REFERENCE_TURNS:], ())


async def truncated(turns: Sequence[Turn], server: ModelServer) -> list[str]:
    """As many of the latest scenes as the context holds, with nothing but their prose."""
    context = (await server.connect()).context
    fits, too_many = 1, len(turns) + 1
    while too_many - fits > 1:
        tried = (fits + too_many) // 2
        request = questions.request(questions.notes("", turns[-tried:], ()), "", ())
        needed = await server.count(request.messages) + _QUESTION_TOKENS + request.max_tokens
        fits, too_many = (tried, too_many) if needed <= context else (fits, tried)
    return questions.notes("", turns[-fits:], ())
