import asyncio

import pytest

from bot.cli import startup
from bot.cli.config import Config
from bot.game.plot import Scene
from bot.llm.client.server import ModelServer
from bot.table.registry import Tables
from tests.narrator.test_probe import answer
from tests.scripted_server import Status
from tests.stories import CLINIC, reply
from tests.support.game_states import labelled
from tests.support.saved_games import begin, play, tables_at

pytestmark = pytest.mark.usefixtures("no_errors_logged")
FOUND = reply("You pocket an amber key.", "trust: +5\ngained: amber key")


def probes(script):
    return len(script.probes)


def answer_with(script, verdict, turn=FOUND):
    script.probe, script.answer = lambda body: verdict, lambda body: turn


async def keeps_the_key(tables):
    await play(table := await begin(tables, CLINIC))
    assert table.turn.state.meters["trust"] == 55
    return labelled(table.turn.state.held(table.game.party)) == ["amber key"]


@pytest.mark.parametrize("passes", [True, False])
async def test_a_model_is_probed_once_and_the_verdict_outlasts_a_restart(tmp_path, script, passes):
    verdict, scene = answer() if passes else "No idea.", FOUND.partition("\n")[0]
    script.probe = lambda body: verdict
    script.answer = lambda body: FOUND if "grammar" in body else scene
    for _ in range(2):
        async with tables_at(tmp_path / "db", script.url) as tables:
            assert await asyncio.gather(keeps_the_key(tables), keeps_the_key(tables)) == [passes] * 2
    assert probes(script) == 1
    *_, last = (body["grammar"] for body in script.requests if "grammar" in body)
    assert ("gained: " in last) is passes


async def test_each_model_has_its_own_verdict(tmp_path, script):
    for model, passes, probed in (("grand", True, 1), ("tiny", False, 2), ("grand", True, 2)):
        script.model = model
        answer_with(script, answer() if passes else "No idea.")
        async with tables_at(tmp_path / "db", script.url) as tables:
            assert (await keeps_the_key(tables), probes(script)) == (passes, probed)


async def test_a_model_that_claims_no_item_is_still_probed_before_its_first_scene(tmp_path, script):
    answer_with(script, "No idea.", reply(stats="trust: +5"))
    async with tables_at(tmp_path / "db", script.url) as tables:
        assert (await keeps_the_key(tables), probes(script)) == (False, 1)
    assert script.requests[0]["temperature"] == 0.5


@pytest.mark.parametrize(("passes", "by_goal", "trust"), [(True, True, 55), (False, True, 50), (False, False, 55)])
async def test_a_weak_model_cannot_raise_a_meter_that_goals_earn(tmp_path, script, passes, by_goal, trust):
    answer_with(script, answer() if passes else "No idea.")
    side = {"text": "Win the nurse round", "side": True, "reward": [{"meter": "trust", "by": 20}] * by_goal}
    scenario = CLINIC.but(scenes=(Scene(goals=[{"text": "Find the cause", "steps": 5}, side]),))
    async with tables_at(tmp_path / "db", script.url) as tables:
        await play(table := await begin(tables, scenario))
        assert table.turn.state.meters["trust"] == trust


async def test_a_probe_that_could_not_be_made_is_no_verdict(tmp_path, script):
    async with tables_at(tmp_path / "db", script.url) as tables:
        answer_with(script, Status(400))
        assert not await keeps_the_key(tables)
        answer_with(script, answer())
        assert await keeps_the_key(tables)


@pytest.mark.parametrize("trusted", [True, False])
async def test_the_owners_word_replaces_the_probe_and_its_stored_verdict(tmp_path, script, monkeypatch, trusted):
    answer_with(script, "No idea." if trusted else answer())
    async with tables_at(tmp_path / "db", script.url) as tables:
        assert await keeps_the_key(tables) is not trusted
    monkeypatch.setenv("HEARTHTALE_TRUST_MODEL", str(trusted).lower())
    for database in ("db", "new"):
        services = await startup.open_services(tmp_path / database, ModelServer(script.url), None, Config().trust_model)
        services.queue.idle_work = False
        try:
            assert await keeps_the_key(Tables(services)) is trusted
        finally:
            await services.close()
    assert probes(script) == 1
