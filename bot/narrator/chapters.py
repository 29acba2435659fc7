"""Summaries: when a chapter is due, how to ask for it, and whether to believe the answer."""

import re
from collections.abc import Sequence

from rapidfuzz import fuzz

from bot.game.scenario import Frozen
from bot.game.turn import Turn
from bot.narrator import grammar, prose
from bot.narrator.prompt import Past
from bot.narrator.request import Request
from bot.narrator.text import inert, sentences, words

MOST_TURNS = 12
SUMMARY_TOKENS = 600
_FEWEST_TURNS = 4
_EVENTS = 8
_SUMMARY_WORDS = 180
_LONGEST_SUMMARY = 1800
_PARTS = ("CHAPTER", "STORY", "PEOPLE", "THREADS")
_GRAMMAR = (
    f'root ::= "[CHAPTER]\\n" {grammar.passage(2, 4)} "\\n[STORY]\\n" {grammar.passage(3, 11)} '
    '"\\n[PEOPLE]" item{0,5} "\\n[THREADS]" item{0,3}\n'
    f'item ::= "\\n- " sentence end?{grammar.PROSE}'
)


class Chapter(Frozen):
    first: int
    last: int
    text: str
    so_far: str
    """The running summary, up to the end of this chapter."""
    people: tuple[str, ...] = ()
    threads: tuple[str, ...] = ()
    edited: bool = False


def is_due(unsummarised: Sequence[Turn]) -> bool:
    events = sum(
        3 * turn.plan.new_beat
        + bool(turn.claims.location)
        + len(turn.claims.gained + turn.claims.lost)
        + 2 * len(turn.claims.flags)
        + bool(turn.plan.outcomes & {"triumph", "failure"})
        for turn in unsummarised
    )
    return len(unsummarised) >= MOST_TURNS or (len(unsummarised) >= _FEWEST_TURNS and events >= _EVENTS)


def request(past: Past, turns: Sequence[Turn], previous: Chapter | None) -> Request:
    """Extends the table's own prompt, which the server has already read."""
    start = " ".join(sentences(turns[0].narration)[:1])[:120]
    earlier = f"Summary before that: {inert(previous.so_far)}\n" if previous and previous.so_far != past.summary else ""
    question = (
        f'Pause the story and write notes on the last {len(turns)} scenes, from "{inert(start)}" on.\n{earlier}'
        "Add nothing new. Use the past tense and the story's language. Keep names, promises, and where things are.\n"
        "[CHAPTER] what happened in those scenes, in three sentences\n"
        f"[STORY] the whole story from its start, in about {_SUMMARY_WORDS} words\n"
        "[PEOPLE] a list of who has been met, as - Name: who they are\n"
        "[THREADS] a list of what is still unresolved"
    )
    return Request(past.then(question), SUMMARY_TOKENS, _GRAMMAR, creative=False)


def read(text: str, past: Past, turns: Sequence[Turn], previous: Chapter | None) -> Chapter:
    """A bad summary never replaces a good one: the old stays, and the chapter is made from the turns' own words."""
    text = prose.spoken(text)
    pieces = re.split(rf"[*#\s]{{0,8}}\[({'|'.join(_PARTS)})\][*:]*", text, flags=re.I)
    parts = {name.upper(): body.strip() for name, body in zip(pieces[1::2], pieces[2::2], strict=True)}
    earlier = previous.so_far if previous else ""
    source = " ".join([past.opening.narration, earlier, *(turn.narration for turn in (*past.turns, *turns))])
    chapter, story = (_believable(parts.get(name, ""), source) for name in _PARTS[:2])
    if fuzz.ratio(story, turns[-1].narration) > 80 or len(story) < len(earlier) / 3:
        story = ""
    people, threads = (
        tuple(item for line in parts.get(name, "").splitlines() if (item := _believable(line.strip("-*• "), source, 2)))
        for name in _PARTS[2:]
    )
    gist = " ".join(sentences(turn.narration)[0] for turn in turns[:: max(1, len(turns) // 4)])
    return Chapter(
        first=turns[0].number,
        last=turns[-1].number,
        text=chapter or gist,
        so_far=story or earlier or chapter or gist,
        people=people[:8] or (previous.people if previous else ()),
        threads=threads[:5] if story or not previous else previous.threads,
    )


def _believable(text: str, source: str, fewest_words: int = 8) -> str:
    """Empty, unless it is about the story that was told."""
    story, _, actions = prose.sections(text)
    story = prose.finished(story[:_LONGEST_SUMMARY], cut_off=True)
    told, used = {word[:5] for word in words(source)}, words(story)
    telling = [word[:5] for word in used if len(word) > 3] or used
    if actions or len(used) < fewest_words or sum(word in told for word in telling) < 0.6 * len(telling):
        return ""
    return story
