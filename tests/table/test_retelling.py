"""A scene that is told again leaves the vote on what comes next as it stood."""

import pytest

from bot.game.game import Actor
from bot.game.play import voting
from bot.table.moves import Moves
from tests.stories import CRYPT, narrator
from tests.support.game_states import CY, DEE
from tests.support.table_fixture import ANN, BOB, table_fixture  # noqa: F401
from tests.table.campaigns.playing import take


@pytest.fixture
async def table(table_fixture, script):  # noqa: F811
    """Ann has voted, Bob has written an action and Cy has spoken."""
    script.answer = narrator()
    table = await table_fixture.start(CRYPT)
    for player in (BOB, Actor(CY), Actor(DEE)):
        await Moves(table, player).join()
    await take(table)
    await Moves(table, ANN).vote("2")
    await Moves(table, BOB).write_in("Light a fire")
    await Moves(table, Actor(CY)).say("Wait for me")
    await table_fixture.told(table)
    return table


@pytest.mark.parametrize(("move", "actor"), [(Moves.strike, Actor(DEE)), (Moves.retry, ANN)])
async def test_votes_written_actions_and_speech_outlast_a_retelling(table, table_fixture, move, actor):  # noqa: F811
    head, before = table.game.head, table.game.ballot
    await move(Moves(table, actor))
    await table_fixture.told(table)
    assert table.game.head != head
    # As after any free move.
    await table.change(lambda game: voting.refreshed(game, table.scenario, table.turn))
    after = table.game.ballot
    assert (after.votes, after.said) == (before.votes, before.said)
    assert [option.id for option in after.options] == [option.id for option in before.options]
    assert all(after.option(voted).text == before.option(voted).text for voted in before.votes.values())
    assert after.option("1").text != before.option("1").text
    assert after.deadline >= max(before.deadline, after.earliest)


async def test_stopping_a_retelling_keeps_the_votes(table, script):
    votes = table.game.ballot.votes
    script.hold()
    await Moves(table, ANN).retry()
    await Moves(table, ANN).undo()
    script.release()
    assert (table.game.telling, table.game.ballot.votes) == (None, votes)
