"""Whatever the file, an import gives a scenario that can be stored and read back, or a refusal that can be sent."""

import copy
from collections.abc import Iterator
from typing import Any

from hypothesis import given, settings
from hypothesis import strategies as st

from bot.game.errors import Refused
from bot.library.importers import import_file
from bot.library.parsing.scenario_file import dump, read_scenario
from tests.library.files import (
    AGNAI_BOOK,
    AI_DUNGEON,
    CARD,
    FORMAT_1,
    FORMAT_2,
    KOBOLD,
    LOREBOOK,
    NOVELAI,
    RISU_BOOK,
    SCENARIO,
    STORY_CARDS,
    YAML_CARD,
    archive,
    card,
    encode,
    png,
)

SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=300)
RICH_SCENARIO = SCENARIO | {
    "meters": [{"name": "trust"}],
    "endings": [{"title": "End", "outcome": "win", "finale": "Done.", "at_least": {"trust": 90}}],
}
VALUES = [RICH_SCENARIO, FORMAT_1, FORMAT_2, CARD, card(3, character_book=LOREBOOK), LOREBOOK, STORY_CARDS, KOBOLD]
VALUES += [NOVELAI, AI_DUNGEON, AGNAI_BOOK, RISU_BOOK]
FILES = [*map(encode, VALUES), png(chara=CARD), png(ccv3=CARD, compressed=True), archive({"card.json": encode(CARD)})]
FILES += [YAML_CARD.encode()]
FIELDS = ["name", "nickname", "title", "keys", "key", "content", "order", "extensions", "actions", "data", "[key]"]
FIELDS += ["format", "scenes", "beats", "flags", "goal", "when", "reward", "gain"]
SCRAPS = ["{{char}}", "{{", "}}", "/", "|", "(", ")", "?", "@@a", "\0", "\ud83d", "\x1c", "\x85", "\n", " ", "竜", "a"]
SCRAPS += ["{{#if ", "{{else}}", "{{/if}}", "${", "[", "<!--", "<td>", "&", "*", "?\n1. ", "&#1;", "Goal: "]

texts = st.builds(
    lambda bits, times: "".join(bits) * times, st.lists(st.sampled_from(SCRAPS)), st.sampled_from([1, 300])
)
leaves = st.none() | st.booleans() | st.integers() | st.floats() | texts
junk = leaves | st.lists(leaves, max_size=3) | st.dictionaries(st.sampled_from(FIELDS), leaves, max_size=3)


def containers(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        yield value
        for item in value.values() if isinstance(value, dict) else value:
            yield from containers(item)


def assert_imported_or_refused(data: bytes, name: str = "file") -> None:
    try:
        result = import_file(data, name)
    except Refused as refusal:
        said = str(refusal)
        assert said
    else:
        assert read_scenario(dump(result.scenario).encode()) == result.scenario
        said = "".join(result.left_out)
    assert b"\0" not in said.encode()


@SEEDED
@given(st.sampled_from(VALUES), st.data(), texts)
def test_any_value_in_any_field(original: object, data: st.DataObject, name: str) -> None:
    value = copy.deepcopy(original)
    for _ in range(data.draw(st.integers(1, 3))):
        holder = data.draw(st.sampled_from(list(containers(value))))
        if isinstance(holder, dict):
            holder[data.draw(st.sampled_from([*holder, *FIELDS]))] = data.draw(junk)
        else:
            holder.append(data.draw(junk))
    assert_imported_or_refused(encode(value), name)


@SEEDED
@given(st.sampled_from(FILES), st.integers(0, 1000), st.integers(0, 4), st.binary(max_size=4))
def test_any_damage_to_the_bytes(original: bytes, place: int, length: int, patch: bytes) -> None:
    place %= len(original)
    assert_imported_or_refused(original[:place] + patch + original[place + length :])
    assert_imported_or_refused(original[:place] + patch + original[place + len(patch) :])
    assert_imported_or_refused(original[:place])
