import pytest

from bot.game.errors import Refused
from bot.game.scenario import Aim, Usable
from bot.narrator import new_hero
from tests.stories import HEIST
from tests.support.game_states import labelled

STORY = HEIST.but(
    usable=(Usable(item="bandage", effects=[{"heal": 20}]),), aims=(Aim(text="Keep a ruby", holds="ruby"),)
)


@pytest.mark.parametrize(
    ("asked", "given"),
    [("999 bandages; 999 shillings", ("12 shillings",)), ("ruby; 3 darts; sling", ("3 darts", "sling"))],
)
def test_a_made_hero_starts_with_no_fortune_and_nothing_that_the_author_gave_a_power(asked, given):
    assert labelled(new_hero.read(f"Gear: {asked}", STORY, new_hero.plain("Al", "A medic")).belongings) == given


@pytest.mark.parametrize("name", ["\u200b", "\u2060 \u200d", "...", ""])
def test_a_name_must_be_something_to_read(name):
    with pytest.raises(Refused, match="needs a letter"):
        new_hero.plain(name, "A ghost")
    assert new_hero.plain("🐉", "A dragon").name == "🐉"
