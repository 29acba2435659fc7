"""Telling a reply's story from its blocks, while it is still arriving.

Everything here is a function of the whole text so far, so how the stream was split cannot matter.
"""

import re

from bot.narrator.text import sentences

_REASONING = re.compile(
    r"(?:<(?:think|thinking|reasoning|seed:think)>|\[THINK\]|<\|channel\|?>(?:thought|analysis))"
    r".*?(?:</(?:think|thinking|reasoning|seed:think)>|\[/THINK\]|<channel\|>|final<\|message\|>|\Z)",
    re.I | re.S,
)
_UNOPENED_REASONING = re.compile(r"\A.*</think>", re.I | re.S)
_OWN_HEADER = re.compile(r"\A\s*(?:<[^<>\n]{1,40}>\s*(?:(?:assistant|model)(?=[\n<]))?\s*)+")
# Whatever follows one of these is the model playing someone else's part.
_END_OF_TURN = re.compile(
    r"<[|｜][^<>\n]{1,40}>|<(?:end_of_turn|start_of_turn|turn\||/s|eos)>|\[/?INST\]|### Instruction"
)
_TAG = re.compile(r"</?[a-z][\w:|]{0,30}/?>", re.I)
_DECOR = r"[*_#`>= \t-]"
_STATS, _ACTIONS = "stats?|status", "actions?|options|choices"
_MARKER = re.compile(
    rf"[*_#`]{{0,8}}[ \t]?[\[【]\s?(/?)[*_]{{0,3}}(?:({_STATS})|{_ACTIONS})[*_]{{0,3}}\s?[\]】][*_`:]*"
    rf"|^{_DECOR}{{0,12}}(?:({_STATS})|{_ACTIONS})(?:[*_` \t]*:[*_`]*|[*_`= \t-]*$)",
    re.I | re.M,
)
# Without a grammar, models often leave the marker out.
_UNMARKED_STATS = re.compile(
    rf"^{_DECOR}{{0,12}}(?:(?:location|gained|lost|flag)[*_]*:|[^\n:.\"]{{1,40}}:[*_ ]*[+-]?\d+%? *$)", re.I | re.M
)
_UNMARKED_ACTIONS = re.compile(rf"^{_DECOR}{{0,12}}1[.)][*_]*\s", re.M)
# A line of the cue, said back. It is not story, and its outcome may not be the one that was rolled.
_CUE = re.compile(r"^(?:(?:Attempt|Action)(?: by [^:\n]{1,32})?|Outcome|Aim|Bear in mind):.*\n*|^Then: ?", re.M)
_OPEN_BRACKET = re.compile(r"[\[<【][^\]>】\n]{0,40}\Z")
_TRAILING_DECOR = "*_#`>=- \t\n"
# Each looks behind, so that a long run is tried from its first character alone.
_CLOSING_DECOR = re.compile(r"(?<![*_#`=\s-])((?:[*_#`=-]|[^\S\n])*+)\n[*_#`=\s-]*+\Z")
_PROMPTING = re.compile(r"(?<![*_])[*_]*+(?:So,? )?What (?:do|will|would|does) [\w' ]{1,30}\?[*_]*\s*\Z")
_STOPS = tuple(".!?…。！？\"”’'»」*")


def strip_reasoning(text: str) -> str:
    """A reply without its reasoning or its template's control tokens."""
    text = _REASONING.sub("", text.replace("\r\n", "\n"))
    text = _OWN_HEADER.sub("", _UNOPENED_REASONING.sub("", text))
    return _TAG.sub("", _END_OF_TURN.split(text, 1)[0])


def sections(text: str) -> tuple[str, str, str]:
    """The story, the last stats block and the last actions block."""
    text = _CUE.sub("", strip_reasoning(text))
    markers = list(_MARKER.finditer(text))
    story, blocks = text[: markers[0].start()] if markers else text, {}
    for marker, end in zip(markers, [*(m.start() for m in markers[1:]), len(text)], strict=False):
        if not marker[1]:
            blocks["stats" if marker[2] or marker[3] else "actions"] = text[marker.end() : end]
    story, actions = _split_at(_UNMARKED_ACTIONS, story)
    story, stats = _split_at(_UNMARKED_STATS, story)
    stats, after_stats = _split_at(_UNMARKED_ACTIONS, blocks.get("stats", stats))
    return story, stats, blocks.get("actions", actions or after_stats)


def _split_at(pattern: re.Pattern[str], text: str) -> tuple[str, str]:
    found = pattern.search(text)
    return (text[: found.start()], text[found.start() :]) if found else (text, "")


def visible(text: str) -> str:
    """What may be shown of an unfinished reply: nothing that could yet turn out to begin a block."""
    settled, _, line = _OPEN_BRACKET.sub("", text).rpartition("\n")
    might_be_a_field = len(line) < 60 and not re.search(r"[^\d\s][.,!?。、]", line) and len(line.split()) < 6
    story = sections(f"{settled}\n{'' if might_be_a_field else line}")[0]
    return _tidy(story.rstrip(_TRAILING_DECOR))


def finished(story: str, cut_off: bool) -> str:
    story = _PROMPTING.sub("", _CLOSING_DECOR.sub(r"\1", story)).strip()
    if cut_off and not story.endswith(_STOPS) and len(parts := sentences(story)) > 1:
        story = story.removesuffix(parts[-1])
    return (
        "\n".join(map(_close_quote, _tidy(story).split("\n")))
        if any(character.isalnum() for character in story)
        else ""
    )


def _close_quote(paragraph: str) -> str:
    """The grammar counts sentences, so it can end a paragraph in the middle of a speech."""
    return f'{paragraph}"' if paragraph.count('"') % 2 and re.search(r'(?:^|\s)"[^"]*[.!?]$', paragraph) else paragraph


def _tidy(story: str) -> str:
    return re.sub(
        r"\n{3,}",
        "\n\n",
        "\n".join(re.sub(r"\s\s+", " ", line.strip()) for line in story.replace("\0", "").split("\n")),
    ).strip()
