import pytest

from bot.narrator import recall
from bot.narrator.text import language_of, words
from tests.library.capped import linux_only, run_capped


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Rain falls. Mira waits.", "en"),
        ("Go.", "en"),
        ("", "en"),
        ("Marta esconde la llave en el pozo.", "es"),
        ("Jan to wie, a to nie jest dobre.", "pl"),
        ("Марта прячет ключ в колодце.", "ru"),
        ("鍵を隠す。", "ja"),
    ],
)
def test_a_language_is_told_and_too_little_text_counts_as_english(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [("en", "keys", "key"), ("en", "running", "runs"), ("es", "escondió", "esconde"), ("ru", "старый", "старая")],
)
def test_forms_of_a_word_share_a_stem(language, one, other):
    assert recall.stems(one, language) == recall.stems(other, language) != set()


def test_words_that_only_begin_alike_do_not():
    assert not recall.stems("the candle, Marta") & recall.stems("the candy, Martin")


def test_accents_go_and_other_marks_stay():
    assert words("Café ﬁn がぎ 한글") == ["cafe", "fin", "が", "ぎ", "한", "글"]


@linux_only
@pytest.mark.parametrize("marks", [r"\u0301\u0316", r"\u05b1\u05b0", r"\u0f73", r"\uff9e\u0334"])
def test_a_long_run_of_marks_is_read_in_one_pass(marks):
    code = f"from bot.narrator import recall, text\nlong = 'a' + '{marks}' * 150_000 + ' end'\n"
    assert "end" in run_capped(f"{code}recall.stems(long)\nprint(text.words(long)[-1])", seconds=5)
