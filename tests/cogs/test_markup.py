from hypothesis import given
from hypothesis import strategies as st

from cogs.ui import markup


def test_text_one_past_the_limit_is_split_at_a_paragraph_or_else_a_sentence():
    assert markup.split("a" * 20, 20) == ["a" * 20]
    assert markup.split("One. Two two.\n\nThree.", 20) == ["One. Two two.", "Three."]
    assert markup.split("One one one. Two two.", 20) == ["One one one.", "Two two."]


@given(st.text("ab 🐉.\n*[\\。", max_size=200), st.integers(4, 50))
def test_splitting_loses_nothing_and_leaves_each_escape_with_its_character(text, limit):
    escaped = markup.plain(text)
    parts = markup.split(escaped, limit)
    assert all(markup.length(part) <= limit for part in parts)
    assert "".join("".join(parts).split()) == "".join(escaped.split())
    assert not any((len(part) - len(part.rstrip("\\"))) % 2 for part in parts)
