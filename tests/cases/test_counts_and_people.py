"""Items are counted rightly however they are written, and one person is one character whatever they are called."""

import pytest


@pytest.mark.parametrize(
    ("name", "left"),
    [
        ("gold-thousands", "1150 gold coins"),
        ("arrows-in-brackets", "arrows (19)"),
        ("gp", "35gp"),
        ("gold-cap", "1200 gold coins"),
    ],
)
def test_what_is_left_of_a_stack(play_case, name, left):
    [turn] = play_case(name)
    assert turn["inventory"] == [left]


def test_five_coins_do_not_buy_a_mule_that_costs_thirty(play_case):
    [turn] = play_case("overspend")
    assert (turn["turn"], turn["inventory"], turn["ruling"]["risk"]) == (0, ["5 silver coins"], "impossible")
    assert "You do not have that many" in turn["page"]["Ruling"][0]


def test_someone_named_by_their_role_is_the_same_person_and_answers(play_case):
    scene, talk = play_case("npc-by-role")
    assert (scene["people"], scene["events"], talk["page"]) == (["Ilse Varga"], [], {"Ilse Varga": ["Evening."]})


@pytest.mark.parametrize("with_verdict", [True, False], ids=["from the closed list", "with no grammar"])
@pytest.mark.parametrize(
    ("name", "met", "verdict", "people"),
    [
        ("npc-full-name", "Ilse Varga, the miller", "same as Ilse", ["Ilse"]),
        ("npc-same-surname", "Tomas Varga, her brother", "someone new", ["Ilse Varga", "Tomas Varga"]),
        ("npc-cyrillic-inside", "Татьяна, дочь хозяйки", "someone new", ["Ilse Varga", "Татьяна"]),
        ("npc-inflected", "Ольга, служанка", "someone new", ["Ilse Varga", "Ольга"]),
        ("hero-long-name", "Katherine Ashby, a scout", "same as Kit", ["Ilse Varga"]),
    ],
)
def test_who_is_met(play_case, name, met, verdict, people, with_verdict):
    [turn] = play_case(name, stats=f"met: {met} | {verdict}") if with_verdict else play_case(name)
    assert turn["people"] == people
