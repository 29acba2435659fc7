"""HTML in a card as plain text, apart from what a browser would have hidden. One pass, with no backtracking."""

import html
import re
from typing import NamedTuple

_TOKEN = re.compile(
    r"<!--(?P<comment>.*?)(?:-->|\Z)"
    r"|<(?P<closing>/)?(?P<name>[^\W\d][\w-]*+)"
    r"(?P<attributes>\s++(?:[\w-]++\s++){0,4}[\w-]++=[^<>]*+|\s++(?:open|hidden|controls))?\s*+(?P<empty>/)?>"
    r"|!\[[^\[\]]*+\]\([^()]*+\)"
    # Markdown's two ways to hide a line: an empty link, and a definition that nothing uses.
    r"|\[\]\(#?\s*+(?P<link>[^()]*+)\)|^\[(?://|comment)\]: *+(?:#|<>) *+(?P<definition>[^\n]*+)",
    re.DOTALL | re.MULTILINE,
)
_ENTITY = re.compile(r"&#?\w{2,8};")
_CLOSING = re.compile(r"</([\w-]++)")
_INVISIBLE = re.compile(r"display: *none|visibility: *hidden|(?:font-size|opacity): *0(?![.\d])|\shidden\b")
_CODE = {"style", "script", "svg", "head"}
_THOUGHTS = {"think", "thinking", "secret", "hidden"}
_BLOCKS = {"p", "div", "details", "summary", "table", "tr", "ul", "ol", "li", "blockquote", "pre", "section", "center"}
_BLOCKS |= {"h1", "h2", "h3", "h4", "h5", "h6", "header", "footer", "caption", "html", "body", "figure", "button"}
_VOID = {"br", "hr", "img", "input", "meta", "source"}
_INLINE = {"a", "b", "i", "u", "s", "q", "em", "strong", "span", "font", "small", "big", "sub", "sup", "code", "mark"}
_INLINE |= {"td", "th", "tbody", "thead", "tfoot", "del", "ins", "label", "audio", "video", "iframe", "progress"}
_HTML = _CODE | _BLOCKS | _VOID | _INLINE
_CSS = re.compile(r"\{[^{}:]*+:|@import")
_BREAK = "\x01"
_BREAKS = re.compile(r"(?<!\s)\s*+\x01[\s\x01]*+|\x01")


class Plain(NamedTuple):
    text: str
    hidden: list[str]
    had_markup: bool


def plain(text: str, *, shown: bool) -> Plain:
    """The text without HTML. Unless it is `shown`, it keeps its hidden parts and its author's own tags."""
    closed = {name.lower() for name in _CLOSING.findall(text)}
    kept: list[str] = []
    hidden: list[str] = []
    into, inside, depth, copied, cells, found = kept, "", 0, 0, 0, False
    for token in _TOKEN.finditer(text):
        name = (token["name"] or "").lower()
        # A prompt may have a <style> of its own, about the prose.
        own = name not in _HTML or (name == "style" and not shown and not _is_css(text, token) and inside != name)
        if name and own and not (shown and (name in closed or token["empty"] or token["attributes"])):
            continue
        into.append(text[copied : token.start()])
        copied, found = token.end(), True
        if not name:
            secret = token["comment"] or (token["link"] or token["definition"] or "").strip("'\"() ")
            (hidden if shown else into).append(f"{secret}\n" if shown else secret.strip())
        elif inside:
            depth += (name == inside) * (-1 if token["closing"] else 1)
            if not depth:
                into.append("\n" * (into is hidden))
                into, inside = kept, ""
        elif not (token["closing"] or token["empty"]) and name in closed and (name in _CODE or _hides(token, shown)):
            into, inside, depth = [] if name in _CODE else hidden, name, 1
        elif name in ("td", "th") and not token["closing"]:
            into.append(" · " * bool(cells))
            cells += 1
        elif name in ("br", "hr"):
            into.append("\n")
        elif name in _BLOCKS:
            cells *= name != "tr"
            into.append(_BREAK + "- " * (name == "li" and not token["closing"]))
    into.append(text[copied:])
    secrets = [line for part in "".join(hidden).split("\n") if (line := _unescaped(part).strip())]
    return Plain(_unescaped(_BREAKS.sub("\n", "".join(kept))), secrets, found)


def _is_css(text: str, token: re.Match[str]) -> bool:
    return not token["closing"] and bool(_CSS.search(text[token.end() : token.end() + 300].partition("</")[0]))


def _hides(token: re.Match[str], shown: bool) -> bool:
    return shown and (token["name"].lower() in _THOUGHTS or bool(_INVISIBLE.search(token["attributes"] or "")))


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
