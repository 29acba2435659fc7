"""The text of a story from NovelAI's newer editor: MessagePack in base64, with the records of the msgpackr library."""

import base64
from typing import Any

import msgpack

from bot.library.parsing.jsonc import MAX_DEPTH, MAX_VALUES

_RECORD = 0x72
_CREATE, _REMOVE = 0, 2
# Each of these only names the class of the value that follows it: a set, or one of NovelAI's own.
_WRAPPERS = (20, 30, 31, 40, 41, 42, 0x73)


class _Reader:
    """A record's values follow it with no header, so the library cannot read a whole document by itself."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._unpacker = msgpack.Unpacker(unicode_errors="replace")
        self._unpacker.feed(data)
        self._records: dict[int, list[str]] = {}
        self._values = 0

    def read(self, depth: int = 0) -> Any:
        self._values += 1
        if depth > MAX_DEPTH or self._values > MAX_VALUES:
            raise ValueError("too deep or too large")
        unpacker, first, depth = self._unpacker, self._data[self._unpacker.tell()], depth + 1
        if 0x80 <= first <= 0x8F or first in (0xDE, 0xDF):
            return {self.read(depth): self.read(depth) for _ in range(unpacker.read_map_header())}
        if 0x90 <= first <= 0x9F or first in (0xDC, 0xDD):
            return [self.read(depth) for _ in range(unpacker.read_array_header())]
        value = unpacker.unpack()
        if isinstance(value, msgpack.ExtType):
            if value.code != _RECORD:
                return self.read(depth) if value.code in _WRAPPERS else None
            self._records[first := value.data[0]] = self.read(depth)
        return {name: self.read(depth) for name in self._records[first]} if first in self._records else value


def document_text(encoded: str) -> str | None:
    """None if it cannot be read."""
    try:
        document = _Reader(base64.b64decode(encoded)).read()
        sections = [document["sections"][key] for key in dict.fromkeys(document["order"])]
        sections = sections or _from_history(document.get("history"))
        return "\n".join(section["text"] for section in sections if "text" in section)
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, msgpack.UnpackException):
        return None


def _from_history(history: Any) -> list[Any]:
    """A story can be saved as its steps alone. They are followed if they only add at the end and remove."""
    steps, at = [], history and history["current"]
    while at:
        node = history["nodes"].pop(at)
        steps.append(node["changes"])
        at = node["parent"]
    sections: dict[object, Any] = {}
    for key, change in (each for changes in reversed(steps) for each in changes.items()):
        if change["type"] == _REMOVE:
            del sections[key]
        elif change["type"] == _CREATE and change.get("after") in (None, next(reversed(sections), 0)):
            sections[key] = change["section"]
        else:
            raise ValueError("an edit")
    return list(sections.values())
