import pytest

from bot.game.scenario import Lore
from bot.library.importers import Imported, import_file
from bot.library.importers.keys import spell_out
from bot.narrator.text import rough_tokens
from tests.library.files import STORY_CARDS, card, encode

FOG = {"key": ["fog"], "content": "It bites."}


def book(*entries: object) -> Imported:
    return import_file(encode({"entries": entries}), "book.json")


@pytest.mark.parametrize(
    ("changes", "expected", "note"),
    [
        ({"selective": True, "keysecondary": [], "order": None, "enabled": None}, {}, ""),
        ({"key": "fog, mist,"}, {"keys": ("fog", "mist")}, ""),
        ({"key": ["/fog|mist/i", 1999, None]}, {"keys": ("fog", "mist", "1999")}, ""),
        ({"key": ["fog|mist", "Who?"], "use_regex": True}, {"keys": ("fog", "mist", "Who?")}, ""),
        ({"key": ["fog", "/(a+)+$/"]}, {}, '"/(a+)+$/" in no. 1'),
        ({"key": ["fog", "🌫️"]}, {}, "plain words"),
        ({"key": [], "comment": "fog"}, {}, "title brings up"),
        ({"key": [f"k{n}" for n in range(201)]}, {"keys": tuple(f"k{n}" for n in range(200))}, "first 200 keys"),
        ({"keysecondary": ["night"], "selective": True}, {"also": ("night",)}, ""),
        ({"keysecondary": ["night"], "selective": False}, {}, ""),
        ({"keysecondary": ["night"], "extensions": {"selectiveLogic": 2}}, {"unless": ("night",)}, ""),
        ({"keysecondary": ["a", "b"], "selectiveLogic": 3}, {"also": ("a & b",)}, ""),
        ({"keysecondary": ["a", "b"], "selectiveLogic": 1}, {"unless": ("a & b",)}, ""),
        ({"keysecondary": ["a" * 150, "b" * 150], "selectiveLogic": 3}, {"also": ("a" * 150, "b" * 150)}, "any one"),
        ({"keyanti": "noon, sun"}, {"unless": ("noon", "sun")}, ""),
        ({"key": ["Fog & Sons"]}, {"keys": ("Fog&Sons",)}, ""),
        ({"caseSensitive": True, "matchWholeWords": False}, {"case_sensitive": True, "whole_words": False}, ""),
        ({"caseSensitive": None, "matchWholeWords": None, "delayUntilRecursion": 0}, {}, ""),
        ({"delayUntilRecursion": 2, "preventRecursion": True}, {"raised_by": "lore", "raises_others": False}, ""),
        ({"extensions": {"exclude_recursion": True}}, {"raised_by": "story"}, ""),
        ({"constant": "true", "order": "7"}, {"always": True, "order": 7}, ""),
        ({"insertion_order": 1e12}, {"order": 1_000_000}, ""),
        ({"order": "n/a"}, {}, "usual order"),
        ({"content": "\x1b[32mIt\xa0bites.\x1b[0m\0"}, {}, ""),
        ({"content": '<p>It&nbsp;<b>bites</b>.<img src="a.png"/></p>![fog](a.png)'}, {}, "HTML"),
        ({"content": "<rules>Wait <a while>.</rules>"}, {"text": "<rules>Wait <a while>.</rules>"}, ""),
        ({"disable": True}, {"enabled": False}, "switched off"),
        ({"widisabled": True}, {"enabled": False}, "switched off"),
        ({"enabled": False}, {"enabled": False}, "switched off"),
        ({"probability": 30}, {}, "chance"),
        ({"content": "@@activate\r\n@@depth 4\r\nIt bites."}, {"always": True}, "placement"),
    ],
)
def test_an_entrys_settings(changes: dict[str, object], expected: dict[str, object], note: str) -> None:
    result = book(FOG | changes)
    assert result.scenario.lore == (Lore(text="It bites.", keys=("fog",)).but(**expected),)
    assert len(result.left_out) == bool(note)
    assert note in "".join(result.left_out)


@pytest.mark.parametrize(
    ("pattern", "phrases"),
    [
        (r"\b(?:red|blue)\s+dragons?\b", ["red dragon", "red dragons", "blue dragon", "blue dragons"]),
        (r"^[Gg]r[ae]y$", ["gray", "grey"]),
        (r"St\. (Ann(e)?)", ["St. Ann", "St. Anne"]),
        (r"sea\s*dog", ["seadog", "sea dog"]),
        *((pattern, []) for pattern in ("a.*b", r"\d", "[a-z]", "[^a]", "(?!a)b", "(a", "a)", "a{2}", "(a|b)" * 30)),
    ],
)
def test_patterns_are_spelt_out_or_given_up(pattern: str, phrases: list[str]) -> None:
    assert spell_out(pattern) == phrases


def test_a_cards_own_book_is_read() -> None:
    entries = [{"keys": ["fog"], "content": "{{char}} fears it.", "enabled": True, "insertion_order": 3}]
    result = import_file(encode(card(character_book={"entries": entries})), "card.json")
    assert result.scenario.lore == (Lore(text="Odile fears it.", keys=("fog",), order=3),)


def test_a_story_card_gains_its_title_and_keeps_its_notes_from_the_model() -> None:
    cards = [STORY_CARDS[0] | {"description": "Private."}, {"keys": "eel", "entry": "Eels bite.", "title": "Eel"}]
    result = import_file(encode(cards), "cards.json")
    assert [entry.text for entry in result.scenario.lore] == ["Oar: Ash wood, split.", "Eels bite."]
    assert "notes on story cards" in result.left_out[0]


def test_a_long_entry_is_split_into_parts_that_fit_a_turn() -> None:
    result = book(FOG | {"content": "It bites. " * 3000, "constant": True})
    assert all(entry.keys == ("fog",) and rough_tokens(entry.text) <= 300 for entry in result.scenario.lore)
    assert sum(entry.text.count("It bites.") for entry in result.scenario.lore) == 3000
    assert "split" in result.left_out[0]
    assert "always-on" in result.left_out[1]


def test_each_of_10_000_entries_is_imported_or_named_in_a_sentence_that_fits_discord() -> None:
    entries = [{"key": [f"place {n}"], "content": f"Fact {n}." if n % 10 else ""} for n in range(10_000)]
    result = book(*entries, {"content": "No way in."}, None)
    notes = " ".join(result.left_out)
    assert len(result.scenario.lore) == 9000
    assert all(f'"place {n}"' in notes for n in range(0, 10_000, 10))
    assert "no. 10001" in notes
    assert "no. 10002" in notes
    assert max(map(len, result.left_out)) < 2000
