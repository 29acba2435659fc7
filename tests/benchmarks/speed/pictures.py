"""How much pictures on the narrator's own KoboldCpp add to the time that players are stalled. Simulated.

uv run python -m tests.benchmarks.speed.pictures [TABLES ...]
"""

import argparse
from contextlib import suppress
from dataclasses import replace
from statistics import fmean
from unittest.mock import patch

from bot.game.errors import Refused
from bot.game.game import Actor
from bot.table.moves import Moves
from tests.benchmarks.speed import trial
from tests.benchmarks.speed.simulation import GPU

_WRITING = 9.9
# The benchmark's endless games seldom change scene, so its players ask as often as a medium game would.
_TURNS_A_SCENE = 5


def measure(tables, turns, picture_seconds):
    play_turn = trial.play_turn

    async def ask_and_play(table, seat, number, writing):
        if writing == _WRITING and (number + seat) % _TURNS_A_SCENE == 0:
            with suppress(Refused):
                Moves(table.table, Actor(trial.PLAYERS[0])).ask_for_a_picture()
        return await play_turn(table, seat, number, writing)

    with patch.object(trial, "play_turn", ask_and_play):
        hardware = replace(GPU, picture_seconds=picture_seconds)
        return trial.measure(trial.Trial("Hearthtale", tables, turns, slots=True), _WRITING, hardware=hardware)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", type=int, default=[1, 3, 5])
    parser.add_argument("--turns", type=int, default=56)
    parser.add_argument("--seconds", type=float, default=6, help="that a picture takes")
    options = parser.parse_args()
    print("| Tables | Stalled, pictures off | Stalled, pictures on | Change | Talk, off | Talk, on | Pictures |")
    print("|---" * 7 + "|")
    for tables in options.tables:
        off, on = (measure(tables, options.turns, seconds) for seconds in (0, options.seconds))
        before, after = fmean(off["stalled"]), fmean(on["stalled"])
        print(
            f"| {tables} | {before:.2f} s | {after:.2f} s | {after / before - 1:+.0%} "
            f"| {fmean(off['talk']):.2f} s | {fmean(on['talk']):.2f} s | {on['pictures']} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
