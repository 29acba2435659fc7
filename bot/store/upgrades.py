"""SQL functions for the migrations that rewrite stored JSON."""

import json
from collections.abc import Callable
from functools import lru_cache

from bot.game.released import records_1
from bot.game.released.scenario_1 import Scenario1
from bot.game.rules.goals import Course
from bot.game.scenario import Scenario
from bot.game.settings import Settings


@lru_cache(maxsize=4)
def _course(plot: str, settings: str) -> Course:
    return Course(Scenario.model_validate_json(plot), Settings.model_validate_json(settings))


def _scenario(body: str) -> str:
    return Scenario1.model_validate_json(body).upgraded().model_dump_json()


def _on_json(upgrade: Callable[[records_1.Json, Course], records_1.Json]) -> Callable[[str, str, str], str]:
    def function(body: str, plot: str, settings: str) -> str:
        upgraded = upgrade(json.loads(body), _course(plot, settings))
        return json.dumps(upgraded, ensure_ascii=False, separators=(",", ":"))

    return function


FUNCTIONS: dict[str, Callable[..., str]] = {
    "upgraded_scenario": _scenario,
    "upgraded_turn": _on_json(records_1.turn),
    "upgraded_game": _on_json(records_1.game),
}
