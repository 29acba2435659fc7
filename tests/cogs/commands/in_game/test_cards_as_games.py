"""An imported card, from its lobby to its first vote."""

import asyncio

from tests.conftest import eventually
from tests.stories import CARD, sketcher
from tests.support.discord_fixture import answer, words


async def test_the_lobby_offers_dice_and_heroes_and_the_card_shows_the_aim(sim, script):
    script.sketch = sketcher()
    sim.install("card", CARD)
    await sim.type(sim.ann, "adventure start", scenario="card")
    await sim.shown()
    await sim.press(sim.bob, "join")
    panel = answer(await sim.press(sim.ann, "settings"))
    await sim.pick(sim.ann, "setting", "on", "dice", on=panel)
    await eventually(lambda: all(text in words(sim.card()) for text in ("With dice", "as Kai", "as Sasha")))
    script.hold()
    pressed = asyncio.create_task(sim.press(sim.ann, "begin"))
    await eventually(lambda: "setting the scene" in words(sim.card()))
    script.release()
    await pressed
    await eventually(lambda: "To win: Bring her brother home" in words(sim.card()))
    assert all(text in words(sim.card()) for text in ("Clear rockfall", "Study the map", "%"))
