"""Draw the cards at a phone's width, and measure how much of each is story. It needs Chromium on the PATH.

uv run --with "simcord[screenshot]" --with "linkify-it-py<3" python -m tests.benchmarks.cards FOLDER
"""

import asyncio
import shutil
import sys
import tempfile
from functools import partialmethod
from pathlib import Path

from PIL import Image
from playwright.async_api import BrowserType

from bot.table.facades.views import Views
from bot.view.views import VoteView
from cogs.ui import cards
from tests.scripted_server import ScriptedServer
from tests.support.discord_fixture import DiscordFixture, answer

PHONE = 390, 2000
FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
# Model-written, at the default length of 130 words.
SCENE = (
    "Brannoc takes off his cap and asks the price as he would of any neighbour. Obb is so startled to be asked that a "
    'limpet drops off his spectacles. "A hundred years," he says, "and you are the first with manners." He hunts '
    "through his by-laws, finds that courtesy is not forbidden, and hauls the gate open on its one good hinge.\n\n"
    "Beyond it the causeway runs on over the shining mud, straight as a plank, towards the dripping towers. The seal "
    "watches you pass from its net, and says nothing, loudly.\n\n"
    "You have gone forty paces when the road stops. The sea has taken ten feet of it, clean as a bite of loaf. Black "
    "water turns slowly at the bottom, and something down there clicks its claws."
)
BATTLE = (
    "The door gives, and the nave swallows your lantern light. You wade the length of it between floating pews, with "
    "the cold climbing past your ribs and hymn books at your elbows. The king's stair is just ahead when the "
    "bottom step uncoils.\n\nIt is thirty feet long and blind as a boot, and it wears a gold mitre. Brannoc plants his "
    "spade in the flagstones and takes the lunge on the blade, so the eel rings its own skull like a bell. "
    "Hedda gets her boat hook into a gill and hangs on. Tamsin goes for the tail, misses, and comes up spitting.\n\n"
    'The sexton leans out of the rafters. "Mind the pews," he says. The Bishop sinks without a '
    "ripple, and the water goes very still."
)
OPTIONS = (
    "Lay the long plank across the gap (force, safe)",
    "Take a running jump (agility, bold)",
    "Cut the seal free (thought, safe)",
)


async def measure(sim, folder, name, message, viewer):
    async with sim.env.preview(sim.channel, viewers=[viewer]) as preview:
        await preview.screenshot(folder / f"{name}.png", target=message, viewport=PHONE, allow_incomplete=True)
    return Image.open(folder / f"{name}.png").height


async def report(sim, folder, name, message=None, view=None):
    """The story is what the card loses when its narration, talk and the action told are taken out."""
    height, share = await measure(sim, folder, name, message or sim.card(), sim.ann), ""
    if view:
        turn = view.turn._replace(narration="", asides=(), heading=view.turn.heading._replace(actions=(), said=()))
        draw = cards.open_vote if isinstance(view, VoteView) else cards.last
        bare = await sim.bot.get_channel(sim.channel.id).send(view=draw(view._replace(turn=turn))[0])
        share = f"{1 - await measure(sim, Path(tempfile.mkdtemp()), name, bare, sim.ann) / height:.0%}"
        await bare.delete()
    print(f"| {name} | {height} | {share} |", flush=True)


async def main(folder, script):
    def tell(story):
        blocks = "\n".join(["[ACTIONS]", *(f"{n}. {text}" for n, text in enumerate(OPTIONS, 1))])
        script.answer = lambda body: blocks if "grammar" in body else story

    async def fix(kind, **answers):
        await sim.fill(sim.ann, await sim.pick(sim.ann, "fix_form", kind), **answers)

    async with DiscordFixture(Path(tempfile.mkdtemp()), script.url).running() as sim:
        players = sim.ann, sim.bob, sim.cy
        await sim.type(sim.ann, "adventure start", scenario="drowned-crown")
        for player in players[1:]:
            await sim.press(player, "join")
        await report(sim, folder, "lobby")
        table = sim.table()
        await table.change(lambda game: game.but(seed="3", settings=game.settings.but(length="short")))
        await sim.press(sim.ann, "begin")
        tell(SCENE)
        for player in players:
            await sim.press(player, "vote", "1")
        await report(sim, folder, "turn with a lesson")
        await table.change(lambda game: game.but(ballot=game.ballot.but(lesson=None)))
        await sim.quiet()
        await report(sim, folder, "turn", view=Views(table).latest_turn())
        for name, verb in (("more", "more"), ("tools", "tools"), ("settings", "settings")):
            await report(sim, folder, name, answer(await sim.press(sim.ann, verb)))
        script.replies.append("Bread! I dream of it. By-law nine forbids dreaming on duty, so do not tell. [pleased]")
        await sim.type(sim.bob, "say", words="What do you miss most, out here?", to="Obb")
        await report(sim, folder, "talk", view=Views(table).latest_turn())
        tell(BATTLE)
        await fix("scene", subject="3")
        await fix("goal", subject=["1"], value="1")
        await sim.pick(sim.ann, "direct", "0")
        for player in players[1:]:
            await sim.press(player, "vote", "c0")
        for player, option in zip(players, ("fguard", "fattack", "fattack"), strict=True):
            await sim.press(player, "vote", option)
        await report(sim, folder, "fight", view=Views(table).latest_turn())
        tell(f"{SCENE}\n\n{BATTLE.partition('It is')[0]}")
        await fix("scene", subject="6")
        await fix("goal", subject=["1"], value="done")
        await report(sim, folder, "ending", view=await Views(table).current())


if __name__ == "__main__":
    BrowserType.launch = partialmethod(BrowserType.launch, executable_path=shutil.which("chromium"), args=FLAGS.split())
    (target := Path(sys.argv[1])).mkdir(exist_ok=True)
    print("| Card | Pixels tall | Story |\n|-|-|-|")
    with ScriptedServer() as server:
        asyncio.run(main(target, server))
