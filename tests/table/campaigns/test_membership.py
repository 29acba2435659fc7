"""A campaign stays with those who played it, and keeps out those who were removed."""

import pytest

from bot.game.errors import Refused
from bot.table import privacy
from bot.table.campaigns import CampaignMoves, open_sequel, play_again
from bot.table.facades.views import Views
from bot.table.moves import Moves
from tests.support.table_fixture import ANN, BOB
from tests.table.campaigns.playing import first_adventure, sequel, until


async def stored(tables, table):
    return await tables.services.store.games.load(table.game.id)


async def test_whoever_opens_a_sequel_stands_in_for_the_campaigns_host(tables):
    first = await first_adventure(tables, BOB)
    table = await open_sequel(tables, first.game, first.scenario, BOB, None)
    bob = Moves(table, BOB)
    assert not table.game.hosted_by(BOB)
    await until(table, lambda game: game.interlude.stage == "voting")
    await CampaignMoves(bob).vote(Views(table).lobby().campaign.interlude.hooks[0].key)
    await CampaignMoves(bob).close_the_vote()
    await until(table, lambda game: game.interlude is None)
    for shelve in (True, False):
        with pytest.raises(Refused, match="Only the host, Ann"):
            await bob.stop(shelve=shelve)
    await bob.begin()
    with pytest.raises(Refused, match="Only the host, Ann"):
        await bob.undo()
    await Moves(table, ANN).stop(shelve=False)
    assert (await play_again(tables, table.game, table.scenario, BOB, None)).game.host == ANN.person


async def test_a_campaign_goes_on_once_its_host_is_forgotten(tables):
    first = await first_adventure(tables, BOB)
    await first.change(lambda game: game.but(guild=5))
    await privacy.forget(tables, ANN.person, lambda table: None)
    assert (await open_sequel(tables, *await stored(tables, first), BOB, None)).game.hosted_by(BOB)


@pytest.mark.parametrize("forgotten", [False, True])
async def test_a_removed_player_has_no_way_back(tables, forgotten):
    second = await sequel(tables, await first_adventure(tables, BOB), BOB)
    await Moves(second, ANN).remove_player(BOB.person.id)
    await Moves(second, ANN).stop(shelve=False)
    if forgotten:
        await privacy.forget(tables, BOB.person, lambda table: None)
    found = await stored(tables, second)
    with pytest.raises(Refused, match="removed you"):
        await play_again(tables, *found, BOB, None)
    for opened in (play_again, open_sequel):
        table = await opened(tables, *found, ANN, None)
        with pytest.raises(Refused, match="removed you"):
            await Moves(table, BOB).join()


async def test_a_removal_holds_in_the_adventures_before_it(tables):
    first = await first_adventure(tables, BOB)
    lobby = await open_sequel(tables, first.game, first.scenario, ANN, None)
    await Moves(lobby, BOB).join()
    await Moves(lobby, ANN).remove_player(BOB.person.id)
    await Moves(lobby, ANN).stop(shelve=False)
    with pytest.raises(Refused, match="Only someone who played"):
        await open_sequel(tables, first.game, first.scenario, BOB, None)
    with pytest.raises(Refused, match="removed you"):
        await Moves(await open_sequel(tables, first.game, first.scenario, ANN, None), BOB).join()
