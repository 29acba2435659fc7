"""YAML cards, within limits. Values are built from the parser's events, so no tag runs and no alias is unbounded."""

import re
from collections.abc import Iterator

import yaml

from bot.game.errors import Refused
from bot.library.parsing.jsonc import MAX_DEPTH, Document, decode, storable
from bot.library.parsing.quoting import clip, quote

MAX_YAML_BYTES = 1_000_000
_MOST_UNFOLDED = 2_000_000
_VALUE_SIZE = 20
_FIRST_KEY = re.compile(r"(?:[ \t]*+(?:[#%].*+|---.*+|```.*+)?\n)*+ *+[\w-]++ *+:(?:\s|\Z)")
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_WHOLE = re.compile(r"0|-?[1-9]\d{0,8}")


def is_yaml(data: bytes) -> bool:
    """It opens with a bare key, as JSON never does."""
    return bool(_FIRST_KEY.match(decode(data[:4096], errors="replace")))


def read_yaml(data: bytes) -> Document:
    if len(data) > MAX_YAML_BYTES:
        raise Refused(f"The file is too large: the limit for YAML is {MAX_YAML_BYTES / 1e6:g} MB. Export it as JSON.")
    text = decode(data)
    try:
        events = yaml.parse(text, yaml.SafeLoader)
        reader = _Reader(events)
        value = reader.value(next(event for event in events if isinstance(event, yaml.NodeEvent)), 0)
        if any(isinstance(event, yaml.CollectionStartEvent) for event in events):
            raise Refused("This YAML file holds more than one document. Save each in a file of its own.")
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise Refused(f"This is not valid YAML. {_cause(text, line, error.problem or '')}.") from error
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise Refused("This is not valid YAML: it holds a control character or an impossible escape.") from error
    return Document(value, "")


def _cause(text: str, line: int, problem: str) -> str:
    if text.lstrip().startswith("```"):
        return "Remove the ``` lines around it"
    if space := re.search(r"^[\w-]++:\xa0", text, re.MULTILINE):
        line, problem = text.count("\n", 0, space.start()) + 1, "the space after the colon is a no-break space"
    return f"Line {line}: {clip(problem, 200)}"


class _Reader:
    def __init__(self, events: Iterator[yaml.Event]) -> None:
        self._events = events
        self._anchors: dict[str | None, tuple[object, int]] = {}
        self._size = 0

    def value(self, event: yaml.Event, depth: int) -> object:
        assert isinstance(event, yaml.NodeEvent)
        before = self._size
        if depth > MAX_DEPTH:
            raise _fault(event, f"the file nests more than {MAX_DEPTH} levels deep")
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise _fault(event, "a text that begins with * needs quotes around it")
            value, size = self._anchors[event.anchor]
        elif isinstance(event, yaml.ScalarEvent):
            value, size = _scalar(event), len(event.value)
        elif isinstance(event, yaml.SequenceStartEvent):
            value, size = [self.value(item, depth + 1) for item in self._members()], 0
        else:
            value, size = self._mapping(depth + 1), 0
        self._size += _VALUE_SIZE + size
        if self._size > _MOST_UNFOLDED:
            raise _fault(event, "the file comes to too much, with its aliases written out")
        if event.anchor and not isinstance(event, yaml.AliasEvent):
            self._anchors[event.anchor] = value, self._size - before
        return value

    def _members(self) -> Iterator[yaml.Event]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, depth: int) -> dict[str, object]:
        members: dict[str, object] = {}
        for event in self._members():
            if isinstance(key := self.value(event, depth), dict | list):
                raise _fault(event, "a text that begins with { or [ needs quotes around it")
            if members.setdefault(str(key), value := self.value(next(self._events), depth)) != value:
                raise _fault(event, f"the key {quote(str(key))} is given twice. Remove or rename one")
        merged = members.pop("<<", None)
        for defaults in merged if isinstance(merged, list) else [merged]:
            members = defaults | members if isinstance(defaults, dict) else members
        return members


def _scalar(event: yaml.ScalarEvent) -> object:
    """Unlike YAML 1.1, it leaves a character called No, and the time 12:30, as they are written."""
    if not event.style and event.value.lower() in _WORDS:
        return _WORDS[event.value.lower()]
    if not event.style and _WHOLE.fullmatch(event.value):
        return int(event.value)
    # A writer that escapes gives an emoji as two halves.
    return storable(event.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))


def _fault(event: yaml.Event, problem: str) -> Refused:
    return Refused(f"Line {event.start_mark.line + 1 if event.start_mark else 1}: {problem}.")
