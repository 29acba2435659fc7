"""SQL functions for the migrations that rewrite stored JSON."""

import json
from collections.abc import Callable

from bot.old_formats import Json, scenario_1, story_1, story_2


def _on_text(step: Callable[..., Json]) -> Callable[..., str]:
    def function(*texts: str) -> str:
        # Compact and unescaped, as the models write it, since some queries search the text.
        return json.dumps(step(*map(json.loads, texts)), ensure_ascii=False, separators=(",", ":"))

    return function


FUNCTIONS = {
    "scenario_from_1": _on_text(scenario_1.scenario),
    "turn_from_1": _on_text(story_1.turn),
    "game_from_1": _on_text(story_1.game),
    "turn_from_2": _on_text(story_2.turn),
    "game_from_2": _on_text(story_2.game),
    "sequel_vote_from_2": _on_text(story_2.sequel_vote),
}
