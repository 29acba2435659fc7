"""JSON as people save it, within limits.

Comments and trailing commas are blanked rather than removed, so that the standard parser does the parsing and every
offset still points at the author's own line. No pattern here backtracks: time is linear in the size of the file.
"""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from bot.game.errors import Refused
from bot.game.scenario import Address
from bot.narrator.quoting import clip, quote

MAX_BYTES = 50_000_000
MAX_DEPTH = 64
MAX_VALUES = 2_500_000


_STRING = r'"(?:[^"\\\n]++|\\.?)*+"?'
_MARK = re.compile(rf'(?:[^"{{}}\[\],/]++|{_STRING})*+([{{}}\[\],]|//.*|/\*(?s:.*?)(?:\*/|\Z)|/|\Z)')
_MEMBER = re.compile(rf"\s*+(?:({_STRING})\s*+:\s*+)?")
_MAY_TRAIL = re.compile(r"\s*+[}\]/]")
_UNSTORABLE_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")


class _Member(NamedTuple):
    address: Address
    start: int
    value_start: int


class _Unfit(Exception):
    """A number that could not be stored. The parser's hooks are not told the line, so it is found afterwards."""


class _Repeated(Exception):
    """A key given twice with different values."""


@dataclass(frozen=True)
class Document:
    value: object
    text: str

    def lines(self, addresses: list[Address]) -> list[int | None]:
        """The line of each address or, where it is absent, of the nearest thing that encloses it."""
        present = [self._present(address) for address in addresses]
        wanted = set(present) - {()}
        lines: dict[Address, int] = {}
        line, counted = 1, 0
        for address, start, _ in _members(self.text):
            if len(lines) == len(wanted):
                break
            if address in wanted:
                line, counted = line + self.text.count("\n", counted, start), start
                lines[address] = line
        return [lines.get(address) for address in present]

    def _present(self, address: Address) -> Address:
        holder: Any = self.value
        for depth, step in enumerate(address):
            steps = holder if isinstance(holder, dict) else range(len(holder) if isinstance(holder, list) else 0)
            if step not in steps:
                return address[:depth]
            holder = holder[step]
        return address


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Refused(f"The file is too large: the limit is {MAX_BYTES / 1e6:g} MB.")


def read_file(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size)
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)  # A pipe has no size to ask for.
    except OSError as error:
        raise Refused(f"The file cannot be read: {error.strerror}.") from error
    check_size(len(data))
    return data


def read_json(data: bytes) -> object:
    """A file's value, in which every text can be stored and every number is finite and fits 64 bits."""
    return read_document(data).value


def read_document(data: bytes) -> Document:
    check_size(len(data))
    text = _strict(decode(data))
    if not text.strip():
        raise Refused("The file is empty.")
    try:
        value = json.loads(text, object_pairs_hook=_object, parse_int=_whole, parse_float=_real, parse_constant=_real)
    except json.JSONDecodeError as error:
        raise Refused(f"This is not valid JSON. Line {error.lineno}, column {error.colno}: {_cause(error)}") from error
    except _Repeated as error:
        raise Refused(_repeated(text, error.args[0])) from None
    except _Unfit as error:
        number = error.args[0]
        start = next((m.value_start for m in _members(text) if text.startswith(number, m.value_start)), 0)
        raise Refused(f"Line {_line(text, start)}: {clip(number, 30)} is too large, or is not a number.") from None
    return Document(_storable(value) if _UNSTORABLE_ESCAPE.search(text) else value, text)


def decode(data: bytes, errors: str = "strict") -> str:
    try:
        return data.decode(json.detect_encoding(data), errors).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Refused(
            f"Line {line} is not {error.encoding.upper()} text. Either the file was saved in a legacy code page, such "
            "as Windows-1252, or it is not a text file. Save it as UTF-8."
        ) from error


def _cause(error: json.JSONDecodeError) -> str:
    """Why a text is not JSON, in words that say what to change."""
    here = error.doc[error.pos : error.pos + 1]
    line = error.doc[error.pos - error.colno + 1 :].partition("\n")[0]
    runs_on = error.msg.startswith(("Invalid control", "Unterminated"))
    causes = (
        (not here, "the file ends too soon. It was cut off, or a closing bracket is missing."),
        (
            here in "“”„‘’«»" or (runs_on and line.rstrip(" ,").endswith("”")),
            'there are curly quotes, as a word processor writes them. Put straight ones (") around keys and texts.',
        ),
        (here == "\t", "a text holds a tab. Write it as \\t."),
        (runs_on and here in '\n"', "a text has no closing quote on its line. Write a line break inside it as \\n."),
        (not here.isprintable(), f"there is an invisible character, U+{ord(here or ' '):04X}. Delete it."),
        (error.msg.startswith("Invalid \\"), "a backslash inside a text must be doubled: \\\\."),
        (here == "'", "keys and texts need double quotes, not single ones."),
        (here == "`", "remove the ``` lines around the JSON."),
        (error.msg == "Extra data", "more follows the closing bracket. A file holds one object or one list."),
        ("':'" in error.msg, "a colon is missing after the key."),
        ("','" in error.msg and here in "]}", "this bracket does not match the one that it closes."),
        ("','" in error.msg, 'a comma is missing before this, or a quote inside a text needs a backslash: \\".'),
        ("property name" in error.msg, "a key in double quotes belongs here."),
    )
    return next(
        (words for holds, words in causes if holds),
        "a value belongs here: a text in double quotes, a number, true, false, null, a list or an object.",
    )


def _strict(text: str) -> str:
    """Blanks comments and trailing commas, and enforces the limits before anything is built."""
    pieces: list[str] = []
    depth = copied = 0
    comma: int | None = None  # Which piece is a comma that no value has followed yet.
    for count, match in enumerate(_MARK.finditer(text)):
        mark, start = match[1], match.start(1)
        depth += (mark in ("{", "[")) - (mark in ("}", "]"))
        if depth > MAX_DEPTH:
            raise Refused(f"Line {_line(text, start)}: the file nests more than {MAX_DEPTH} levels deep.")
        if count > MAX_VALUES:
            raise Refused(f"The file holds more than {MAX_VALUES:,} values.")
        if comma is not None and text[match.start() : start].strip():
            comma = None
        if mark.startswith(("//", "/*")):
            pieces += text[copied:start], "\n" * mark.count("\n") + " " * len(mark.rpartition("\n")[2])
            copied = match.end()
            continue
        if comma is not None and mark in ("}", "]"):
            pieces[comma] = " "
        comma = None
        if mark == "," and _MAY_TRAIL.match(text, match.end()):
            pieces += text[copied:start], mark
            copied, comma = match.end(), len(pieces) - 1
    return "".join(pieces) + text[copied:]


def _members(text: str) -> Iterator[_Member]:
    """Every member of every object and list, in order. The text is strict JSON as far as the caller reads."""
    if not text.lstrip().startswith(("{", "[")):
        return
    address: list[str | int] = []
    for match in _MARK.finditer(text):
        if match[1] in ("{", "["):
            address.append("" if match[1] == "{" else 0)
        elif match[1] != ",":
            del address[-1:]
            continue
        elif isinstance(address[-1], int):
            address[-1] += 1
        if (member := _MEMBER.match(text, match.end())) and not text.startswith(("}", "]"), member.end()):
            if member[1]:
                address[-1] = json.loads(member[1])
            yield _Member(tuple(address), member.start(1) if member[1] else member.end(), member.end())


def _line(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, value in pairs:
            if value != members[key]:
                raise _Repeated(key)
    return members


def _repeated(text: str, key: str) -> str:
    seen: dict[Address, int] = {}
    for address, start, _ in _members(text):
        if address[-1] == key and (first := seen.setdefault(address, start)) != start:
            break
    return (
        f"Line {_line(text, start)}: the key {quote(key)} is already given on line {_line(text, first)}, so one of "
        "the two would be lost. Remove or rename one."
    )


def _whole(digits: str) -> int:
    if len(digits) > 20 or not -(2**63) <= (number := int(digits)) < 2**63:
        raise _Unfit(digits)
    return number


def whole_number(text: str) -> int | None:
    """The number that a text spells out, if it has at most nine digits."""
    digits = text.removeprefix("-")
    return int(text) if digits.isdecimal() and len(digits) <= 9 else None


def _real(digits: str) -> float:
    if not math.isfinite(number := float(digits)):
        raise _Unfit(digits)
    return number


def _storable(value: object) -> object:
    """The value without nulls or the halves of emoji that browsers leave, which SQLite and Discord refuse."""
    if isinstance(value, str):
        return value.replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if isinstance(value, list):
        return [_storable(item) for item in value]
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    return value
