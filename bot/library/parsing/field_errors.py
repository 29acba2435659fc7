"""Pydantic's errors as an author needs them: which field, what is wrong and what to write."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from bot.game.scenario import Scenario
from bot.library.parsing.jsonc import Address
from bot.library.parsing.quoting import clip, nearest, quote

_WHOLE_NUMBER = "must be a whole number, not {found}."
_TRUTH = "must be true or false, not {found}."
_OBJECT = "must be an object in curly brackets, not {found}."
_WORDS = {
    "missing": "is required. Add it.",
    "string_type": "must be a text in double quotes, not {found}.",
    "int_type": _WHOLE_NUMBER,
    "int_parsing": _WHOLE_NUMBER,
    "int_parsing_size": _WHOLE_NUMBER,
    "int_from_float": _WHOLE_NUMBER,
    "bool_type": _TRUTH,
    "bool_parsing": _TRUTH,
    "tuple_type": "must be a list in square brackets, not {found}.",
    "dict_type": _OBJECT,
    "model_type": _OBJECT,
    "string_too_short": "is empty. Write something.",
    "string_too_long": "is too long. Shorten it to {max_length:,} characters.",
    "string_pattern_mismatch": "must be on one line, without \\n, tabs or other control characters.",
    "too_short": "is empty. Add at least {min_length}.",
    "too_long": "has too many entries. Keep at most {max_length:,}.",
    "greater_than_equal": "must be at least {ge:,}, not {found}.",
    "less_than_equal": "must be at most {le:,}, not {found}.",
    "value_error": "{error}.",
}
# Words that people reach for which are no misspelling of the right one.
_SYNONYMS = {
    "name": "title",
    "title": "name",
    "options": "choices",
    "actions": "choices",
    "intro": "opening",
    "stats": "meters",
    "items": "inventory",
    "content": "text",
    "color": "accent",
    "colour": "accent",
}
_LISTS = {"meter": "meters", "hero": "heroes", "flag": "flags"}


class Fault(NamedTuple):
    address: Address
    problem: str

    @property
    def field(self) -> str:
        steps = (f"[{step}]" if isinstance(step, int) else f".{clip(step, 40)}" for step in self.address)
        return "".join(steps).removeprefix(".")


def faults(error: ValidationError, most: int) -> list[Fault]:
    """The first faults, less those that only follow from another."""
    details = error.errors(include_url=False)[:most]
    meant = {(*d["loc"][:-1], _meant(d["loc"])) for d in details if d["type"] == "extra_forbidden"}
    return [
        _fault(detail)
        for detail in details
        if not (detail["type"] == "missing" and detail["loc"] in meant)
        and not (detail["type"] == "too_short" and detail["input"])
    ]


def _fault(detail: ErrorDetails) -> Fault:
    address, kind, context = tuple(s for s in detail["loc"] if s != "[key]"), detail["type"], detail.get("ctx", {})
    found = _describe(detail["input"])
    if kind == "extra_forbidden":
        address = detail["loc"]
        fix = _suggest(_meant(address)) or f" Remove it, or use one of: {', '.join(_fields(address))}."
        return Fault(address, f"is not a field here.{fix}")
    if kind == "literal_error":
        allowed = context["expected"].replace("'", '"')
        if isinstance(detail["input"], str) and found in allowed:
            return Fault(address, f"must be {allowed}, not {found} with a space or a hidden character.")
        fix = _suggest(nearest(str(detail["input"]), re.findall(r'"(\w+)"', allowed)))
        return Fault(address, f"must be {allowed}, not {found}.{fix}")
    if address == ("accent",):
        return Fault(address, f'must be a colour such as "#c8843c", not {found}.')
    if kind == "value_error" and not address:
        return _disagreement(str(context["error"]), detail["input"])
    return Fault(address, _WORDS[kind].format(found=found, **context) if kind in _WORDS else f"{detail['msg']}.")


def _disagreement(message: str, scenario: Any) -> Fault:
    """Checks that span fields come without an address, so it is recovered from the name in the message."""
    if taken := re.match(r'the (\w+) name "(.*)" is', message):
        return Fault(_named(scenario, _LISTS[taken[1]], "name", taken[2]), f"{message}.")
    if ending := re.match(r'ending "(.*)" (?:needs|names the \w+ "(.*)", but the \w+ are: (.*))', message):
        fix = _suggest(nearest(ending[2], ending[3].split(", "))) if ending[2] else ""
        return Fault(_named(scenario, "endings", "title", ending[1]), f"{message}.{fix}")
    return Fault((), f"{message}.")


def _named(scenario: Any, field: str, key: str, name: str) -> Address:
    entries = enumerate(scenario.get(field, ()))
    places = [place for place, entry in entries if entry[key].strip().casefold() == name.casefold()]
    return (field, places[-1]) if places else ()


def _fields(address: Address) -> list[str]:
    """The fields of the object that holds this address."""
    model: type[BaseModel] = Scenario
    for step in address[:-1]:
        if isinstance(step, str) and step in model.model_fields:
            model = next(_models(model.model_fields[step].annotation), model)
    return list(model.model_fields)


def _models(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models(argument)


def _meant(address: Address) -> str | None:
    key, fields = str(address[-1]), _fields(address)
    return _SYNONYMS[key] if _SYNONYMS.get(key) in fields else nearest(key, fields)


def _suggest(word: str | None) -> str:
    return f" Did you mean {quote(word)}?" if word else ""


def _describe(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    return quote(value) if isinstance(value, str) else json.dumps(value)
