"""An upgrade in the middle of a vote, as its channel sees it."""

import shutil
import time
from pathlib import Path
from unittest.mock import patch

import pytest

from cogs.ui.widgets import Route, button, panel, row, text
from tests.cogs.conftest import sim, unhurried
from tests.support.discord_fixture import buttons, words

__all__ = ["sim", "unhurried"]
DATABASE = Path(__file__).parent / "0.1.0" / "hearthtale.db"
STOPPED_AT, DAY = 1_750_000_000, 86_400
OLD_BUTTONS = [f"vote:3:27:{place}" for place in ("1", "2", "3", "4", "5", "r", "w2")]
WRITTEN = "Lash the rope to the bell and swing across"


@pytest.fixture
async def zoe(sim):
    """The one who has not voted, in a Discord that has the ids of the stored game."""

    def next_id(number):
        return patch.object(sim.env.backend, "snowflake", lambda: number)

    guild = sim.env.create_guild(id=900)
    with next_id(101):
        sim.channel = guild.create_text_channel("tavern")
    with next_id(3):
        user = sim.env.create_user("Zoë")
    member = guild.add_member(user)
    await sim.env.settle()
    votes = [button(str(number), Route.parse(each)) for number, each in enumerate(OLD_BUTTONS, 1)]
    with next_id(5001):
        await sim.bot.get_channel(101).send(view=panel(text("The old card"), row(*votes[:5]), row(*votes[5:])))
    await sim.bot.tables.services.close()
    shutil.copyfile(DATABASE, sim.folder / "hearthtale.db")
    await sim.restart(down_for=STOPPED_AT + 60 - time.time())
    await sim.quiet()
    return member


async def test_the_old_card_keeps_its_votes_and_its_buttons_play_on_to_an_ending(sim, zoe):
    [card] = sim.messages()
    assert card.id == 5001 and all(each in words(card) for each in ("Voted: Ann", "Voted: Bob", "Waiting for Zoë"))
    await sim.pick(zoe, "vote", OLD_BUTTONS[-1].rpartition(":")[2], "")
    assert f"{WRITTEN}**" in words(sim.messages()[1])
    for _ in range(10):
        if sim.table():
            await sim.press(zoe, "vote")
            await sim.skip(DAY)
    assert "Next adventure" in [each.label for each in buttons(sim.card())]


async def test_the_old_deadline_still_closes_the_vote(sim, zoe):
    await sim.skip(DAY - 600)
    assert "Waiting for Zoë" in words(sim.card())
    await sim.skip(1200)
    assert "the vote was a tie" in words(sim.messages()[1])
