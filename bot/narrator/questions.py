"""Asking the narrator about the story, without taking a turn."""

from collections.abc import Sequence

from bot.narrator import grammar, prose
from bot.narrator.prompt import Past
from bot.narrator.request import Request
from bot.narrator.text import inert

ANSWER_TOKENS = 160
NO_ANSWER = "The story has not said."


def request(past: Past, question: str, recalled: Sequence[str]) -> Request:
    lines = ["Pause the story to answer a question about it."]
    lines += ["Passages from the story, oldest first:", *recalled] if recalled else []
    lines += [
        "Answer in a sentence or two, only from what the story has told. Where it changed, give the latest. "
        f'If the story does not tell, reply "{NO_ANSWER}"',
        f"Question: {question}",
    ]
    rule = f"root ::= {grammar.passage(1, 3)}{grammar.PROSE}"
    return Request(past.then(inert("\n".join(lines))), ANSWER_TOKENS, rule, creative=False)


def read(text: str) -> str:
    return prose.finished(prose.sections(text)[0], cut_off=True) or NO_ANSWER
