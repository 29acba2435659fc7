"""Plays a file of `turns/` in the terminal. The files are model-written.

Its `scenario` is laid over `mill.json`, and each turn's `say` is typed. The rest of a turn is what the model replies:

prose    the scene, or the answer to talk, which ends for the reason in `finish`
again    what it writes if it is asked again
stats    the lines under [STATS]
check    its answers to the closed question, by how the paragraph begins
ruling   its ruling on a written action
"""

import json
import os
from pathlib import Path

import pytest

from bot.cli import main
from tests import stories
from tests.cli.host import host
from tests.scripted_server import Finish
from tests.support.media_server import MediaServer

__all__ = ["host"]

FILES = Path(__file__).parent


@pytest.fixture
def script():
    with MediaServer() as server:
        yield server


def _serve(script, turn, number):
    told = []

    def blocks():
        return stories.reply("", turn.get("stats", ""), number)

    def check(body):
        paragraph = body["messages"][-1]["content"].removeprefix('Text: "')
        return next((kind for start, kind in turn.get("check", {}).items() if paragraph.startswith(start)), "fiction")

    def answer(body):
        asked = body["messages"][-1]["content"]
        if "Pause the story" in asked or "Write nothing but" in asked:
            return blocks()
        told.append(prose := turn.get("again", turn["prose"]) if told else turn["prose"])
        finish = turn.get("finish", "stop") if len(told) == 1 else "stop"
        return Finish(f"{prose}\n{blocks()}" if "[STATS]" in asked and finish == "stop" else prose, finish)

    script.answer, script.rule = answer, lambda body: turn.get("ruling", "")
    script.check = check


@pytest.fixture
def play_case(host, script, monkeypatch, capsys):
    """Returns the terminal's JSON report on each turn. `changes` are laid over the file's last turn."""

    def play(name, *, trusted=True, **changes):
        case = json.loads((FILES / "turns" / f"{name}.json").read_bytes())
        case["turns"][-1] |= changes
        scenario = json.loads((FILES / "mill.json").read_bytes()) | case["scenario"]
        Path("case.json").write_text(json.dumps(scenario), "utf-8")
        turns = enumerate(case["turns"])

        async def type_a_line(*_):
            number, turn = next(turns, (0, {}))
            _serve(script, turn, number)
            return turn.get("say")

        host.set(HEARTHTALE_TRUST_MODEL=trusted)
        monkeypatch.setattr("sys.argv", ["hearthtale", "play", "--json", "--seed", "1", "case.json"])
        monkeypatch.setattr("bot.terminal.session._read_line", type_a_line)
        with Path(os.devnull).open() as nothing, pytest.raises(SystemExit) as stopped:
            monkeypatch.setattr("sys.stdin", nothing)
            main.main()
        printed = capsys.readouterr()
        assert not stopped.value.code, printed.err
        return [json.loads(line) for line in printed.out.splitlines()][1:]

    return play
