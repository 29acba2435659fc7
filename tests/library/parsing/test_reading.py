import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.game.errors import Refused
from bot.library.parsing import jsonc
from bot.library.parsing.jsonc import MAX_DEPTH, read_json
from tests.library.files import SCENARIO

TEXT = json.dumps(SCENARIO, indent=2, ensure_ascii=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_line_ends_comments_and_trailing_commas_change_nothing(encoding: str, line_end: str) -> None:
    edited = "// Ann's \"draft\n" + TEXT.replace('"Open up"', '"Open up", /* more\n[ */').replace("]\n", "], // }\n")
    assert read_json(edited.replace("\n", line_end).encode(encoding)) == SCENARIO


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("\ufeff \n// nothing", "empty"),
        ("{\n“title”: 1}", "Line 2.*curly quotes"),
        ('{"title": "A”,\n"b": 1}', "Line 1.*curly quotes"),
        ("{'title': 1}", "double quotes"),
        ("{title: 1}", "a key in double quotes"),
        ('{"a" 1}', "colon"),
        ('/* one\ntwo */ {"a": 1\n"b": 2}', "Line 3.*comma is missing"),
        ('{"a": "one\ntwo"}', "no closing quote"),
        ('{"a": "one\ttwo"}', "tab"),
        ('{"a": "C:\\games"}', "backslash"),
        ('{"a":\xa01}', r"U\+00A0"),
        ('{"a": [1}', "bracket does not match"),
        ('{"a": [1, ', "ends too soon"),
        ("{} {}", "more follows"),
        ("```json\n{}\n```", "```"),
        ('{"a": True}', "a value belongs here"),
        ("[1,,]", "a value belongs here"),
        ('{"x": {"a": 0},\n"y": {"a": 1,\n"\\u0061": 2}}', 'Line 3: the key "a" is already given on line 2'),
        ('["NaN",\nNaN]', "Line 2: NaN"),
        ("NaN,", "Line 1: NaN"),
        ("[1e999]", "too large"),
        (f"[{2**63}]", "too large"),
        pytest.param(f"[{'9' * 5000}]", "too large", id="endless digits"),
        pytest.param("[" * 100_000, f"more than {MAX_DEPTH} levels", id="endless nesting"),
        pytest.param('"' + '\\"' * 200_000, "no closing quote", id="endless escapes"),
    ],
)
def test_a_refusal_names_the_cause(text: str, message: str) -> None:
    with pytest.raises(Refused, match=message):
        read_json(text.encode())


def test_a_legacy_code_page_is_named_rather_than_guessed() -> None:
    with pytest.raises(Refused, match=r"Line 2 .*legacy code page"):
        read_json(TEXT.encode("cp1252"))


def test_a_repeat_that_loses_nothing_is_accepted() -> None:
    assert read_json(b'{"a": 1, "a": 1}') == {"a": 1}


def test_characters_that_cannot_be_stored_are_taken_out() -> None:
    assert read_json(rb'{"\ud83d": ["a\u0000", "\ud83d\udc09", "\\u0000"]}') == {"\ufffd": ["a", "🐉", "\\u0000"]}


def test_size_and_value_limits(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(jsonc, "MAX_BYTES", 3)
    assert read_json(b"[1]") == [1]
    with pytest.raises(Refused, match="too large"):
        read_json(b"[1] ")
    monkeypatch.undo()
    monkeypatch.setattr(jsonc, "MAX_VALUES", 5)
    with pytest.raises(Refused, match="more than 5 values"):
        read_json(b"[1,2,3,4,5,6,7]")


@settings(derandomize=True, deadline=None, database=None)
@given(st.recursive(st.text('"\\/*,[]{} \né'), lambda inner: st.lists(inner) | st.dictionaries(st.text("/,]"), inner)))
def test_clean_json_reads_as_the_standard_parser_reads_it(value: object) -> None:
    assert read_json(json.dumps(value).encode()) == value
