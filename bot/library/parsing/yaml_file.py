"""YAML cards. Each is written out as JSON, which unfolds its aliases, and is then held to the same limits as JSON."""

import json
import re
from typing import Any

import yaml

from bot.game.errors import Refused
from bot.library.parsing.jsonc import MAX_DEPTH, Document, decode, read_json, whole_number
from bot.narrator.quoting import clip, quote

MAX_YAML_BYTES = 1_000_000
_MOST_VALUES = 100_000
_MOST_UNFOLDED = 4_000_000
_FIRST_KEY = re.compile(r"(?:[ \t]*+(?:[#%].*+|---.*+|```.*+)?\n)*+ *+[\w-]++ *+:(?:\s|\Z)")
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_NEEDS_QUOTES = ("undefined alias", "recursive node", "unhashable key")


def is_yaml(data: bytes) -> bool:
    """Whether the file opens with a bare key, as JSON never does."""
    return bool(_FIRST_KEY.match(decode(data[:4096], errors="replace")))


def read_yaml(data: bytes) -> Document:
    if len(data) > MAX_YAML_BYTES:
        raise Refused(f"The file is too large: the limit for YAML is {MAX_YAML_BYTES / 1e6:g} MB. Export it as JSON.")
    text = decode(data)
    try:
        return Document(read_json(_unfolded(yaml.load(text, _Loader))), "")
    except yaml.MarkedYAMLError as error:
        raise Refused(f"This is not valid YAML. {_cause(text, error)}.") from error
    except (yaml.YAMLError, ValueError, OverflowError) as error:
        raise Refused("This is not valid YAML: it holds a control character or an impossible escape.") from error
    except RecursionError:
        raise Refused(f"The file nests more than {MAX_DEPTH} levels deep.") from None


class _Loader(yaml.BaseLoader):
    """PyYAML's plainest loader, which runs no tag and leaves a character called No, or the time 12:30, as written."""

    _values = 0

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        self._count(1)
        return super().compose_node(parent, index)

    def construct_scalar(self, node: Any) -> Any:
        if node.style:  # It is in quotes, or is a block of text.
            return node.value
        number = whole_number(node.value)
        return number if str(number) == node.value else _WORDS.get(node.value.lower(), node.value)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        members, written = super().construct_mapping(node, deep), dict[str, object]()
        for key, value in node.value:
            if written.setdefault(key.value, value.value) != value.value:
                line = key.start_mark.line + 1
                raise Refused(f"Line {line}: the key {quote(key.value)} is given twice. Remove or rename one.")
        merged = members.pop("<<", None)
        for defaults in merged if isinstance(merged, list) else [merged]:
            if isinstance(defaults, dict):
                members = defaults | members
                self._count(len(members))
        return members

    def _count(self, values: int) -> None:
        self._values += values
        if self._values > _MOST_VALUES:
            raise Refused(f"This YAML file holds more than {_MOST_VALUES:,} values. Export it as JSON.")


def _unfolded(value: object) -> bytes:
    unfolded = bytearray()
    for count, piece in enumerate(json.JSONEncoder().iterencode(value)):
        unfolded += piece.encode()
        if count > 2 * _MOST_VALUES or len(unfolded) > _MOST_UNFOLDED:
            raise Refused("The file comes to too much, with its aliases written out.")
    return bytes(unfolded)


def _cause(text: str, error: yaml.MarkedYAMLError) -> str:
    line, problem = error.problem_mark.line + 1 if error.problem_mark else 1, error.problem or ""
    if text.lstrip().startswith("```"):
        return "Remove the ``` lines around it"
    if space := re.search(r"^[\w-]++:\xa0", text, re.MULTILINE):
        line, problem = text.count("\n", 0, space.start()) + 1, "the space after the colon is a no-break space"
    elif any(words in problem for words in _NEEDS_QUOTES):
        problem = "a text that begins with *, { or [ needs quotes around it"
    elif repr("\t") in problem:
        problem = "indent with spaces, since YAML takes no tabs"
    elif "another document" in problem:
        problem = "the file holds more than one document. Save each in a file of its own"
    return f"Line {line}: {clip(problem, 200)}"
