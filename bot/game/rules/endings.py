"""When a story is over. Nothing that the model or a player writes is consulted."""

from collections.abc import Sequence

from bot.game.scenario import PROGRESS, STANDING, Ending, Hero, Scenario
from bot.game.settings import Settings
from bot.game.state import State


def ending_for(scenario: Scenario, settings: Settings, state: State, party: Sequence[Hero]) -> Ending | None:
    readings = {PROGRESS: state.progress, **state.meters}
    if scenario.dice:
        readings |= {scenario.clock: state.clock, STANDING: len(state.standing(party)) if party else 1}
    endless = settings.length == "endless"
    for ending in (*scenario.endings, *_plain_endings(scenario)):
        if endless and (ending.outcome == "win" or PROGRESS in ending.at_least):
            continue
        if (
            all(readings[name] >= least for name, least in ending.at_least.items())
            and all(readings[name] <= most for name, most in ending.at_most.items())
            and all((name in state.flags) == wanted for name, wanted in ending.flags.items())
        ):
            return ending
    return None


def _plain_endings(scenario: Scenario) -> list[Ending]:
    finale = "The aim is achieved, and the story comes to a satisfying close."
    endings = [Ending(title="The End", outcome="win", finale=finale, at_least={PROGRESS: 100})]
    if scenario.dice:
        late = f"Time has run out: the {scenario.clock} is at its worst, and the aim is lost for good."
        beaten = "No one is left standing, and the aim is lost for good."
        endings += [
            Ending(title="Too Late", outcome="loss", finale=late, at_least={scenario.clock: 100}),
            Ending(title="The Last to Fall", outcome="loss", finale=beaten, at_most={STANDING: 0}),
        ]
    return endings
