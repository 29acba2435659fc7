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


@pytest.mark.parametrize(
    "label", ["Seven League Boots", "9 mm pistol", "10 foot pole", "10-foot pole", "Ten of Swords", "Four Leaf Clover"]
)
def test_a_number_that_is_part_of_a_name_is_no_count(label):
    assert items.split(label) == (None, label)
    assert items.split(items.exactly(label, 1)) == (1, label)
    assert items.with_count(items.with_count(label, 3), 1) == label


@pytest.mark.parametrize("label", ["Three Silver Coins", "Drei Goldene Äpfel", "3 kg of flour", "foot balm x3"])
def test_a_stack_is_counted_however_it_is_written(label):
    assert (items.count(label), items.count(items.with_count(label, 2))) == (3, 2)


@pytest.mark.parametrize(
    ("action", "label", "number"),
    [
        ("At gate 7 I pay a coin", "12 coins", 1),
        ("At gate 7, coins change hands", "12 coins", 1),
        ("I pay the two guards a coin", "12 coins", 1),
        ("I give one guard 5 coins", "12 coins", 5),
        ("I count out three of my shiny coins", "12 silver coins", 3),
        ("I pay 50 coins", "12 coins", 12),
        ("I light two torches", "3 × torch", 2),
        ("I show two of the guards my rope", "50 feet of rope", 1),
        ("Я плачу три монеты", "12 монет", 3),
    ],
)
def test_an_action_spends_the_number_that_it_puts_before_the_item(action, label, number):
    assert items.number_named(action, label) == number
