"""Talk that matters, and characters across saves and undo."""

import pytest

from bot.export.save_format import read_save, write_save
from bot.game.errors import Refused
from bot.table.free_moves import FreeMoves
from bot.table.moves import Moves
from tests.stories import LAIR, narrator, reply
from tests.support.saved_games import ANN, BOB, begin, gather, play, tables_at, told
from tests.support.table_fixture import prompt_of

pytestmark = pytest.mark.usefixtures("no_errors_logged")
SECRET = "Pottle saw the child float away."


@pytest.fixture
async def tables(tmp_path, script):
    script.answer = narrator()
    async with tables_at(tmp_path / "db", script.url) as tables:
        yield tables


@pytest.fixture
async def table(tables):
    return await begin(tables, LAIR, "short")


@pytest.fixture
def talk(table, script):
    async def talk(name, answer, actor=ANN):
        script.replies.append(answer)
        aside = await FreeMoves(Moves(table, actor)).talk(name, "Tell me your secret")
        return aside, prompt_of(script.requests[-1])

    return talk


@pytest.fixture
def act(table, script):
    async def act(text, ruling):
        script.rule = lambda body: f"Kind: {ruling}"
        await Moves(table, ANN).write_in(text)
        await told(table)
        option = table.game.ballot.option(f"w{ANN.person.id}")
        await Moves(table, ANN).overrule(option.id, "sure", option.ruling.goal)
        await play(table, option.id)

    return act


async def test_a_secret_is_in_no_prompt_until_it_is_earned(table, talk, script):
    first, prompt = await talk("Pottle", "Kind of you. [pleased]")
    assert "How you speak: Sharp" in prompt
    assert SECRET not in prompt
    assert first.clues == ()
    second, prompt = await talk("Pottle", "Well, then. [pleased]")
    assert SECRET in prompt
    assert second.clues == (SECRET,)
    assert table.turn.state.character("Pottle").regard == 1
    assert script.profiles == []


async def test_the_narrator_is_told_how_to_play_someone_and_not_what_they_hide(table, act, script):
    await act("I hum", "doing something else | sure")
    prompt = prompt_of(script.requests[0])
    assert "Pottle (she/her; has biscuit; speech: Sharp; wants: Her trough back)" in prompt
    assert SECRET not in prompt


async def test_someone_who_was_robbed_says_so_and_no_word_mends_it(table, act, talk):
    await act("I pinch the biscuit", "stealing biscuit from Pottle")
    _, prompt = await talk("Pottle", "Thief. [pleased]")
    assert "You remember: Hedda robbed Pottle." in prompt
    assert table.turn.state.character("Pottle").regard == -2


async def test_someone_who_is_frightened_gives_up_their_secret(act, talk):
    await act("I loom", "threatening Pottle")
    assert (await talk("Pottle", "Please! [offended]"))[0].clues == (SECRET,)


async def test_a_made_up_profile_is_asked_for_without_the_authors_prompt(table, talk, script):
    await talk("Crake", "Good evening. [unmoved]")
    assert table.scenario.system_prompt not in prompt_of(script.profiles[0])


async def test_insults_make_someone_wary_and_no_worse(table, talk):
    for _ in range(2):
        await talk("Pottle", "How dare you. [offended]")
    assert table.turn.state.character("Pottle").regard == -1


async def test_a_bargain_makes_the_next_roll_easier_once(table, talk):
    before = await Moves(table, ANN).odds("3")
    await talk("Pottle", "Done. [agreed]")
    await talk("Pottle", "Done again. [agreed]")
    assert int((await Moves(table, ANN).odds("3")).figure[:-1]) == int(before.figure[:-1]) + 20


async def test_the_model_describes_a_stranger_once_and_what_they_make_up_is_kept(table, talk, act, script):
    script.profile = lambda body: (
        "Pronouns: he/him\nLook: Stout\nVoice: Pompous\nWants: A permit\nHides: Crake cannot read."
    )
    await talk("Crake", "I have a sister in Wick. [unmoved]")
    for text in ("I hum", "I hop", "I nap"):
        await act(text, "doing something else | sure")
    _, prompt = await talk("Crake", "Move along. [unmoved]", BOB)
    assert "How you speak: Pompous" in prompt
    assert "I have a sister in Wick. [unmoved]" in prompt
    assert "cannot read" not in prompt
    assert len(script.profiles) == 1


async def test_someone_whom_the_narration_killed_cannot_be_talked_to(table, act, script):
    script.replies.append(reply("The beam falls, and Crake is killed outright.", "killed: Crake"))
    await act("I hum", "doing something else | sure")
    with pytest.raises(Refused, match="Crake is dead"):
        await FreeMoves(Moves(table, ANN)).talk("Crake", "Are you well?")


async def test_a_threat_that_clears_an_obstacle_is_remembered_too(table, script):
    script.rule = lambda body: "Kind: threatening Crake\nGoal: Find the way down | risky"
    await Moves(table, ANN).write_in("Open up or else")
    await told(table)
    ruling = table.game.ballot.options[-1].ruling
    assert (ruling.kind, ruling.who, ruling.goal) == ("threaten", "Crake", 1)


async def test_a_fight_and_a_follower_survive_a_save_and_an_undo(tables, table, act, script):
    await act("Come along", "asking Crake, to invite them along")
    await act("I pick the lock", "Find the way down | safe")
    began, asked = table.turn.state, len(script.requests)
    await play(table, "fguard")
    assert len(script.requests) == asked + 1
    save = read_save(write_save(await gather(table)))
    assert save.turns[-1].state == table.turn.state.but(luck="")
    await Moves(table, ANN).undo()
    assert table.turn.state == began
    assert table.game.ballot.is_a_round
    assert [each.name for each in began.followers] == ["Crake"]


async def test_a_players_pronouns_and_look_reach_the_narrator(table, act, script):
    await Moves(table, ANN).describe("xe/xem", "Tall, with a broken nose")
    await act("I hum", "doing something else | sure")
    assert "Hedda (xe/xem, Rower, Tall, with a broken nose)" in prompt_of(script.requests[0])
