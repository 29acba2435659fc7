import pytest

from tests.scripted_server import Finish, Status
from tests.stories import CRYPT
from tests.support.table_fixture import prompt_of

SCENE = "Hedda wades in. The water is colder than it looks."
LIST = "Here you are:\n1. Sound the floor with a pole (wits, safe)\n2. Dive for the far door (might)\n3. Swim tow"


async def test_a_scene_with_no_options_is_followed_by_a_request_for_them(table_fixture, script):
    table = await table_fixture.start(CRYPT)
    script.replies += [SCENE, Finish(LIST, "length")]
    await table_fixture.play(table)
    asked, again = script.requests
    assert again["messages"][:-2] == asked["messages"] and SCENE in prompt_of(again)
    assert table.turn.narration.startswith(SCENE)
    assert [(choice.text, choice.risk) for choice in table.turn.choices] == [
        ("Sound the floor with a pole", "safe"),
        ("Dive for the far door", "risky"),
    ]


@pytest.mark.parametrize("later", [Status(403), "And so the night wore on."])
async def test_the_scene_is_kept_when_no_options_can_be_had(table_fixture, script, later):
    table = await table_fixture.start(CRYPT)
    script.replies += [SCENE, later, later]
    await table_fixture.play(table)
    assert table.turn.narration.startswith(SCENE) and table.turn.choices == CRYPT.choices


async def test_a_whole_reply_takes_one_request(table_fixture, script):
    await table_fixture.play(await table_fixture.start(CRYPT))
    assert len(script.requests) == 1
