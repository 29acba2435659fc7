import pytest

from bot.game.errors import Refused
from bot.library.parsing.scenario_file import dump, read_scenario
from tests.library.files import CARD, KOBOLD, LOREBOOK, SCENARIO, STORY_CARDS, card, encode, png

ENDING = {"title": "Sold", "outcome": "win", "finale": "The café is sold."}


def refusal(data: bytes) -> str:
    with pytest.raises(Refused) as caught:
        read_scenario(data)
    return str(caught.value)


def test_each_fault_has_its_line_field_and_fix() -> None:
    data = b"""{
      // A comment takes a line.
      "titel": "Cafe",
      "system_prompt": "You run a cafe.",
      "choices": [
        "Open up",
        {"text": "Flee", "risk": "bolt"}
      ],
      "meters": [{"start": "lots"}],
    }"""
    assert refusal(data).splitlines()[1:] == [
        '- Line 3, titel: is not a field here. Did you mean "title"?',
        '- Line 7, choices[1].risk: must be "sure", "safe", "risky" or "bold", not "bolt". Did you mean "bold"?',
        "- Line 9, meters[0].name: is required. Add it.",
        '- Line 9, meters[0].start: must be a whole number, not "lots".',
    ]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"title": "x" * 81}, "title: is too long. Shorten it to 80 characters."),
        ({"title": "a\nb"}, "title: must be on one line"),
        ({"title": " "}, "title: is empty"),
        ({"scenes": [{"goals": []}]}, "goals: is empty"),
        ({"choices": ["Go"] * 7}, "Keep at most 6"),
        ({"choices": "Go"}, 'must be a list in square brackets, not "Go"'),
        ({"choices": [3]}, "choices[0]: must be an object"),
        ({"dice": "maybe"}, "must be true or false"),
        ({"accent": "red"}, "must be a colour"),
        ({"rating": "teen "}, 'not "teen" with a space or a hidden character.'),
        ({"stats": []}, 'Did you mean "meters"?'),
        ({"lore": [{"content": "x"}]}, 'Did you mean "text"?'),
        ({"choices": [{"text": "Go", "zzz": 1}]}, "use one of: text, risk, skill"),
        ({"meters": [{"name": "a", "start": 200}]}, "meters[0]: start (200) must be between"),
        ({"meters": [{"name": "a"}, {"name": "A"}]}, 'meters[1]: the meter name "a" is already taken'),
        ({"endings": [ENDING]}, 'endings[0]: ending "Sold" needs a condition'),
        ({"endings": [ENDING | {"at_least": {"progres": 9}}]}, 'Did you mean "progress"?'),
        ({"endings": [ENDING | {"at_least": {"": 9}}]}, "is empty"),
        ({"lore": [{"text": "x", "from_beat": 2}]}, "from_beat is 2"),
        ({"format": 3, "new_field": 1}, "format 3, newer"),
    ],
)
def test_one_fault_is_told_once_in_plain_words(changes: dict[str, object], message: str) -> None:
    report = refusal(encode(SCENARIO | changes))
    assert message in report
    assert report.count("\n- ") <= 1


def test_a_flood_of_faults_is_cut_short() -> None:
    report = refusal(encode(SCENARIO | {"lore": [{}] * 500}))
    assert len(report) < 2000
    assert "There are more" in report


@pytest.mark.parametrize("data", [*map(encode, [CARD, card(), LOREBOOK, STORY_CARDS, KOBOLD]), png(chara=CARD)])
def test_other_formats_are_sent_to_import(data: bytes) -> None:
    assert "scenario import" in refusal(data)


def test_a_bare_value_is_told_what_a_scenario_is() -> None:
    assert "one object in curly brackets" in refusal(b"[1]")


def test_dump_is_readable_and_leaves_out_defaults() -> None:
    scenario = read_scenario(encode(SCENARIO | {"$schema": "scenario.schema.json", "dice": False, "format": 1}))
    assert dump(scenario) == encode({"format": 2} | SCENARIO).decode().replace("\\u00e9", "é") + "\n"
