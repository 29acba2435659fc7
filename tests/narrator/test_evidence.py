import pytest

from bot.game.turn import Claims
from bot.narrator import evidence
from tests.stories import CRYPT
from tests.support.game_states import plan_with


def stands(story, **claimed):
    narration = f"{story} The tide and the wind rise." if story.isascii() else story
    return evidence.supported(Claims(**claimed), narration, CRYPT, plan_with("cost")) == Claims(**claimed)


@pytest.mark.parametrize(
    ("story", "happened"),
    [
        ("Hedda picks up the iron key.", True),
        ("The sexton hands Oswin a small key.", True),
        ("He presses the key into her palm.", True),
        ("ヘッダはiron keyを拾った。", True),
        ("An iron key lies on the altar.", False),
        ("Hedda tries to grab the key.", False),
        ("Hedda cannot take the key.", False),
        ("The sexton grabs the key.", False),
        ("Hedda takes a look at the key.", False),
        ('"Take the key," he says.', False),
        ("Hedda takes the stairs.", False),
    ],
)
def test_an_item_is_gained_only_if_the_prose_shows_it(story, happened):
    assert stands(story, gained=["iron key"]) == happened


def test_a_held_item_is_not_gained_again_under_another_name():
    assert not stands("Hedda picks up the lantern.", gained=["lantern"])


@pytest.mark.parametrize(
    ("story", "happened"),
    [
        ("Hedda drops the lantern.", True),
        ("The lantern shatters on the step.", True),
        ("Hedda picks up a shattered lantern.", False),
        ("Hedda raises the lantern.", False),
        ("Hedda almost drops the lantern.", False),
        ("Hedda leaves the hall with the lantern.", False),
    ],
)
def test_an_item_is_lost_only_if_the_prose_shows_it(story, happened):
    assert stands(story, lost=["storm lantern"]) == happened


def test_a_short_english_scene_is_held_to_the_english_standard():
    claims = Claims(gained=["iron key"])
    assert evidence.supported(claims, "An iron key lies on the altar.", CRYPT, plan_with("cost")) == Claims()


def test_places_and_flags_need_evidence_too():
    assert stands("You step into the flooded nave.", location="Flooded nave")
    assert not stands("Hedda slips in to search the nave.", location="Hedda's search of the nave")
    assert stands("You duck into Hedda's cottage.", location="Hedda's cottage")
    assert not stands("You wait.", location="Flooded nave")
    assert stands("At last the king wakes.", flags={"king_awake": True})
    assert not stands("The king sleeps on.", flags={"king_awake": True})


def test_a_hero_whose_name_has_no_words_is_not_found_in_every_place():
    plan, claims = plan_with("cost").but(party=(CRYPT.heroes[0].but(name="🐉"),)), Claims(location="Flooded nave")
    assert evidence.supported(claims, "You step into the flooded nave and wait.", CRYPT, plan) == claims
