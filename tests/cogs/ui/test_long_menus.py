"""Every entry of a menu can be picked, however many there are, and no block of text is sent empty."""

import discord
import pytest

from bot.game.story.characters import Character
from bot.game.story.items import Item
from cogs.ui.widgets import Route, menu, options, pages, panel, text
from tests import stories
from tests.cogs.commands.in_game.test_corrections import fix
from tests.cogs.commands.in_game.test_hosting import play_to_the_end
from tests.library.outline import filling_in
from tests.support.discord_fixture import answer, control, walk, words
from tests.support.game_states import changed
from tests.support.market import MARKET

THINGS = [f"{colour} {thing}" for colour in ("red", "blue", "grey", "pink") for thing in "abcdefgh"]
PACK, GEAR = [f"{each}pot" for each in THINGS[:20]], [f"{each}hat" for each in THINGS[20:]]


def offered(message, verb):
    """The id of the menu and the value, by label."""
    menus = [each for each in walk(message.components) if isinstance(each, discord.SelectMenu)]
    return {
        option.label: (each.custom_id, option.value)
        for each in menus
        if Route.parse(each.custom_id).verb == verb
        for option in each.options
    }


async def pick(sim, player, message, verb, label):
    custom_id, value = offered(message, verb)[label]
    result = await player.select(message, [value], custom_id=custom_id)
    await sim.quiet()
    return result


@pytest.fixture
async def laden(sim):
    sim.install(
        "laden",
        changed(
            MARKET,
            inventory=(),
            heroes=(MARKET.heroes[0].holding([*map(Item.model_validate, GEAR)]), *MARKET.heroes[1:]),
        ),
    )
    await sim.start(sim.ann, scenario="laden")
    for each in PACK:
        await fix(sim, "add", subject=each, value=["the party's pack"])
    return sim


async def test_the_sheet_offers_all_of_32_items(laden):
    sheet = answer(await laden.press(laden.ann, "sheet"))
    assert list(offered(sheet, "item")) == [*GEAR, *(f"{each} (in the pack)" for each in PACK)]
    assert PACK[-1] in words(answer(await pick(laden, laden.ann, sheet, "item", f"{PACK[-1]} (in the pack)")))


async def test_the_host_can_remove_the_last_of_32_items(laden):
    which = answer(await laden.pick(laden.ann, "fix_form", "remove", on=await laden.more(laden.ann)))
    *_, last = labels = list(offered(which, "fix_form"))
    assert sorted(labels) == sorted(PACK + GEAR)
    await laden.fill(laden.ann, await pick(laden, laden.ann, which, "fix_form", last), subject=[last])
    assert f"no longer has {last}" in words(laden.card())


async def test_anyone_in_a_crowd_can_be_picked_to_talk_to(sim):
    await sim.start(sim.ann)
    table, names = sim.table(), [each.title() for each in THINGS[:30]]
    turn = table.stored_turn
    crowd = tuple(Character.called(name).but(scene=turn.state.scene, at=turn.state.here.id) for name in names)
    table.head = table.head._replace(turn=turn.but(state=turn.state.but(characters=crowd)))
    whom = answer(await sim.press(sim.ann, "talk_form"))
    assert set(names) <= set(offered(whom, "talk_form"))
    *_, last, _ = offered(whom, "talk_form")
    form = (await pick(sim, sim.ann, whom, "talk_form", last)).modal
    assert [each["value"] for each in form["components"][0]["component"]["options"]] == [last]


async def test_every_campaign_can_be_carried_on(sim, script):
    last = await play_to_the_end(sim, script)
    games = sim.bot.tables.services.store.games
    game, scenario = await games.load(Route.parse(control(last, "again")).game)
    finale = await games.turn(game.id, game.head)
    for number in range(30):
        await games.commit(await games.create(game, scenario.but(title=f"Tale {number}")), finale)
    assert len(offered(answer(await sim.type(sim.ann, "adventure start")), "next")) == 31


def test_a_menu_too_long_for_one_message_runs_on_to_the_next():
    values, route = [str(number) for number in range(1000)], Route("unload", detail="1/2")
    views = pages("", "Which?", [menu("Delete…", route, options({value: value for value in values}))])
    menus = [each for view in views for each in view.walk_children() if isinstance(each, discord.ui.Select)]
    assert [option.value for each in menus for option in each.options] == values
    assert all(len(each.options) <= 25 and Route.parse(each.custom_id) == route for each in menus)
    assert len({each.custom_id for each in menus}) == len(menus)


async def test_every_part_of_a_draft_made_from_a_premise_opens(sim, script):
    script.answer = filling_in(otherwise=stories.narrator())
    page = answer(await sim.type(sim.ann, "scenario create", premise="A heist on a glacier"))
    assert "Your notes" in offered(page, "draft_part")
    for title in offered(page, "draft_part"):
        page = answer(await pick(sim, sim.ann, page, "draft_part", title))
        assert words(page).startswith(f"### {title}")


@pytest.mark.parametrize("blank", [text(), text(None), text(""), text(" \n")])
def test_a_blank_block_is_left_out(blank):
    for view in (panel(text("Hello"), blank), *pages("Hello", "", [blank])):
        assert [each.content for each in view.children[0].children] == ["Hello"]
