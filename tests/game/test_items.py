import pytest

from bot.game.story import items


@pytest.mark.parametrize(
    ("label", "count", "name"),
    [
        ("four coins", 4, "coins"),
        ("vier Münzen", 4, "Münzen"),
        ("3 × torch", 3, "torch"),
        ("2x arrows", 2, "arrows"),
        ("arrows x12", 12, "arrows"),
        ("arrows (x12)", 12, "arrows"),
        ("金貨3枚", 3, "金貨"),
        ("3枚の金貨", 3, "金貨"),
        ("3枚金币", 3, "金币"),
        ("elf bread", None, "elf bread"),
        ("key to room 12", None, "key to room 12"),
        ("10-foot pole", None, "10-foot pole"),
    ],
)
def test_a_label_is_a_count_and_a_name(label, count, name):
    assert items.split(label) == (count, name)


@pytest.mark.parametrize(
    ("one", "many"), [("coin", "four coins"), ("torch", "3 torches"), ("Knife", "2 knives"), ("berry", "berries")]
)
def test_one_and_many_are_the_same_kind(one, many):
    assert items.is_same(one, many)
    assert items.is_same(many, one)


@pytest.mark.parametrize(("one", "other"), [("cap", "capes"), ("pin", "pines"), ("key", "iron key")])
def test_things_that_look_alike_are_not(one, other):
    assert not items.is_same(one, other)


@pytest.mark.parametrize("label", ["four coins", "3 × torch", "torch", "vier Münzen", "3 knives", "金貨3枚"])
@pytest.mark.parametrize("number", [1, 2, 11, 40])
def test_an_exact_label_keeps_its_kind_and_gives_its_number(label, number):
    exact = items.exactly(label, number)
    assert items.split(exact)[0] == number
    assert items.is_same(exact, label)
