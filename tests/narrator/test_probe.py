import json
from importlib.resources import files

import pytest

from bot.narrator import probe


def right(case):
    return "".join([*(f"gained: {item}\n" for item in case.gained), *(f"lost: {item}\n" for item in case.lost)])


def answer(block=right, heading="Scene {}\n"):
    return "".join(heading.format(number) + block(case) + "\n" for number, case in enumerate(probe.CASES, 1))


@pytest.mark.parametrize("heading", ["Scene {}\n", "\n**Scene {}:**\n", "### Scene {}\n", "{}. ", "Scene {}: "])
def test_right_answers_pass_in_any_layout(heading):
    assert probe.passes("<think>Scene 1\ngained: crown</think>Here you are.\n" + answer(heading=heading))
    assert probe.passes(answer(lambda case: right(case) or "gained: none\nlost: nothing\n", heading))


def test_one_slip_is_forgiven_and_two_are_not():
    slip = answer().replace("Scene 1\n", "Scene 1\ngained: silver crown\n")
    assert probe.passes(slip)
    assert not probe.passes(slip.replace("Scene 7\n", "Scene 7\nlost: iron key\n"))


@pytest.mark.parametrize("text", ["", "I cannot help with that.", answer(lambda case: "gained: none\n")])
def test_claiming_nothing_fails(text):
    assert not probe.passes(text)


def test_the_request_shows_every_scene_and_its_grammar_has_a_place_for_each():
    request = probe.request()
    assert not request.creative
    for number, case in enumerate(probe.CASES, 1):
        assert case.scene in request.messages[-1].content
        assert f'"Scene {number}\\n"' in request.grammar


def test_the_cases_for_scoring_are_others_and_can_all_be_got_right():
    cases = [probe.Case(**case) for case in json.loads(files("bot.eval").joinpath("item_cases.json").read_bytes())]
    assert (len(cases), sum(not right(case) for case in cases)) == (24, 8)
    assert not {case.scene for case in cases} & {case.scene for case in probe.CASES}
    assert [case.scene for case in (*cases, *probe.CASES) if probe.mistakes(right(case), case)] == []
