import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.game.story import items
from bot.game.story.item_effects import Gain
from bot.game.story.items import Item


@pytest.mark.parametrize(
    ("label", "count", "name", "one_fewer"),
    [
        ("four coins", 4, "coins", "three coins"),
        ("two coins", 2, "coins", "one coin"),
        ("twenty-one gold", 21, "gold", "20 gold"),
        ("a hundred and five arrows", 105, "arrows", "104 arrows"),
        ("vier Münzen", 4, "Münzen", "drei Münzen"),
        ("2 knives", 2, "knives", "1 × knives"),
        ("3 × torch", 3, "torch", "2 × torch"),
        ("2x arrows", 2, "arrows", "1 × arrows"),
        ("arrows x12", 12, "arrows", "arrows x11"),
        ("arrows (x12)", 12, "arrows", "arrows (x11)"),
        ("arrows (20)", 20, "arrows", "arrows (19)"),
        ("1200 gold coins", 1200, "gold coins", "1199 gold coins"),
        ("1,250 Taler", 1250, "Taler", "1249 Taler"),
        ("50gp", 50, "gp", "49gp"),
        ("$50", 50, "$", "$49"),
        ("金貨3枚", 3, "金貨", "金貨2枚"),
        ("3枚の金貨", 3, "金貨", "2枚の金貨"),
        ("3枚金币", 3, "金币", "2枚金币"),
        ("Three Silver Coins", 3, "Silver Coins", "two Silver Coins"),
        ("Drei Goldene Äpfel", 3, "Goldene Äpfel", "zwei Goldene Äpfel"),
        ("3 kg of flour", 3, "kg of flour", "2 kg of flour"),
        ("foot balm x3", 3, "foot balm", "foot balm x2"),
    ],
)
def test_a_label_is_a_count_and_a_name(label, count, name, one_fewer):
    item = Item.parse(label)
    assert (item.count, item.name, item.label, item.with_count(count - 1).label) == (count, name, label, one_fewer)


@pytest.mark.parametrize(
    "label",
    [
        *("elf bread", "key to room 12", "10-foot pole", "10 foot pole", "9 mm pistol", "9mm pistol", "six shooter"),
        *("Seven League Boots", "Ten of Swords", "Four Leaf Clover", "two-handed sword", "1854 map", "a rope", "seven"),
    ],
)
def test_a_number_that_is_part_of_a_name_is_no_count(label):
    item = Item.parse(label)
    assert (item.count, item.name) == (1, label)
    assert Item.parse(item.with_count(3).label).with_count(1) == item


@pytest.mark.parametrize(
    ("one", "many"), [("coin", "four coins"), ("torch", "3 torches"), ("Knife", "2 knives"), ("свеча", "две свечи")]
)
def test_one_and_many_are_the_same_kind(one, many):
    assert Item.parse(one).is_like(Item.parse(many))
    assert Item.parse(many).is_like(Item.parse(one))


@pytest.mark.parametrize(("one", "other"), [("cap", "capes"), ("pin", "pines"), ("key", "iron key"), ("меч", "мечта")])
def test_things_that_look_alike_are_not(one, other):
    assert not Item.parse(one).is_like(Item.parse(other))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(["3", "1854", "two", "×", "x2", "(4)", "mm", "coins", "fish", "of", "$", "枚"]),
        min_size=1,
        max_size=4,
    ),
    st.lists(st.sampled_from([1, 2, 13, 1854, items.MAX_COUNT]), max_size=3),
)
def test_an_item_keeps_its_kind_and_its_count_through_changes_and_storage(words, counts):
    item = first = Item.parse(" ".join(words))
    for count in counts:
        item = item.with_count(count)
        assert item.count == count and item.is_like(first)
    assert Item.model_validate_json(item.model_dump_json()) == item
    assert Gain.model_validate_json(Gain(gain=item).model_dump_json()).gain == item


@pytest.mark.parametrize(
    ("action", "label", "number"),
    [
        ("At gate 7 I pay a coin", "12 coins", None),
        ("At gate 7, coins change hands", "12 coins", None),
        ("I pay the two guards a coin", "12 coins", None),
        ("I give one guard 5 coins", "12 coins", 5),
        ("I count out three of my shiny coins", "12 silver coins", 3),
        ("I pay 50 coins", "12 coins", 50),
        ("I pay twenty coins", "90 coins", 20),
        ("I pay two hundred and forty-five coins", "900 coins", 245),
        ("I pay a dozen coins", "90 coins", 12),
        ("I pay 1,100 gold", "1200 gold coins", 1100),
        ("I pay her 15gp", "50gp", 15),
        ("I light two torches", "3 × torch", 2),
        ("I show two of the guards my rope", "50 feet of rope", None),
        ("Я плачу три монеты", "12 монет", 3),
    ],
)
def test_an_action_spends_the_number_that_it_puts_before_the_item(action, label, number):
    assert items.amount_in(action, Item.parse(label)) == number
