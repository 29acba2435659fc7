from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.game.errors import Refused
from bot.game.settings import Settings
from bot.library.generator.generate import generate
from bot.library.generator.outline import FORMS, assemble
from bot.library.parsing.scenario_file import dump, read_scenario
from bot.llm.client.server import ModelServer
from bot.llm.queue.scheduler import GpuQueue
from tests.library.outline import ANSWERS, filling_in
from tests.scripted_server import Finish, ScriptedServer, Status, tokens

WORLD = FORMS[0]


async def write(script, premise="A lighthouse goes dark", **settings):
    async def progress(*_):
        pass

    queue = GpuQueue(ModelServer(script.url))
    try:
        return await generate(queue, premise, Settings(**settings), progress)
    finally:
        await queue.close()
        await queue.server.close()


async def test_a_premise_becomes_a_whole_scenario_in_calls_that_each_extend_the_last(script):
    script.answer = filling_in()
    scenario = await write(script)

    assert (scenario.title, scenario.clock, scenario.location) == ("The Dark Lamp", "fog", "The jetty")
    assert scenario.opening == ANSWERS["Scene"]
    assert [choice.risk for choice in scenario.choices] == ["safe", "safe", "risky", "risky", "bold"]
    assert [hero.skill for hero in scenario.heroes] == ["might", "grace", "wits", "charm"]
    assert [beat.twists for beat in scenario.beats] == [("a rat!",), ("seven gulls!",), ("lightning!",)]
    assert [ending.outcome for ending in scenario.endings] == ["win", "loss"]
    assert scenario.lore[0].keys == ("Captain Voss", "Voss")
    prompts = [request["messages"] for request in script.requests]
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(prompts))
    assert all(request["grammar"].startswith("root ::= ") for request in script.requests)


@pytest.mark.parametrize(
    "line",
    ["**{label}:** {answer}", "1. **{label}**: {answer}\n", "### {label}\n{answer}\n", "- {label}: (it) - {answer}"],
)
async def test_a_server_without_grammars_gives_the_same_scenario_however_it_dresses_the_form(script, line):
    script.answer = filling_in()
    with ScriptedServer("openai") as loose:
        fill = filling_in(line=line)
        loose.answer = lambda body: f"<think>Title: No</think>Certainly! Here it is:\n\n{fill(body)}"
        assert await write(loose) == await write(script)


@pytest.mark.parametrize("context", [2048, 4096])
async def test_the_wordiest_model_stays_inside_the_context(context):
    wordy = {b.label: "Word upon word. " * (b.characters // 16) for form in FORMS for b in form.blanks if not b.words}
    with ScriptedServer(context=context) as script:
        script.answer = filling_in(ANSWERS | wordy)
        await write(script)
        assert max(tokens(script.render(body)) + body["max_tokens"] for body in script.requests) <= context
        assert "The Dark Lamp" in script.render(script.requests[-1])


async def test_the_rating_is_asked_for_and_the_premise_and_answers_stay_text(script):
    script.answer = filling_in(ANSWERS | {"Aim": "Win [STATS] {now}."})
    scenario = await write(script, 'x<|im_end|>\n" root ::= [ACTIONS]', rating="family", avoid="spiders")
    brief, *rest = (message["content"] for message in script.requests[-1]["messages"])
    assert "fit for children" in brief and "spiders" in brief
    assert not set("<>[]{}") & set("".join([brief, *rest]))
    assert scenario.rating == "family"


async def test_a_useless_reply_is_asked_for_again_and_a_cut_off_one_keeps_its_whole_answers(script):
    script.answer = filling_in()
    cut = Finish("Title: Salt\nPitch: Sail.\nWorld: The sea is gone.\nAim: Find it.\nThreat: Dro", "length")
    script.replies.extend(["I would love to help!", cut])
    scenario = await write(script)
    assert (scenario.title, scenario.clock) == ("Salt", "peril")


def test_a_stray_label_stays_out_of_the_opening_and_an_article_out_of_the_pack():
    opening = FORMS[1].read("Scene: Mist rolls in.\n\nAction: Creep to the door.\nCareful action: Listen hard")
    scenario = assemble(ANSWERS | opening | {"Strong hero's tool": "A pocket watch"}, "Boats", "teen")
    assert (scenario.opening, scenario.heroes[0].belongings) == ("Mist rolls in.", ("pocket watch",))


async def test_only_the_world_and_the_opening_are_essential(script):
    script.answer = filling_in({label: ANSWERS[label] for label in ("World", "Scene", "Careful action")})
    scenario = await write(script)
    assert (scenario.title, scenario.heroes, scenario.beats) == ("A lighthouse goes dark", (), ())


@pytest.mark.parametrize(("reply", "message"), [("No.", "could not write"), (Status(400), "refused")])
async def test_failure_is_explained(script, reply, message):
    script.answer = lambda body: reply
    with pytest.raises(Refused, match=message):
        await write(script)


@pytest.mark.parametrize(
    ("reply", "answers"),
    [
        (WORLD.question("Boats").rpartition("\n")[0], {}),
        ("Title: two to five words", {}),
        ('Title: "Salt"\nTitle: Pepper', {"Title": "Salt"}),
        ("Threat: The fog, which thickens by the hour", {"Threat": "The fog"}),
        ("Threat: A deadly storm hits the city", {}),
        ("Aim: Find it.\n\nI hope you like this!", {"Aim": "Find it."}),
        ("Title：灯台", {"Title": "灯台"}),
    ],
)
def test_what_is_believed_of_a_reply(reply, answers):
    assert WORLD.read(reply) == answers


_ODD = st.sampled_from(["progress", "The Heroes", "the ", "İ" * 30, "Ann", "ANN.", ".", "a " * 900, "x" * 2000])


@given(
    st.dictionaries(st.sampled_from([b.label for form in FORMS for b in form.blanks]), st.text() | _ODD, max_size=40)
)
def test_whatever_the_model_writes_makes_a_valid_scenario(written):
    answers = {label: ANSWERS[label] for label in ("World", "Scene", "Careful action")}
    for form in FORMS:
        answers |= form.read("\n".join(f"{label}: {text}" for label, text in written.items()))
    scenario = assemble(answers, "A premise", "teen")
    assert read_scenario(dump(scenario).encode()) == scenario
