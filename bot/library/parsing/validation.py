"""Validating a stranger's file without piling up errors.

Pydantic reports every bad entry and unknown key, at hundreds of bytes each. So a large value is first tried a small
part at a time, and is cut short once it has enough faults to show.
"""

from collections.abc import Iterator, Mapping
from functools import cache
from types import UnionType
from typing import Annotated, Any, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import to_json

MOST_FAULTS = 200
_SMALL_BYTES = 2000

Model = TypeVar("Model", bound=BaseModel)


def validate(model: type[Model], value: object) -> Model:
    """The value as this model. Unlike `model_validate`, the error of a large one holds only its first faults."""
    counter = _FaultCounter()
    start = counter.cut_short((model,), value)
    if counter.faults >= MOST_FAULTS:
        model.model_validate(start)
    return model.model_validate(value)


class _FaultCounter:
    def __init__(self) -> None:
        self.faults = 0

    def cut_short(self, types: tuple[Any, ...], value: object) -> object:
        """The value, which may be of any of these types, without the entries that follow enough faults."""
        if not isinstance(value, list | dict) or len(to_json(value)) < _SMALL_BYTES:
            self.faults += min((_faults(each, value) for each in types), default=1)
            return value
        if not (kinds := list(_alternatives(types))) or Any in kinds:
            self.faults += not kinds
            return value
        if isinstance(value, list):
            entries = tuple(each for kind in kinds for each in get_args(kind) if each is not ...)
            return [self.cut_short(entries, each) for place, each in enumerate(value) if self._goes_on(place)]
        models = [kind.model_fields for kind in kinds if not get_origin(kind) and hasattr(kind, "model_fields")]
        mappings = [get_args(kind) for kind in kinds if get_origin(kind) in (dict, Mapping)]
        kept = {}
        for place, (key, each) in enumerate(value.items()):
            own = [fields[key].rebuild_annotation() for fields in models if key in fields]
            if own or self._goes_on(place):
                self.faults += min((_faults(keys, key) for keys, _ in mappings), default=0)
                kept[key] = self.cut_short((*own, *(values for _, values in mappings)), each)
        return kept

    def _goes_on(self, place: int) -> bool:
        """Whether to keep an entry. The first always stays, since an empty list could be a new fault."""
        return self.faults < MOST_FAULTS or not place


def _alternatives(types: tuple[Any, ...]) -> Iterator[Any]:
    """These types, taken out of their unions and annotations."""
    for each in types:
        if get_origin(each) is Annotated:
            yield from _alternatives(get_args(each)[:1])
        elif get_origin(each) in (Union, UnionType):
            yield from _alternatives(get_args(each))
        else:
            yield each


def _faults(annotation: Any, value: object) -> int:
    try:
        _adapter(annotation).validate_python(value)
    except ValidationError as error:
        return error.error_count()
    return 0


@cache
def _adapter(annotation: Any) -> TypeAdapter[Any]:
    return TypeAdapter(annotation)
