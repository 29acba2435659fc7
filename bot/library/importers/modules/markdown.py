"""Markdown as people's notes have it, cut into sections at its headings and its keyed rooms."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token

from bot.library.importers.markup import plain
from bot.narrator.quoting import clip, one_line
from bot.narrator.text import words

_FRONT_MATTER = re.compile(r"\A\s*+---\n[\w-]++:(?:.*+\n)*?---$", re.M)
_COMMENT = re.compile(r"<!--[^<]*?-->|%%[^%]*+%%")
_PICTURE = re.compile(r"!\[\[[^\[\]]*+\]\]|!\[[^\[\]]*+\]\([^()]*+\)")
_WIKI_LINK = re.compile(r"\[\[(?:[^\[\]|]*\||[^\[\]|]*[/#])?([^\[\]|/#]*+)\]\]")
_LINK = re.compile(r"\[([^\[\]]*+)\]\([^()]*+\)")
_CALLOUT = re.compile(r"^\[!([\w-]+)\][+-]?[^\n]*")
_READ_OUT = ("read", "quote", "cite", "description", "boxed")
_KEY = r"(?P<key>[A-Z]{0,2}-?\d{1,3}[a-zA-Z]?)"
_KEYED = re.compile(rf"(?:(?P<word>[^\W\d]{{2,12}}) +#?)?{_KEY}(?:(?P<mark> *[.:)–—-]+) *| +|$)(?P<name>(?:\D.*)?)")
_KEY_LAST = re.compile(rf"(?P<name>.+) \({_KEY}\)")
_RUN_IN = re.compile(rf"(?:\*\*)?(?P<title>{_KEY}(?:[.:)]| [–—-])(?:\*\*)? +(?:\*\*)?[^*:.\n]{{2,50}})(?P<end>[*:.]*)")
_ROOM_WORDS = frozenset(
    words(
        "room area location hex zone chamber raum bereich ort salle pièce sala habitación área zona stanza komnata "
        "комната зал"
    )
)

_PARSER = MarkdownIt("commonmark").enable("table")


@dataclass
class Section:
    level: int
    title: str
    key: str | None = None
    """A keyed room's number, such as "4" or "B2"."""
    paragraphs: list[str] = field(default_factory=list)
    read_aloud: list[str] = field(default_factory=list)
    """The quoted passages that it opens with. A later one waits on something that the players may never do."""
    has_quote: bool = False

    @property
    def text(self) -> str:
        return "\n".join([*self.read_aloud, *self.paragraphs])


def tidy(text: str) -> str:
    """Without what is only for the note's editor: its front matter, comments, pictures and link targets."""
    text = _PICTURE.sub("", _COMMENT.sub("", _FRONT_MATTER.sub("", unicodedata.normalize("NFC", text))))
    return _LINK.sub(r"\1", _WIKI_LINK.sub(r"\1", text)).strip()


@lru_cache(maxsize=2)
def sections(markdown: str) -> list[Section]:
    found = _sections(markdown)
    if sum(each.key is not None for each in found) > 1:
        return found
    # Numbered paragraphs are more often a table of rumours, so they count only where no headings have keys.
    return _sections("\n".join(map(_with_heading, markdown.split("\n"))))


def _with_heading(line: str) -> str:
    """A line that opens with a key and a name, such as "4. Cellar: It is damp", as a heading and a paragraph."""
    if (found := _RUN_IN.match(line.strip())) is None:
        return line
    title, rest = found["title"].replace("*", ""), line.strip()[found.end() :]
    is_a_name = "*" in found[0] or title.isupper() or ":" in found["end"] or not (found["end"] or rest)
    return f"\n###### {title}\n\n{rest.strip()}" if is_a_name and len(title.split()) <= 7 else line


def _sections(markdown: str) -> list[Section]:
    found = [Section(0, "")]
    for level, is_quoted, text in _blocks(markdown):
        last = found[-1]
        if level:
            found.append(_headed(level, one_line(text)))
        elif is_quoted and len(last.paragraphs) <= 1 and not (last.read_aloud and not last.has_quote):
            last.read_aloud.append(text)
        else:
            last.paragraphs.append(text)
        last.has_quote = is_quoted
    return found


def _headed(level: int, title: str) -> Section:
    keyed = _KEYED.fullmatch(title)
    if keyed and keyed["word"] and keyed["word"].lower() not in _ROOM_WORDS:
        keyed = None
    if keyed := keyed or _KEY_LAST.fullmatch(title):
        return Section(level, clip(keyed["name"].strip(" .:") or title, 70), keyed["key"].upper())
    return Section(level, clip(title.strip(" .:"), 70))


def _blocks(markdown: str) -> Iterator[tuple[int, bool, str]]:
    """Each heading or paragraph: its level or 0, whether it is to be read aloud, and its plain text."""
    level = quotes = 0
    is_for_the_host, cells = False, list[str]()
    for token in _PARSER.parse(markdown):
        level = int(token.tag[1]) if token.type == "heading_open" else 0 if token.type == "heading_close" else level
        quotes += token.nesting if token.tag == "blockquote" else 0
        is_for_the_host &= bool(quotes)
        if token.type == "tr_close":
            yield 0, False, " | ".join(filter(None, cells))
        cells = [""] if token.type == "tr_open" else [] if token.type == "tr_close" else cells
        if token.type not in ("inline", "fence", "code_block", "html_block"):
            continue
        text = _plain(token)
        if quotes and (callout := _CALLOUT.match(text)):
            is_for_the_host, text = not callout[1].lower().startswith(_READ_OUT), text[callout.end() :]
        # A quotation that opens in bold is a sidebar or a monster's statistics.
        is_for_the_host |= bool(quotes and (level or token.content.startswith("**")))
        if cells:
            cells.append(one_line(text))
        elif words(text):
            yield 0 if quotes else level, bool(quotes) and not is_for_the_host, one_line(text)


def _plain(token: Token) -> str:
    if token.children is None:
        return plain(token.content, shown=False).text if token.type == "html_block" else token.content
    return "".join(
        "\n" if "break" in each.type else each.content * (each.type != "html_inline") for each in token.children
    )
