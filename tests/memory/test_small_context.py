import itertools

import pytest

from bot.game.game import Actor
from bot.game.person import Person
from bot.game.settings import Settings
from bot.library.catalog import Catalog
from bot.narrator import plan_text
from bot.table.moves import Moves
from tests.scripted_server import tokens
from tests.stories import CRYPT, is_summary, reply
from tests.support.table_fixture import ANN, prompt_of

PLAYERS = [ANN, *(Actor(Person(id=number, name=f"Player {number}")) for number in range(2, 13))]


async def seated(table_fixture, scenario, players, **settings):
    settings = Settings(**{"mode": "everyone", "seats": 12, "length": "short", "difficulty": "easy"} | settings)
    table = await table_fixture.tables.open(scenario, ANN.person, settings, seed="7")
    for player in players[1:]:
        await Moves(table, player).join()
    await table.begin(ANN)
    return table


def wordy(start):
    return f"{start} {'and then go on about it at some length ' * 6}"[:200].strip()


async def all_act(table, players):
    for player in players:
        await Moves(table, player).say(wordy(f"Speech {player.person.id} of turn {table.turn.number}"))
    for player in players:
        await Moves(table, player).write_in(wordy(f"Deed {player.person.id} of turn {table.turn.number}"))


@pytest.mark.parametrize(("count", "context"), [(4, 2048), (6, 2048), (12, 4096), (12, 2048)])
async def test_every_act_is_told_in_every_bundled_scenario(table_fixture, script, tmp_path, count, context):
    script.context, players, numbers = context, PLAYERS[:count], itertools.count()
    script.answer = lambda body: "" if is_summary(body) else reply(f"Piece {(n := next(numbers))} is told.", number=n)
    for scenario in Catalog(tmp_path).scenarios().values():
        table = await seated(table_fixture, scenario, players, reply="rich")
        await Moves(table, ANN).remember("The well is dry")
        for _ in range(2):
            before, first = len(script.requests), next(numbers) + 1
            await all_act(table, players)
            await table_fixture.told(table)
            bodies = [body for body in script.requests[before:] if not is_summary(body)]
            asked, plan = "\n".join(body["messages"][-1]["content"] for body in bodies), table.turn.plan
            assert [asked.replace('does this: "', "").count(f'"{act.option.text}"') for act in plan.acts] == [1] * count
            assert [asked.count(speech.text) for speech in plan.said] == [1] * count
            assert all("The well is dry" in prompt_of(body) for body in bodies)
            assert table.turn.narration == "\n\n".join(f"Piece {first + n} is told." for n in range(len(bodies)))
            assert all(f"Piece {first + n} is told." in prompt_of(body) for n, body in enumerate(bodies[1:]))
    assert max(tokens(script.render(body)) + body["max_tokens"] for body in script.requests) <= context


async def test_a_game_told_in_parts_reaches_its_ending_and_the_plot_moves_in_each_last_part(table_fixture, script):
    script.context, moved = 2048, 0
    table = await seated(table_fixture, CRYPT, PLAYERS)
    while not table.game.over:
        before = len(script.requests)
        await all_act(table, PLAYERS)
        await table_fixture.told(table)
        *earlier, last = (body["messages"][-1]["content"] for body in script.requests[before:] if not is_summary(body))
        plan = table.turn.plan
        follows = plan_text.cue(CRYPT, plan.but(acts=(), said=())).splitlines()
        assert earlier and not any(line in asked for line in follows for asked in earlier)
        assert all(line.removeprefix("Then: They come up against: ") in last for line in follows)
        moved += bool(follows)
    assert moved >= 2


async def test_a_vote_with_twelve_long_speeches_fits(table_fixture, script, tmp_path):
    script.context = 2048
    for scenario in Catalog(tmp_path).scenarios().values():
        table = await seated(table_fixture, scenario, PLAYERS, mode="vote")
        await all_act(table, PLAYERS)
        request = await table_fixture.told(table)
        assert table.turn.plan.acts[0].option.text in prompt_of(request)


async def test_a_context_that_holds_no_act_is_named_as_the_cause(table_fixture, script):
    script.context = 512
    table = await seated(table_fixture, CRYPT, PLAYERS[:2])
    for player in PLAYERS[:2]:
        await Moves(table, player).vote("1")
    await table.until(lambda game: game.telling and game.telling.error)
    assert table.game.telling.error.startswith("The model server's context of 512 tokens is too small.")
