from hypothesis import given
from hypothesis import strategies as st

from cogs.ui import markup


def test_text_one_past_the_limit_is_split_at_a_paragraph_or_else_a_sentence():
    assert markup.split("a" * 20, 20) == ["a" * 20]
    assert markup.split("One. Two two.\n\nThree.", 20) == ["One. Two two.", "Three."]
    assert markup.split("One one one. Two two.", 20) == ["One one one.", "Two two."]


def test_text_cannot_cover_reverse_or_crowd_out_its_neighbours():
    assert markup.plain("Z" + "\u0301\u0302" * 90 + "ed") == "Z" + "\u0301\u0302" * 2 + "ed"
    assert markup.plain("Ann\u202e takes the risk") == "Ann takes the risk"
    assert markup.plain("\ufdfd." * 100).count("\ufdfd") == 1


def test_other_scripts_and_emoji_are_left_as_they_are():
    written = "Việt Nam, ที่นี่, हिंदी, בְּרֵאשִׁית, می\u200cخواهم, \ufdfd 👩\u200d🚀 1\ufe0f\u20e3"
    assert markup.plain(written) == written


@given(st.text("ab 🐉.\n*[\\。", max_size=200), st.integers(4, 50))
def test_splitting_loses_nothing_and_leaves_each_escape_with_its_character(text, limit):
    escaped = markup.plain(text)
    parts = markup.split(escaped, limit)
    assert all(markup.length(part) <= limit for part in parts)
    assert "".join("".join(parts).split()) == "".join(escaped.split())
    assert not any((len(part) - len(part.rstrip("\\"))) % 2 for part in parts)
