"""Having someone in the scene answer a player.

The prompt is not the table's, which holds the author's secrets. It has what the players have been shown and what this
person is willing to tell, so no words can draw out anything else.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bot.game.asides.aside import Aside
from bot.game.asides.free_moves import LONGEST_ANSWER, Talk
from bot.game.course import presence
from bot.game.story.characters import REGARD, Character
from bot.game.story.heroes import Hero
from bot.game.story.state import State
from bot.narrator import questions, recall
from bot.narrator.past import Past, limits
from bot.narrator.replies import prose
from bot.narrator.request import Message, Request
from bot.narrator.text import escape, words

_ANSWER_TOKENS = 130
_REMEMBERED = 4
_QUOTES = '"“”„«»「」'
_FEELINGS = {"pleased": 1, "unmoved": 0, "offended": -1}
_FEELING = re.compile(rf"[\[(]\s*({'|'.join(_FEELINGS)})(?:\s*\)|\b[^\[\]]*\])", re.I)


class Case(NamedTuple):
    listener: Character
    hero: Hero | None
    words: str


def request(past: Past, state: State, asides: Sequence[Aside], case: Case, recalled: Sequence[str]) -> Request:
    """`asides` are those since the last turn."""
    person, hero = case.listener, case.hero
    knows = [each.knows for each in presence.written_into(past.course, state) if person.goes_by(each.name)]
    earlier = [aside for turn in past.turns for aside in turn.plan.asides] + list(asides)
    exchanges = [aside for aside in earlier if isinstance(aside, Talk) and aside.who == person.id][-_REMEMBERED:]
    lines = [
        f"You play {person.name} in this story.",
        *recalled,
        *questions.notes(past.summary, past.turns, past.facts),
        "",
        f"You are {person.name}. {person.about or ''} You feel {REGARD[person.regard]} toward the visitors.",
        *(f"You know this, and will tell it if asked: {fact}" for fact in knows if fact),
        f"Reply with only what {person.name} says aloud, in character, in one to three short sentences and in the "
        "language of the story. Words change nothing: you hand nothing over, let nobody pass and settle nothing. If "
        "you are asked what you have not been told here, be evasive in character, and make up no new fact.",
        *limits(past.settings),
    ]
    ending = (
        "End with how their words struck you: [pleased] if they were kind or useful to you, [offended] if they were "
        "rude or threatening, and otherwise [unmoved]."
    )
    messages = [Message("system", escape("\n".join(lines)) + f"\n{ending}")]
    for aside in exchanges:
        for speech in aside.said:
            messages.append(Message("user", escape(f'{aside.hero or "A visitor"} says: "{speech.text}"')))
            messages.append(Message("assistant", f"{escape(aside.answer)} [unmoved]"))
    speaker = f"{hero.name} ({hero.role})" if hero else "A visitor"
    messages.append(Message("user", escape(f'{speaker} says to {person.name}: "{case.words}"')))
    return Request(tuple(messages), _ANSWER_TOKENS)


def visible(text: str, listener: Character) -> str:
    return _spoken(prose.visible(_without_feeling(text)), listener)


def read(text: str, listener: Character) -> tuple[str, int | None]:
    """The answer, which may be empty, and the change in regard if the model gave one."""
    feeling = _FEELING.search(text := prose.strip_reasoning(text))
    answer = recall.shortened(_spoken(prose.story_of(_without_feeling(text)), listener), LONGEST_ANSWER)
    return answer, _FEELINGS[feeling[1].lower()] if feeling else None


def _without_feeling(text: str) -> str:
    """A tag that closes a line of the answer ends it, since the model's own notes follow. Any other is taken out."""
    said, *pieces = _FEELING.split(prose.strip_reasoning(text))
    for piece in pieces[1::2]:
        if words(said) and not words(piece.partition("\n")[0]):
            return said + piece.partition("\n")[0]
        said += piece.lstrip(" ")
    return said


def _spoken(text: str, listener: Character) -> str:
    """Without the name and the quotation marks that the card adds itself."""
    text = re.sub(rf"^\W*{re.escape(listener.name)}(?: says)?\W*:[\s*]*", "", " ".join(text.split()), flags=re.I)
    return text if set(_QUOTES) & set(text[1:-1]) else text.strip(_QUOTES)
