"""The text of a story from NovelAI's newer editor: MessagePack in base64, with the records of the msgpackr library."""

import base64
from typing import Any

import msgpack

from bot.library.parsing.jsonc import MAX_DEPTH, MAX_VALUES

_RECORD = 0x72
_CREATE, _REMOVE = 0, 2
_MOST_CHANGES = 1000
# Each of these only names the class of the value that follows it: a set, or one of NovelAI's own.
_WRAPPERS = (20, 30, 31, 40, 41, 42, 0x73)


class _Reader:
    """A reader of msgpackr's records, whose values follow with no header, which msgpack cannot read by itself."""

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


def document_text(encoded: str) -> tuple[str, bool] | None:
    """The story's text, and whether it lacks some last edits. None if it cannot be read."""
    try:
        document = _Reader(base64.b64decode(encoded)).read()
        sections, order, behind = document["sections"], list(dict.fromkeys(document["order"])), False
        # What was typed since the model last wrote is kept apart, as changes.
        for count, (key, change) in enumerate((document.get("dirtySections") or {}).items()):
            if change["type"] == _REMOVE:
                sections[key] = {}
            elif change["type"] != _CREATE or count >= _MOST_CHANGES:
                behind = True
            elif key not in sections:
                sections[key], after = change["section"], change.get("after")
                order.insert(0 if after == 0 else order.index(after) + 1 if after in sections else len(order), key)
        return "\n".join(sections[key]["text"] for key in order if "text" in sections[key]), behind
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, msgpack.UnpackException):
        return None
