from dataclasses import replace
from statistics import fmean

import httpx
import pytest

from bot.llm.client.server import ModelServer
from tests.benchmarks.speed import clock, writing
from tests.benchmarks.speed.simulation import GPU, SimulatedKobold


@pytest.mark.parametrize(("grammar", "loss"), [(None, 0), ("root ::= [a-z ]+", 0.09)])
def test_the_benchmark_sees_what_a_grammar_costs_and_a_scene_costs_nothing(monkeypatch, grammar, loss):
    if grammar:
        scene = writing.first_scene
        monkeypatch.setattr(writing, "first_scene", lambda info: replace(scene(info), grammar=grammar))
    server = ModelServer("http://simulated")
    server._http._client = httpx.AsyncClient(transport=SimulatedKobold(GPU, lambda _: " rain" * 100, slots=False))
    ours, bare = clock.run(writing.measure(server, 2, 100), simulated=True)
    assert 28 < fmean(bare) < 30
    assert 1 - fmean(ours) / fmean(bare) == pytest.approx(loss, abs=0.02)
    assert "over 2 pairs" in writing.report(ours, bare)
