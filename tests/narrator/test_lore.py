import pytest

from bot.game.scenario import Lore
from bot.narrator.lore import LoreIndex
from tests.library.capped import linux_only, run_capped


def touched(entries, *texts, scene=0, limit=4, language="en"):
    index = LoreIndex([Lore(**entry) for entry in entries], [language])
    return [entry.text for entry in index.touched_by(texts, scene, limit)]


def test_keys_match_whole_words_and_phrases_in_any_case_or_script():
    keys = ["Iron Gate", "rat", "café", "井戸"]
    entries = [{"keys": [key], "text": key} for key in keys]
    assert touched(entries, "The IRON gates of the cafe. 古い井戸がある。") == ["Iron Gate", "café", "井戸"]
    assert touched(entries, "A pirate irons a gate. 戸を開ける。") == []


def test_the_action_comes_before_the_scene_and_then_the_higher_order():
    entries = [
        {"keys": ["well"], "text": "scene", "order": 900},
        {"keys": ["bell"], "text": "low", "order": 1},
        {"keys": ["bell"], "text": "high", "order": 2},
    ]
    assert touched(entries, "Ring the bell", "A well") == ["high", "low", "scene"]
    assert touched(entries, "Ring the bell", "A well", limit=1) == ["high"]


def test_gated_disabled_and_conditional_entries_are_withheld():
    entries = [
        {"keys": ["bell"], "text": "gated", "from_scene": 2},
        {"keys": ["bell"], "text": "off", "enabled": False},
        {"keys": ["bell"], "text": "also", "also": ["at night"]},
    ]
    assert touched(entries, "The bell") == []
    assert touched(entries, "The bell", "It is quiet at night", scene=1) == ["gated", "also"]


def test_entries_always_in_force_wait_for_their_scene():
    index = LoreIndex([Lore(text="now", always=True), Lore(text="later", always=True, from_scene=2)])
    assert [[entry.text for entry in index.always(scene)] for scene in (0, 1)] == [["now"], ["now", "later"]]


def test_a_second_key_is_whole_words_in_any_of_the_texts():
    entries = [{"keys": ["bell"], "text": also, "also": ["never", also]} for also in ("old rats", "rat", "at", "🔔")]
    assert touched(entries, "The bell", "An OLD rat") == ["old rats", "rat"]


@pytest.mark.parametrize(
    ("language", "key", "named", "unnamed"),
    [
        ("en", "smuggle", "They were smuggling", "A smug grin"),
        ("ru", "старая башня", "Идти к старой башне", "Старый башмак"),
        ("de", "Haus", "Zwischen den Häusern", "Der Hausarzt"),
        ("es", "ladrón", "Dos ladrones", "Un ladrillo"),
        ("bg", "мелница", "Стара мелница", "Мелничар"),
    ],
)
def test_keys_match_inflected_words(language, key, named, unnamed):
    entries = [{"keys": [key], "text": "found"}]
    assert [touched(entries, text, language=language) for text in (named, unnamed)] == [["found"], []]


def test_an_entry_can_mind_letter_case_or_match_inside_words():
    entries = [
        {"keys": ["ART"], "text": "1", "case_sensitive": True},
        {"keys": ["pyro"], "text": "2", "whole_words": False},
        {"keys": ["Mac"], "text": "3", "case_sensitive": True, "whole_words": False},
    ]
    assert touched(entries, "The art of Pyromancy, by a machine") == ["2"]
    assert touched(entries, "MacLeod of the ART") == ["1", "3"]


def test_a_joint_key_needs_all_its_parts_and_another_key_can_hold_an_entry_back():
    entries = [{"keys": ["bell & old tower"], "text": "found", "unless": ["noon"]}]
    assert touched(entries, "Climb the old tower", "A bell rings") == ["found"]
    assert touched(entries, "A bell rings in a tower") == []
    assert touched(entries, "Climb the old tower", "A bell rings at noon") == []


def test_lore_brings_up_other_lore_for_two_links_and_behind_what_the_story_names():
    chain = [{"keys": [f"k{n}"], "text": f"k{n + 1} k0", "order": n} for n in range(9)]
    assert touched(chain, "k0", limit=9) == ["k1 k0", "k2 k0", "k3 k0"]
    assert touched(chain, "k0", "k7", limit=2) == ["k1 k0", "k8 k0"]


@pytest.mark.parametrize(
    ("first", "second", "text", "expected"),
    [
        ({"raises_others": False}, {}, "mill", ["The guild"]),
        ({}, {"raised_by": "story"}, "mill", ["The guild"]),
        ({}, {"from_scene": 2}, "mill", ["The guild"]),
        ({}, {"raised_by": "lore"}, "mill", ["The guild", "Silver"]),
        ({}, {"raised_by": "lore"}, "guild", []),
    ],
)
def test_an_entry_decides_what_it_brings_up_and_what_brings_it_up(first, second, text, expected):
    entries = [{"keys": ["mill"], "text": "The guild"} | first, {"keys": ["guild"], "text": "Silver"} | second]
    assert touched(entries, text) == expected


@linux_only
def test_entries_that_share_a_key_do_not_each_search_the_scene():
    code = """
from bot.game.scenario import Lore
from bot.narrator.lore import LoreIndex
index = LoreIndex([Lore(text=str(n), keys=["bell"], also=[f"w{n} x{k}" for k in range(5)]) for n in range(10_000)])
for turn in range(100):
    found = index.touched_by(["bell", "bell", "The bell was wet with wax. " * 500 + "w9999 x4"], 0, 4)
print(*(entry.text for entry in found))
"""
    assert run_capped(code, seconds=10).split() == ["9999"]
