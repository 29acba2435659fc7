"""Pydantic's errors as an author needs them: which field, what is wrong and what to write."""

import json
from collections.abc import Iterator, Sequence
from typing import NamedTuple, get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from bot.game.scenario import Address, Scenario
from bot.game.story.effects import KINDS
from bot.narrator.quoting import clip, nearest, quote

_WHOLE_NUMBER = "must be a whole number, not {found}."
_TRUTH = "must be true or false, not {found}."
_OBJECT = "must be an object in curly brackets, not {found}."
_WORDS = {
    "missing": "is required. Add it.",
    "string_type": "must be a text in double quotes, not {found}.",
    "float_type": "must be a number, not {found}.",
    "float_parsing": "must be a number, not {found}.",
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
    "beats": "scenes",
    "from_beat": "from_scene",
    "title": "name",
    "options": "choices",
    "actions": "choices",
    "intro": "opening",
    "stats": "meters",
    "items": "inventory",
    "content": "text",
    "color": "accent",
    "colour": "accent",
    "scene": "setting",
    "goal": "text",
    "effects": "reward",
    "reward": "effects",
    "if": "when",
    "amount": "by",
    "item": "gain",
    "damage": "harm",
}


class Fault(NamedTuple):
    address: Address
    problem: str

    @property
    def field(self) -> str:
        steps = (f"[{step}]" if isinstance(step, int) else f".{clip(step, 40)}" for step in self.address)
        return "".join(steps).removeprefix(".")


def faults(error: ValidationError, model: type[BaseModel], most: int) -> list[Fault]:
    """The first faults, less those that only follow from another."""
    details = error.errors(include_url=False)[:most]
    meant = {(*d["loc"][:-1], _meant(model, d["loc"])) for d in details if d["type"] == "extra_forbidden"}
    return [
        _fault(model, detail)
        for detail in details
        if not (detail["type"] == "missing" and detail["loc"] in meant)
        and not (detail["type"] == "too_short" and detail["input"])
    ]


def _fault(model: type[BaseModel], detail: ErrorDetails) -> Fault:
    address, kind, context = _in_the_file(detail["loc"]), detail["type"], detail.get("ctx", {})
    found = _describe(detail["input"])
    if kind == "extra_forbidden":
        return Fault((*_in_the_file(detail["loc"][:-1]), detail["loc"][-1]), _unknown_field(model, detail["loc"]))
    if kind == "effect":
        keys = list(detail["input"])[:5] if isinstance(detail["input"], dict) else []
        meant = next(filter(None, (_closest(key, list(KINDS)) for key in keys if key != "when")), None)
        return Fault(address, f"{detail['msg']}.{_suggest(meant)}")
    if kind == "literal_error":
        allowed = context["expected"].replace("'", '"')
        if isinstance(detail["input"], str) and found in allowed:
            return Fault(address, f"must be {allowed}, not {found} with a space or a hidden character.")
        fix = _suggest(nearest(str(detail["input"]), allowed.split('"')[1::2]))
        return Fault(address, f"must be {allowed}, not {found}.{fix}")
    if address == ("accent",):
        return Fault(address, f'must be a colour such as "#c8843c", not {found}.')
    if kind == "disagreement":
        fix = _suggest(nearest(context["name"], context["known"])) if "known" in context else ""
        return Fault(context["address"], f"{context['problem']}.{fix}")
    return Fault(address, _WORDS[kind].format(found=found, **context) if kind in _WORDS else f"{detail['msg']}.")


def _unknown_field(model: type[BaseModel], address: Address) -> str:
    if address[-1] in KINDS and _is_kind(address, len(address) - 2):
        return "is a second effect. Give each effect curly brackets of its own."
    if len(address) == 1 and address[0] in Scenario.model_fields:
        return 'is not a field of format 1. Write "format": 2, and "scenes" in place of "beats".'
    fix = _suggest(_meant(model, address)) or f" Remove it, or use one of: {', '.join(_fields(model, address))}."
    return f"is not a field here.{fix}"


def _is_kind(address: Address, at: int) -> bool:
    """Whether a step of an address is an effect's kind, which pydantic puts after its place in the list."""
    return at >= 2 and address[at - 2] in ("effects", "reward") and address[at] in KINDS


def _in_the_file(address: Address) -> Address:
    return tuple(step for at, step in enumerate(address) if step != "[key]" and not _is_kind(address, at))


def _fields(model: type[BaseModel], address: Address) -> list[str]:
    """The fields of the object that holds this address."""
    for at, step in enumerate(address[:-1]):
        if _is_kind(address, at):
            model = KINDS[str(step)]
        elif isinstance(step, str) and step in model.model_fields:
            model = next(_models(model.model_fields[step].annotation), model)
    return list(model.model_fields)


def _models(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models(argument)


def _meant(model: type[BaseModel], address: Address) -> str | None:
    return _closest(str(address[-1]), _fields(model, address))


def _closest(key: str, fields: Sequence[str]) -> str | None:
    if f"{key}s" in fields:
        return f"{key}s"
    return _SYNONYMS[key] if _SYNONYMS.get(key) in fields else nearest(key, fields)


def _suggest(word: str | None) -> str:
    return f" Did you mean {quote(word)}?" if word else ""


def _describe(value: object) -> str:
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    return quote(value) if isinstance(value, str) else json.dumps(value)
