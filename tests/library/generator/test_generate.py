from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.game.course.course import next_scene
from bot.game.errors import Refused
from bot.game.settings import Settings
from bot.library.generator.generate import generate
from bot.library.generator.outline import FORMS, assemble
from bot.library.parsing.scenario_file import dump, read_scenario
from bot.llm.client.server import ModelServer
from bot.llm.queue.scheduler import GpuQueue
from tests.benchmarks import balance
from tests.library.outline import ANSWERS, EVENTS, filling_in
from tests.scripted_server import Finish, ScriptedServer, Status, tokens
from tests.support.game_states import labelled
from tests.support.gbnf import admits

WORLD = FORMS[0]
ESSENTIAL = {label: ANSWERS[label] for label in ("World", "Scene", "Careful action")}
LABELS = [blank.label for form in FORMS for blank in form.blanks]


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
    assert [hero.skill for hero in scenario.heroes] == ["might", "grace", "wits", "charm"] * 2
    assert [scene.location for scene in scenario.scenes] == ["The jetty", "Cellar", "Stair", "Tunnel", "Gallery"]
    assert [twist.text for twist in scenario.scenes[1].twists] == [f"{e} in the Cellar!" for e in EVENTS.values()]
    assert [ending.outcome for ending in scenario.endings] == ["win", "win", "win", "loss"]
    assert scenario.lore[0].keys == ("Captain Voss", "Voss")
    prompts = [request["messages"] for request in script.requests]
    assert all(later[: len(earlier)] == earlier for earlier, later in pairwise(prompts))
    assert all(request["grammar"].startswith("root ::= ") for request in script.requests)


def test_the_plot_has_people_truths_closings_a_fork_side_goals_and_a_foe():
    scenario = assemble(ANSWERS, "Boats", "teen")
    first, fork, stair, tunnel, last = scenario.scenes
    assert all(scene.people and scene.truth and len(scene.twists) == 6 for scene in scenario.scenes)
    assert [(goal.text, goal.next) for goal in fork.goals] == [
        ("Unbar the stair", stair.name),
        ("Drain the tunnel", tunnel.name),
    ]
    assert stair.goals[0].next == tunnel.goals[0].next == last.name
    assert all(goal.reward[0].tell for scene in scenario.scenes for goal in scene.goals if not goal.side)
    assert [scene.goals[0].reward[1].gain.label for scene in (stair, tunnel)] == ["brass wick", "ship's bell"]
    assert [scene.goals[1].side for scene in (first, stair, tunnel)] == [True] * 3
    assert stair.goals[1].reward[0].clue == ANSWERS["Secret"] not in scenario.system_prompt
    assert [person.name for person in last.people] == ["Gallery warden", "Captain Voss"]
    assert (len(last.goals[0].moves), last.goals[0].ways[0].text) == (3, "Whistle for Marl")


def test_side_goals_earn_the_better_endings_and_a_second_game_differs():
    scenario = assemble(ANSWERS, "Boats", "teen")

    def taking(*side_goals):
        def policy(view, rng):
            goals = {option.id: view.course.open_goal(view.state, option.ruling.goal) for option in view.options}
            view.options = [
                option
                for option in view.options
                if not (goal := goals[option.id]) or not goal.goal.side or view.state.scene in side_goals
            ]
            return balance.thoughtful(view, rng)

        games = balance.sample([scenario], 12, policy, length="medium", difficulty="easy")
        assert balance.seen_before([scenario], games) < 0.5
        return {ending.title for ending, _, _ in games if ending.outcome == "win"}

    assert taking() == {"Lit Again"}
    assert "Two Keepers" in taking(0) <= {"Two Keepers", "Lit Again"}
    assert "Safe Harbour" in taking(2, 3) <= {"Safe Harbour", "Lit Again"}


async def test_a_question_names_the_earlier_answers_that_it_rests_on(script):
    script.answer = filling_in({label: answer for label, answer in ANSWERS.items() if label != "Act 3B place"})
    await write(script)
    asked = "\n".join(request["messages"][-1]["content"] for request in script.requests)
    assert "Plan act 4, at Gallery, where the heroes face Captain Voss." in asked
    assert "Plan act 3B, at the act 3b place." in asked


@pytest.mark.parametrize("form", FORMS, ids=lambda form: form.blanks[0].label)
@pytest.mark.parametrize(
    "text",
    [
        '"Mr. Voss (retired) owes 3.50!" she says… and goes: *out*.',
        "1912: « Où est-il ? » — Personne ne répond.",
        "「灯台が消えた。」と老人は言った。",
        "أين المنارة؟ لا أحد يعرف",
        "ประภาคารดับแล้ว",
    ],
)
def test_a_grammar_holds_the_labels_and_leaves_the_words_free(form, text):
    lines = [f"{blank.label}: {text}" + f"\n\n{text}" * blank.passage for blank in form.blanks]
    assert admits(form.grammar, "\n".join(lines))
    assert admits(form.grammar, "\n\n".join(lines) + "\n")
    assert not admits(form.grammar, "\n".join(lines[1:]))
    assert not admits(form.grammar, "\n".join(lines[:-1]))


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
    whole = "".join(f"{blank.label}: Salt\n" for blank in WORLD.blanks if blank.label != "Threat")
    cut = Finish(f"{whole}Threat: Dro", "length")
    script.replies.extend(["I would love to help!", cut])
    scenario = await write(script)
    assert (scenario.title, scenario.clock) == ("Salt", "peril")


def test_a_stray_label_stays_out_of_the_opening_and_an_article_out_of_the_pack():
    opening = FORMS[1].read("Scene: Mist rolls in.\n\nAction: Creep to the door.\nCareful action: Listen hard")
    scenario = assemble(ANSWERS | opening | {"Strong hero's tool": "A pocket watch"}, "Boats", "teen")
    assert (scenario.opening, labelled(scenario.heroes[0].belongings)) == ("Mist rolls in.", ("pocket watch",))


async def test_only_the_world_and_the_opening_are_essential(script):
    script.answer = filling_in(ESSENTIAL)
    scenario = await write(script)
    assert (scenario.title, scenario.heroes, scenario.scenes) == ("A lighthouse goes dark", (), ())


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
        ("Enemy: A tall, gaunt figure in a long grey coat", {"Enemy": "A tall gaunt figure"}),
        ("Enemy: A wolf, which has come down from the hills", {"Enemy": "A wolf"}),
        ("Enemy: A small vial containing a single wild yeast cell", {"Enemy": "A small vial"}),
        (
            f"Aim: Find the last of the three notebooks that the professor hid, which {'is old and ' * 20}",
            {"Aim": "Find the last of the three notebooks that the professor hid"},
        ),
        ("Aim: Find it.\n\nI hope you like this!", {"Aim": "Find it."}),
        ("Title：灯台", {"Title": "灯台"}),
    ],
)
def test_what_is_believed_of_a_reply(reply, answers):
    assert WORLD.read(reply) == answers


_ODD = st.sampled_from(["progress", "The Heroes", "the ", "İ" * 30, "Ann", "ANN.", ".", "a " * 900, "x" * 2000])


@given(st.dictionaries(st.sampled_from(LABELS), st.text() | _ODD, max_size=40), st.booleans())
def test_whatever_the_model_writes_makes_a_valid_scenario(written, rest_is_good):
    answers = dict(ANSWERS if rest_is_good else ESSENTIAL)
    for form in FORMS:
        answers |= form.read("\n".join(f"{label}: {text}" for label, text in written.items()))
    scenario = assemble(answers, "A premise", "teen")
    assert read_scenario(dump(scenario).encode()) == scenario


_GOALS = st.sets(st.sampled_from([label for label in LABELS if label.endswith("goal")]))


@given(st.sets(st.sampled_from(LABELS), max_size=60), _GOALS)
def test_whatever_is_missing_the_game_can_be_won_but_not_by_idling(missing, missing_goals):
    answers = {label: ANSWERS[label] for label in ANSWERS.keys() - missing - missing_goals} | ESSENTIAL
    scenario = assemble(answers, "A premise", "teen")
    assert read_scenario(dump(scenario).encode()) == scenario
    reached = {next_scene(scenario, at, g) for at, scene in enumerate(scenario.plot) for g in scene.goals if not g.side}
    assert reached == {*range(1, len(scenario.plot)), None}

    def outcome(seed, policy):
        return balance.play(scenario, seed, policy, 2, length="short", difficulty="easy")[0].outcome

    assert any(outcome(seed, balance.thoughtful) == "win" for seed in range(20))
    assert outcome(0, balance.idle) == "loss"


@pytest.mark.parametrize(
    ("written", "shown"), [('"Ring the bell."', "Ring the bell"), ('Shout "Fire"', 'Shout "Fire"')]
)
def test_a_goal_loses_the_quotation_marks_around_it(written, shown):
    assert assemble(ANSWERS | {"Act 1 goal": written}, "Boats", "teen").scenes[0].goals[0].text == shown
