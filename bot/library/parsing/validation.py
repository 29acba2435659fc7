"""Validating a stranger's file without piling up errors.

Pydantic reports every bad entry and unknown key, at hundreds of bytes each. So a model's schema is copied, and in the
copy every collection and model stops once it has enough faults to show. Only what has already failed is cut short.
"""

from functools import cache, partial
from itertools import islice
from typing import Any, TypeVar, cast

from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticOmit, SchemaValidator, core_schema
from pydantic_core.core_schema import ValidationInfo, ValidatorFunctionWrapHandler

MOST_FAULTS = 200

Model = TypeVar("Model", bound=BaseModel)

_COLLECTIONS = ("list", "tuple", "set", "frozenset", "dict")
_ENTRIES = ("items_schema", "keys_schema", "values_schema")
_NOT_SCHEMAS = ("default", "metadata", "serialization")


def validate(model: type[Model], value: object) -> Model:
    """As `model_validate`, but the error holds only the first faults of each list and object."""
    # The context counts the faults of each collection that is being read, innermost last.
    return cast(Model, _validator(model).validate_python(value, context=[]))


@cache
def _validator(model: type[BaseModel]) -> SchemaValidator:
    # Pydantic would otherwise put each model's own validator in the place of its copy.
    return SchemaValidator(_bounded(model.__pydantic_core_schema__), _use_prebuilt=False)


def _bounded(schema: Any) -> Any:
    if isinstance(schema, list | tuple):
        return type(schema)(map(_bounded, schema))
    if not isinstance(schema, dict):
        return schema
    if not isinstance(kind := schema.get("type"), str):  # Schemas by name, such as a model's fields.
        return {name: _bounded(part) for name, part in schema.items()}
    copy: Any = {key: part if key in _NOT_SCHEMAS else _bounded(part) for key, part in schema.items()}
    if kind == "model" and copy["cls"].model_config.get("extra") == "forbid":
        trim = partial(_with_few_unknown_keys, frozenset(copy["cls"].model_fields))
        copy["schema"] = core_schema.no_info_before_validator_function(trim, copy["schema"])
    if kind not in _COLLECTIONS or (kind == "tuple" and "variadic_item_index" not in copy):
        return copy
    if kind == "tuple":
        items, place = copy["items_schema"], copy["variadic_item_index"]
        items[place] = core_schema.with_info_wrap_validator_function(_entry, items[place])
    else:
        copy |= {
            key: core_schema.with_info_wrap_validator_function(_entry, copy[key]) for key in _ENTRIES & copy.keys()
        }
    return core_schema.with_info_wrap_validator_function(_collection, copy, ref=copy.pop("ref", None))


def _with_few_unknown_keys(known: frozenset[str], value: object) -> object:
    if not isinstance(value, dict) or len(value) <= len(known) + MOST_FAULTS:
        return value
    unknown = islice((key for key in value if key not in known), MOST_FAULTS)
    return {key: value[key] for key in (*unknown, *known) if key in value}


def _collection(value: object, handler: ValidatorFunctionWrapHandler, info: ValidationInfo[list[int]]) -> object:
    info.context.append(0)
    try:
        return handler(value)
    finally:
        info.context.pop()


def _entry(value: object, handler: ValidatorFunctionWrapHandler, info: ValidationInfo[list[int]]) -> object:
    if info.context[-1] >= MOST_FAULTS:
        raise PydanticOmit
    try:
        return handler(value)
    except ValidationError as error:
        info.context[-1] += error.error_count()
        raise
