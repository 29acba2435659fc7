"""A prompt's account of how things stand, which a model may say back at the end of its scene."""

import re
from collections.abc import Collection

LABELS = "Here|Lying here|Goals|In their way|Place|Heroes|Carried|Already so|Already happened|They have learnt"
_DECOR = "*_#`>-()[] "
_OWN_LINE = re.compile(rf"(?:{LABELS}): .*|Time is (?:almost gone|running short) \(.*")
# Only with its maximum, as the prompt gives it. "Oxygen: 40%" may be a dial in the story.
_READING = re.compile(r"(?P<meter>.{1,40}?)(?::| is(?: now)?) \d+ ?(?:/|(?:out )?of) ?\d+")


def without(story: str, meters: Collection[str]) -> str:
    """Left in, it would be copied into every later scene. Lines that the story reads out after a colon stay."""
    lines, names = story.split("\n"), {meter.casefold() for meter in meters}
    while lines and (not lines[-1] or _is_standing(lines[-1], names)):
        lines.pop()
    told = "\n".join(lines)
    return story if told.endswith((":", "：")) else told


def _is_standing(line: str, meters: Collection[str]) -> bool:
    line = line.replace("*", "").rstrip(".").strip(_DECOR)
    readings = (_READING.fullmatch(part.strip()) for part in re.split("[;,|·]", line))
    return bool(_OWN_LINE.fullmatch(line)) or all(each and each["meter"].casefold() in meters for each in readings)
