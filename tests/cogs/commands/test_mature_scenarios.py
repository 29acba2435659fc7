"""Nothing of a mature scenario or draft is shown outside an age-restricted channel."""

import pytest

from bot.library.parsing.scenario_file import dump
from tests import stories
from tests.cogs.commands.test_library import said
from tests.cogs.test_leaks import member_with, restrict
from tests.library.outline import filling_in
from tests.stories import CRYPT
from tests.support.discord_fixture import answer, control, walk, words

GORY = CRYPT.but(title="Gore Hall", description="Gore on every wall.", rating="mature")


def all_text(message):
    entries = [option for each in walk(message.components) for option in getattr(each, "options", ())]
    return " ".join([words(message), *(f"{each.label} {each.description}" for each in entries)])


@pytest.fixture
def admin(sim):
    return member_with(sim, manage_guild=True)


@pytest.mark.parametrize("source", ["owner", "upload"])
@pytest.mark.parametrize("restricted", [False, True])
async def test_a_mature_scenario_is_listed_and_exported_only_in_a_restricted_channel(sim, admin, source, restricted):
    searches = [("adventure start", "scenario"), ("scenario export", "scenario"), ("scenario add", "lore_for")]
    if source == "owner":
        sim.install("gore-hall", GORY)
    else:
        await sim.type(admin, "scenario add", file=("a.json", dump(GORY).encode()))
        await sim.restart()
        searches.append(("scenario remove", "scenario"))
    restrict(sim, sim.channel, restricted)
    for command in ("scenario list", "adventure start"):
        assert ("Gore" in all_text(answer(await sim.type(admin, command)))) == restricted
    for command, option in searches:
        assert bool(await admin.autocomplete(sim.channel, command, option, "gore")) == restricted
    assert ("Gore Hall" in await said(sim, admin, "scenario export", scenario="gore hakk")) == restricted
    for name in ("gore-hall", "Gore Hall"):
        exported = answer(await sim.type(admin, "scenario export", scenario=name))
        assert bool(exported.attachments) == restricted == ("age-restricted" not in words(exported))
    if source == "upload":
        assert "is removed" in await said(sim, admin, "scenario remove", scenario="Gore Hall")


async def test_a_mature_draft_goes_unnamed_elsewhere_and_can_still_be_deleted(sim, script):
    script.answer = filling_in(otherwise=stories.narrator())
    restrict(sim, sim.channel)
    preview = answer(await sim.type(sim.ann, "scenario create", premise="Gore", rating="mature"))
    assert "Dark Lamp" in all_text(answer(await sim.type(sim.ann, "scenario create")))
    restrict(sim, sim.channel, False)
    listing = answer(await sim.type(sim.ann, "scenario create"))
    assert "Dark Lamp" not in all_text(listing)
    closed = answer(await sim.pick(sim.ann, "draft_open", control(preview, "play_draft").split(":")[3], on=listing))
    asked = answer(await sim.press(sim.ann, "draft_delete", on=closed))
    assert "Dark Lamp" not in words(asked)
    assert "deleted" in words(answer(await sim.press(sim.ann, "draft_delete", on=asked)))
