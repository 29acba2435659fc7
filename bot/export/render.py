"""A story as a file: a book in HTML or Markdown, or a save."""

import base64
import gzip
import html
import re
from itertools import chain, repeat
from typing import Literal

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from bot.export.book import lay_out
from bot.export.pictures import Plates
from bot.export.save_format import Save, write_save
from bot.narrator.quoting import one_line

Kind = Literal["book", "markdown", "save"]
SUFFIXES: dict[Kind, str] = {"book": ".html", "markdown": ".md", "save": ".save"}

_EMPHASIS = re.compile(r"(\*{1,2})([^*\s](?:[^*]*[^*\s])?)\1")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>#|~&$@]|:(?=//)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= |$)")


def export(save: Save, kind: Kind, plates: Plates = ()) -> bytes:
    """Takes seconds for a long story, so it belongs in a thread."""
    if kind == "save":
        return gzip.compress(write_save(save), compresslevel=6, mtime=0)
    templates = _HTML if kind == "book" else _TEXT
    books, title = [*map(lay_out, save.adventures, chain(plates, repeat({})))], title_of(save)
    return templates.get_template(f"book{SUFFIXES[kind]}").render(books=books, title=title).encode()


def title_of(save: Save) -> str:
    return save.campaign.title if save.campaign and save.earlier else save.scenario.title


def _html_prose(text: str) -> Markup:
    return Markup(_EMPHASIS.sub(r"<em>\2</em>", html.escape(one_line(text))))


def _markdown(value: object) -> str:
    return value if isinstance(value, Markup) else _inert(one_line(str(value)))


def _markdown_prose(text: str) -> Markup:
    # Splitting gives plain text, the stars, and what was between them, in turn.
    pieces = _EMPHASIS.split(one_line(text))
    emphasised = [f"*{_inert(piece)}*" for piece in pieces[2::3]]
    return Markup("".join(_inert(a) + b for a, b in zip(pieces[::3], [*emphasised, ""], strict=True)))


def _inert(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", text)


_SHARED = Environment(
    loader=PackageLoader("bot.export"), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_HTML = _SHARED.overlay(autoescape=True)
# As with HTML, every value is escaped unless a filter has already done it.
_TEXT = _SHARED.overlay(finalize=_markdown)
_SHARED.filters |= {
    "base64": lambda data: base64.b64encode(data).decode(),
    "html_prose": _html_prose,
    "markdown_prose": _markdown_prose,
}
