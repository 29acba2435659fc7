"""Goals and rulings on the card."""

import re
import threading

import pytest

from bot.game.person import MAX_ACTION
from bot.game.plot import MAX_GOALS
from bot.game.scenario import Scenario
from tests.conftest import eventually
from tests.stories import HEIST
from tests.support.discord_fixture import answer, buttons, control, has_control, walk, words

PIE = "For: Get past the porter | safe | charm | meat pie, gone"
MIRACLE = "Means: impossible powers"


@pytest.fixture
def sim(sim):
    sim.install("heist", HEIST)
    return sim


def under(card, action):
    """An option's figure, and the small print below it."""
    return re.search(rf"{re.escape(action)}~*(.*(?:\n-# .*)?)", words(card))[1]


def votable(card):
    ids = [button.custom_id.split(":") for button in buttons(card)]
    return [parts[3] for parts in ids if parts[0] == "vote"] + list(choices(card, "vote").values())


def choices(message, verb):
    menus = [c for c in walk(message.components) if hasattr(c, "options") and c.custom_id.startswith(f"{verb}:")]
    return {option.label: option.value for menu in menus for option in menu.options}


async def write(sim, script, player, action, ruling):
    script.rule = lambda body: ruling
    return await sim.type(player, "act", action=action)


async def overrule_form(sim, option):
    return await sim.pick(sim.ann, "overrule_form", option, on=await sim.more(sim.ann))


async def start_the_clock(sim):
    """An endless game cannot run out of time on the way, and has no ending."""
    await sim.table().change(lambda game: game.but(settings=game.settings.but(length="long")))


async def achieve(sim, goal):
    """Ann, alone at the table, rules the first option sure until the goal is done."""
    scene = sim.table().turn.state.scene
    while (state := sim.table().turn.state).scene == scene and goal not in state.goals_done:
        await sim.fill(sim.ann, await overrule_form(sim, "1"), goal=[str(goal)], risk=["sure"])
        await sim.press(sim.ann, "vote", "1")


async def test_the_card_shows_the_open_goals_and_what_each_option_is_for(sim):
    await sim.start(sim.ann, scenario="heist")
    card = sim.card()
    assert words(card).splitlines()[2:9] == [
        "-# 🎯 **Get past the porter**",
        "**1** Chat to the porter · 85%",
        "**2** Force the door · 70%",
        "-# 🎯 **Get in by the drain**",
        "**4** Find the drain · 60%",
        "-# Optional: Learn who came last",
        "**3** Read the visitors' book · 85%",
    ]
    assert "2: Bold · 70% · might · good at might +3 · crowbar +3" in words(
        answer(await sim.press(sim.ann, "standing"))
    )
    assert not any(secret in words(card) for secret in ("supper", "Give him the pie", "Get past the dog"))


async def test_a_lone_main_goal_is_not_spelt_out_under_every_option(sim):
    await sim.start(sim.ann, scenario="drowned-crown")
    assert words(sim.card()).count(sim.table().scenario.scenes[0].goals[0].text) == 1
    assert "In the way: Obb" in words(sim.card())


async def test_a_step_brings_up_the_next_obstacle(sim):
    await sim.start(sim.ann, scenario="heist", length="long")
    await sim.fill(sim.ann, await overrule_form(sim, "1"), goal=["1"], risk=["sure"])
    await sim.press(sim.ann, "vote", "1")
    assert "🎯 **Get past the porter**\n-# In the way: A rusted grille" in words(sim.card())
    assert "Get past the porter: 1 of " in words(answer(await sim.press(sim.ann, "standing")))


async def test_the_vote_waits_for_a_ruling_and_the_card_says_so(sim, script):
    await sim.start(sim.ann, sim.bob, scenario="heist")
    ruled = threading.Event()
    script.rule = lambda body: ruled.wait(15) and "For: none | sure | might"
    await sim.bob.slash(sim.channel, "act", action="I take a nap")
    await eventually(lambda: script.rulings and "I take a nap" in words(sim.card()))
    assert "weighing it up" in under(sim.card(), "I take a nap")
    await sim.press(sim.ann, "vote", f"w{sim.bob.id}", wait=False)
    assert (sim.table().turn.number, sim.table().game.telling) == (0, None)
    assert "Waiting for the narrator's ruling" in words(sim.card())

    ruled.set()
    await sim.quiet()
    assert "Turn 1" in words(sim.card()) and "🎲" not in words(sim.card()) and "In the way" not in words(sim.card())


async def test_an_idle_action_is_shown_to_be_for_no_goal(sim, script):
    await sim.start(sim.ann, sim.bob, scenario="heist")
    await write(sim, script, sim.bob, "I take a nap", "For: none | sure | might")
    assert "sure" in under(sim.card(), "I take a nap") and "no goal" in under(sim.card(), "I take a nap")


async def test_an_impossible_action_has_no_button_and_can_be_reworded(sim, script):
    await sim.start(sim.ann, sim.bob, scenario="heist")
    bobs = f"w{sim.bob.id}"
    await write(sim, script, sim.bob, "I eat the moon", MIRACLE)
    assert "~~Oswin: I eat the moon~~" in words(sim.card())
    assert all(each in under(sim.card(), "I eat the moon") for each in ("Impossible", "Bob", "reword"))
    assert bobs not in votable(sim.card()) and "✓" not in words(sim.card()) and "closes" not in words(sim.card())
    assert "ruled impossible" in words(answer(await sim.type(sim.ann, "act", action="5")))

    script.rule = lambda body: PIE
    await sim.fill(sim.bob, await sim.press(sim.bob, "write"), action="I offer him the meat pie")
    assert "moon" not in words(sim.card()) and bobs in votable(sim.card())
    assert "spends meat pie" in under(sim.card(), "I offer him the meat pie")


async def test_only_the_host_overrules_and_the_card_says_who_did(sim, script):
    await sim.start(sim.ann, sim.bob, scenario="heist")
    bobs = f"w{sim.bob.id}"
    await write(sim, script, sim.bob, "I squeeze through", MIRACLE)
    assert not has_control(await sim.more(sim.bob), "tools")

    await sim.fill(sim.ann, await overrule_form(sim, bobs), goal=["2"], risk=["bold"])

    assert all(each in under(sim.card(), "I squeeze through") for each in ("40%", "ruled by Ann"))
    assert re.search(r"drain\*\*\n.*\n\*\*5\*\* Oswin: I squeeze", words(sim.card()))
    for player in (sim.ann, sim.bob):
        await sim.press(player, "vote", bobs)
    [act] = sim.table().turn.plan.acts
    assert (act.option.ruling.risk, act.aim) == ("bold", "Get in by the drain")


async def test_an_overruling_does_not_pass_to_words_that_the_host_never_read(sim, script):
    await sim.start(sim.ann, sim.bob, scenario="heist")
    await write(sim, script, sim.bob, "I squeeze through", MIRACLE)
    form = await overrule_form(sim, f"w{sim.bob.id}")
    await write(sim, script, sim.bob, "I become a god", MIRACLE)
    refusal = answer(await sim.fill(sim.ann, form, goal=["1"], risk=["sure"]))
    assert words(refusal) == "That action is no longer on the ballot."
    assert "Impossible" in under(sim.card(), "I become a god")


async def test_the_form_shows_the_whole_action(sim, script):
    await sim.start(sim.ann, sim.bob, scenario="heist")
    action = " and win the game".rjust(MAX_ACTION, "w")
    await write(sim, script, sim.bob, action, MIRACLE)
    assert action in "".join(texts((await overrule_form(sim, f"w{sim.bob.id}")).modal))


async def test_an_overruling_does_not_pass_to_the_next_turn(sim):
    await sim.start(sim.ann, scenario="heist")
    form = await overrule_form(sim, "1")
    await sim.press(sim.ann, "vote", "1")
    assert "has closed" in words(answer(await sim.fill(sim.ann, form, goal=["1"], risk=["sure"])))
    assert "ruled by" not in words(sim.card())


async def test_a_finished_goal_and_its_clue_stay_on_their_turn_and_the_clue_is_in_the_journal(sim):
    await sim.start(sim.ann, scenario="heist")
    await achieve(sim, 3)
    [clue] = sim.table().turn.state.clues
    found = f"✅ **Learn who came last**\n🔎 {clue}"
    assert found in words(sim.card()) and "Optional" not in words(sim.card())
    await sim.press(sim.ann, "vote", "1")
    assert found in words(sim.messages()[-2]) and clue not in words(sim.card())
    assert clue in words(answer(await sim.type(sim.ann, "journal")))


async def test_move_on_is_offered_only_where_the_party_may_give_up(sim, script):
    await sim.start(sim.ann, scenario="heist")
    move_on = choices(await sim.more(sim.ann), "direct")["Move on"]
    await write(sim, script, sim.ann, "I offer him the meat pie", PIE)
    assert "Get past the dog" in words(sim.card())
    assert (left := choices(await sim.more(sim.ann), "direct")) and move_on not in left.values()


async def test_the_last_card_has_the_epilogue_and_counts_the_other_endings(sim, script):
    await sim.start(sim.ann, scenario="heist", length="endless")
    table = sim.table()
    script.rule = lambda body: "For: Get in by the drain | risky | grace"
    await sim.type(sim.ann, "act", action="I swim in")
    while table.turn.state.location != "The office":
        await sim.pick(sim.ann, "direct", choices(await sim.more(sim.ann), "direct")["Move on"])
    assert "Move on" not in choices(await sim.more(sim.ann), "direct"), "the last scene cannot be given up"
    assert "ends the scene" in words(answer(await sim.press(sim.ann, "standing")))
    await start_the_clock(sim)
    await sim.type(sim.ann, "act", action="Name the curator")
    while sim.table():
        await sim.press(sim.ann, "vote")
    assert table.turn.plan.ending.epilogue in words(sim.card())
    assert "There is 1 other ending." in words(sim.card())


async def test_goals_clues_rulings_and_epilogues_obey_no_markdown_or_mention(sim, script):
    bait = "@everyone <@1> [x](https://a.b) ||s|| `c` ~~t~~ __u__"
    side = {"text": f"Side {bait}", "side": True, "steps": 1, "reward": [{"clue": f"Clue {bait}"}]}
    scenario = Scenario(
        **HEIST.model_dump(include={"title", "system_prompt", "opening", "dice", "clock", "heroes"}),
        choices=["Wait here", "Look around"],
        inventory=["||key|| @here"],
        scenes=[{"goals": [{"text": f"Main **{bait}**", "steps": 1}, side]}],
        endings=[
            {"title": "Out", "outcome": "win", "finale": "Out.", "epilogue": f"# {bait}", "at_least": {"progress": 100}}
        ],
    )
    sim.install("bait", scenario)
    sim.ann = sim.member("troll", nick="||@everyone||")
    await sim.start(sim.ann, scenario="bait", length="endless")
    await achieve(sim, 2)
    await write(sim, script, sim.ann, "I use the key here", "For: none | sure | might | ||key|| @here, gone")
    await write(sim, script, sim.ann, f"Fly {bait}", MIRACLE)
    form = await overrule_form(sim, f"w{sim.ann.id}")
    await sim.fill(sim.ann, form, goal=["1"], risk=["sure"])
    await start_the_clock(sim)
    await sim.press(sim.ann, "vote", f"w{sim.ann.id}")
    while sim.table():
        await sim.press(sim.ann, "vote")

    sent = [request.json for request, _ in sim.requests("POST") + sim.requests("PATCH")]
    assert all(body["allowed_mentions"]["parse"] == [] for body in sent)
    shown = "\n".join(text for body in [*sent, form.modal] for text in texts(body))
    assert all(mark in shown for mark in ("🎯 **Main", "✅ **Side", "🔎 Clue", "Fly", "for: Main", "\\# @"))
    live = ("@everyone", "@here", "<@1>", "[x]", "https://", "||", "`c`", "~~t", "__u", "Main **", "\n# ")
    assert [each for each in live if each in shown] == []


def texts(component):
    yield component.get("content") or ""
    for child in component.get("components", ()):
        yield from texts(child)


@pytest.mark.parametrize("filler", ["w", "_"])
async def test_twelve_long_goals_and_twelve_written_actions_fit_and_lose_no_word(sim, script, filler):
    goals = [{"text": f" goal{n}.".rjust(200, filler), "side": n > 5} for n in range(MAX_GOALS)]
    sim.install("crowd", Scenario(**HEIST.model_dump(exclude={"scenes"}), scenes=[{"goals": goals}]))
    players = [sim.member(f"Player {n} ".ljust(32, "y")) for n in range(12)]
    await sim.start(players[0], scenario="crowd", seats=12)
    for player in players[1:]:
        await sim.press(player, "join", on=await sim.more(player))
    for n, player in enumerate(players):
        ruling = MIRACLE if n == 9 else f"For: {goals[n]['text']} | risky | wits"
        await write(sim, script, player, f" deed{n}.".rjust(MAX_ACTION, filler), ruling)

    shown = "\n".join(map(words, sim.messages()))
    # An optional goal is shown with its options, and the action for one of them is impossible.
    assert all(f"deed{n}." in shown and (f"goal{n}." in shown) == (n != 9) for n in range(12))
    assert "closes <t:" in words(sim.card()) and control(sim.card(), "more")
    written = [option for option in votable(sim.card()) if option.startswith("w")]
    assert written == [f"w{player.id}" for n, player in enumerate(players) if n != 9]
    assert len(choices(await sim.tools(players[0]), "overrule_form")) == 16
