"""Asking the narrator about the story, without taking a turn.

The prompt is not the table's, which holds the author's secrets. It has only what the players have been shown, so no
question, however it is worded, can draw out anything else.
"""

from collections.abc import Sequence

from bot.game.turn import Turn
from bot.narrator import prose
from bot.narrator.request import Message, Request
from bot.narrator.text import escape

NO_ANSWER = "The story has not said."
RECENT_TURNS = 2
_ANSWER_TOKENS = 120
_ASKING = "Question: "
_RULES = (
    "You answer questions about a story in one short sentence, in the language of the question, using only the notes "
    f'given. Where the notes disagree, the later scene is right. If they do not tell, reply "{NO_ANSWER}"'
)


def notes(summary: str, turns: Sequence[Turn], facts: Sequence[str]) -> list[str]:
    lines = [f"The story so far: {summary}"] if summary else []
    lines += [f"(scene {turn.number}) {turn.narration}" for turn in turns]
    return [*lines, *(f"Always true: {fact}" for fact in facts)]


def request(known: Sequence[str], question: str, recalled: Sequence[str]) -> Request:
    system = "\n".join([_RULES, "", *known]).strip()
    asked = "\n".join([*recalled, "", f"{_ASKING}{question}"]).strip()
    messages = Message("system", escape(system)), Message("user", escape(asked))
    return Request(messages, _ANSWER_TOKENS, creative=False)


def read(text: str, *, cut_off: bool = False) -> str:
    return prose.finished(prose.sections(text)[0], cut_off=cut_off) or NO_ANSWER
