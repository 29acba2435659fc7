"""A story as a file: a book in HTML or Markdown, or a save."""

import gzip
import re
from typing import Literal

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from bot.library.wording import one_line
from bot.table.book import lay_out
from bot.table.save import Save, write_save

Kind = Literal["book", "markdown", "save"]
SUFFIXES: dict[Kind, str] = {"book": ".html", "markdown": ".md", "save": ".save"}

_EMPHASIS = re.compile(r"(\*{1,2})([^*\s](?:[^*]*[^*\s])?)\1")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>#|~&$@]|:(?=//)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= |$)")


def export(save: Save, kind: Kind) -> bytes:
    """Takes seconds for a long story, so it belongs in a thread."""
    if kind == "save":
        return gzip.compress(write_save(save), compresslevel=6, mtime=0)
    templates = _HTML if kind == "book" else _TEXT
    return templates.get_template(f"book{SUFFIXES[kind]}").render(book=lay_out(save)).encode()


def _html_prose(text: str) -> Markup:
    return Markup(_EMPHASIS.sub(r"<em>\2</em>", escape(one_line(text))))


def _markdown(text: object) -> str:
    return text if isinstance(text, Markup) else _MARKDOWN.sub(r"\\\g<0>", one_line(str(text)))


def _markdown_prose(text: str) -> Markup:
    pieces = _EMPHASIS.split(one_line(text))
    # Splitting gives plain text, the stars, and what was between them, in turn.
    return Markup(
        "".join(
            f"*{piece}*" if place % 3 else piece
            for place, piece in enumerate(_MARKDOWN.sub(r"\\\g<0>", piece) for piece in pieces)
            if place % 3 != 1
        )
    )


_SHARED = Environment(
    loader=PackageLoader("bot.table"), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)
_HTML = _SHARED.overlay(autoescape=True)
# As with HTML, every value is escaped unless a filter has already done it.
_TEXT = _SHARED.overlay(finalize=_markdown)
_SHARED.filters |= {"html_prose": _html_prose, "markdown_prose": _markdown_prose}
