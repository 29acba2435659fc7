"""A scenario from its file, and back."""

import json
from functools import partial
from typing import Any

from pydantic import BaseModel, ValidationError

from bot.game.errors import Refused
from bot.game.scenario import Scenario
from bot.library.parsing.field_errors import faults
from bot.library.parsing.format_1 import Scenario1, is_format_1
from bot.library.parsing.formats import GZIP, PNG, ZIP, Format, recognise
from bot.library.parsing.jsonc import Document, read_document
from bot.library.parsing.offloading import offload, rough_size
from bot.library.parsing.validation import MOST_FAULTS, validate

_SHOWN = 20
_USE_IMPORT = "Convert it with hearthtale scenario import, or upload it with /scenario add."


def read_scenario(data: bytes) -> Scenario:
    if data.startswith((PNG, ZIP, GZIP)):
        raise Refused(f"This is a picture or an archive, perhaps {Format.CARD}, not a scenario. {_USE_IMPORT}")
    return offload(len(data), partial(_read, data))


def _read(data: bytes) -> Scenario:
    return check(read_document(data))


def check(document: Document) -> Scenario:
    if (kind := recognise(value := document.value)) not in (Format.SCENARIO, None):
        raise Refused(f"This is {kind}, not a scenario. {_USE_IMPORT}")
    if not isinstance(value, dict):
        raise Refused('A scenario is one object in curly brackets, with "title" and "system_prompt".')
    known = Scenario.model_fields["format"].default
    if isinstance(version := value.get("format"), int) and version > known:
        raise Refused(f"This scenario is in format {version}, newer than the {known} known here. Update Hearthtale.")
    given = {key: item for key, item in value.items() if key != "$schema"}
    old = is_format_1(given)
    try:
        return validate(Scenario1, given).upgraded() if old else validate(Scenario, given)
    except ValidationError as error:
        raise Refused(_report(error, document, Scenario1 if old else Scenario)) from None


def dump(scenario: Scenario) -> str:
    """Readable JSON without default values, which reads back equal."""
    return offload(rough_size(scenario), partial(_dump, scenario))


def _dump(scenario: Scenario) -> str:
    fields: dict[str, Any] = {"format": scenario.format} | scenario.model_dump(mode="json", exclude_defaults=True)
    for holder in (fields, *fields.get("scenes", ())):
        for name in holder.keys() & {"choices", "truth", "twists"}:
            holder[name] = [entry["text"] if len(entry) == 1 else entry for entry in holder[name]]
    return json.dumps(fields, indent=2, ensure_ascii=False) + "\n"


def json_schema() -> str:
    schema = Scenario.model_json_schema()
    schema["properties"]["$schema"] = {"description": "Where an editor finds this schema.", "type": "string"}
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}
    return json.dumps(schema, indent=2, ensure_ascii=False) + "\n"


def _report(error: ValidationError, document: Document, model: type[BaseModel]) -> str:
    found = faults(error, model, MOST_FAULTS)
    placed = sorted(zip(document.lines([f.address for f in found]), found, strict=True), key=lambda pair: pair[0] or 0)
    report = [f"The scenario has {'a fault' if len(found) == 1 else 'faults'}:"]
    for line, fault in placed[:_SHOWN]:
        place = ", ".join(filter(None, [f"Line {line}" if line else "", fault.field]))
        report.append(f"- {place}: {fault.problem}" if place else f"- {fault.problem}")
    if len(found) > _SHOWN:
        report.append("There are more. Mend these and check again.")
    return "\n".join(report)
