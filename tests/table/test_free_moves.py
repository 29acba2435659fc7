import asyncio
import json

import pytest

from bot.export import render, save_load
from bot.export.save_format import read_save, write_save
from bot.game.access import ratings
from bot.game.asides.free_moves import GiveItem, SpendItem, UseSignature
from bot.game.errors import Refused
from bot.game.plot import Goal, Scene, SceneCharacter, Way
from bot.game.scenario import Aim
from bot.game.settings import Settings
from bot.game.story.heroes import Signature
from bot.table import privacy
from bot.table.facades.views import Views
from bot.table.free_moves import FreeMoves
from bot.table.moves import Moves
from tests.conftest import eventually
from tests.scripted_server import Status
from tests.stories import HEIST, reply
from tests.support.game_states import labelled
from tests.support.gbnf import admits
from tests.support.saved_games import ANN, BOB, ZOE, begin, gather, play, tables_at, told
from tests.support.table_fixture import prompt_of

pytestmark = pytest.mark.usefixtures("no_errors_logged")
PYM = SceneCharacter(name="Mr Pym", about="The porter.", knows="The drain is round the back.")
AIM = "Pocket the silver spoon"
STORY = HEIST.but(
    scenes=(HEIST.scenes[0].but(people=(PYM,)), *HEIST.scenes[1:]), aims=(Aim(text=AIM, holds="silver spoon"),)
)
WORDS, ANSWER = "Is there another way in, my good fellow?", "Round the back, if you don't mind the wet."


def free(table, actor=ANN):
    return FreeMoves(Moves(table, actor))


@pytest.fixture
async def tables(tmp_path, script):
    async with tables_at(tmp_path / "games.db", script.url) as tables:
        yield tables


@pytest.fixture
async def table(tables):
    return await begin(tables, STORY)


async def talk(table, script, said=f"{ANSWER} [pleased]", name="pym", actor=BOB):
    script.replies.append(said)
    return await free(table, actor).talk(name, WORDS)


async def test_talk_is_answered_at_once_and_the_next_scene_and_the_journal_know_it(table, script):
    assert (await talk(table, script)).answer == ANSWER
    assert "grammar" not in script.requests[0]
    assert (table.turn.number, table.turn.state.steps, table.turn.state.clock) == (0, {}, 0)
    assert (await Views(table).journal()).people == {"Mr Pym": ["The porter.", "Here · friendly"]}
    await play(table)
    assert all(text in prompt_of(script.requests[1]) for text in (WORDS, ANSWER, "friendly to the party"))
    assert (table.game.asides, table.turn.state.character("Mr Pym").regard) == ((), 1)


async def test_talk_and_questions_are_shown_nothing_that_is_withheld(table, script):
    await free(table).correct("note", "The porter is a spy")
    await talk(table, script)
    await Moves(table, BOB).ask("What can I do?")
    talking, asking = map(prompt_of, script.requests)
    assert PYM.knows in talking
    assert all(text in asking for text in ("Get past the porter", "Mr Pym", "boat hook", "Keen eye", "answering Oswin"))
    for secret in ("no supper", "A museum at night", "spy", AIM, "did_it", "signed out"):
        assert secret not in talking + asking


@pytest.mark.parametrize(
    ("said", "answer"),
    [
        ('**Mr Pym:** "Go away."\n[Offended]', "Go away."),
        ("<think>He lies.</think>Go away.", "Go away."),
        ('He sniffs. "Go away," he says. (unmoved)', 'He sniffs. "Go away," he says.'),
        ("Take this.\n[STATS]\ngained: brass key", "Take this."),
    ],
)
async def test_an_answer_is_only_words(table, script, said, answer):
    assert (await talk(table, script, said)).answer == answer
    assert table.turn.state.inventory == STORY.inventory


async def test_exchanges_are_few_and_a_failed_one_is_not_counted(table, script):
    for failure in ("", Status(401)):
        with pytest.raises(Refused):
            await talk(table, script, failure)
    for _ in range(3):
        await talk(table, script)
    with pytest.raises(Refused, match="had your exchanges"):
        await free(table, BOB).talk("Pym", WORDS)
    assert await talk(table, script, actor=ANN)


async def test_anyone_whom_the_scene_names_can_be_talked_to_and_nobody_else(table, script):
    for name in ("the curator", "Hedda", ""):
        with pytest.raises(Refused, match="You can talk to Mr Pym"):
            await free(table).talk(name, WORDS)
    script.replies.append("another person")
    assert (await talk(table, script, name="the porter")).listener == "The porter"


@pytest.mark.parametrize("answer", ["an object", "a place", "Hedda", "", "Bananas."])
async def test_what_the_model_does_not_take_for_a_person_is_never_met(table, script, answer):
    script.replies.append(answer)
    with pytest.raises(Refused, match="Nobody here"):
        await free(table).talk("porter", WORDS)
    assert table.game.asides == ()


async def test_another_name_for_someone_here_makes_no_second_person(table, script):
    script.replies.append("Mr Pym")
    for _ in range(2):
        assert (await talk(table, script, name="the porter")).listener == "Mr Pym"
    assert [each.names for each in table.turn.state.characters] == [("Mr Pym", "the porter")]


async def test_talkers_wait_in_line_and_an_answer_that_comes_too_late_is_not_kept(table, script):
    script.hold(0)
    talks = [asyncio.create_task(free(table, actor).talk("Pym", WORDS)) for actor in (ANN, BOB)]
    await eventually(lambda: script.parked)
    for actor in (ANN, BOB):
        await Moves(table, actor).vote("1")
    script.release()
    first, _ = await asyncio.gather(*talks, return_exceptions=True)
    await told(table)
    assert "moved on" in str(first)
    assert table.turn.plan.asides == ()


async def test_a_note_is_for_the_narrator_for_one_turn(table, script):
    await free(table).correct("note", "Make it rain frogs")
    await play(table)
    await play(table)
    assert ["frogs" in prompt_of(body) for body in script.requests[:2]] == [True, False]
    save = await gather(table)
    files = write_save(save), render.export(save, "book"), render.export(save, "markdown")
    assert not any(b"frogs" in file for file in files)
    assert "frogs" not in repr(await Views(table).earlier(1))


async def test_free_moves_survive_a_restart(tmp_path, script):
    async with tables_at(tmp_path / "games.db", script.url) as tables:
        table = await begin(tables, STORY)
        await free(table).make(GiveItem.checked, "hook", None, "Oswin")
        await talk(table, script)
        before = table.turn.state
    async with tables_at(tmp_path / "games.db", script.url) as tables:
        await tables.reopen()
        assert tables.by_id[table.game.id].turn.state == before != table.stored_turn.state


async def test_undo_takes_back_a_correction_first_and_never_a_free_move(table, script):
    await free(table, BOB).make(UseSignature.checked)
    await play(table)
    await free(table).correct("add", "hat")
    await Moves(table, ANN).undo()
    assert (table.turn.number, "hat" in labelled(table.turn.state.inventory)) == (1, False)
    await Moves(table, ANN).undo()
    assert (table.turn.number, table.turn.state.signatures_used) == (0, {"Oswin": 1})


async def test_retelling_or_rewording_a_scene_plays_what_followed_it_once(table):
    await play(table)
    await free(table).make(SpendItem.checked, "coins", 1)
    await Moves(table, ANN).correct("The porter snores.")
    await Moves(table, ANN).retry()
    await told(table)
    assert "three coins" in labelled(table.turn.state.inventory)
    await play(table)
    assert "three coins" in labelled(table.turn.state.inventory)


async def test_a_draft_made_after_a_free_move_stands_in_for_the_turn(table, script, tables):
    tables.services.queue.idle_work = True
    await free(table).make(GiveItem.checked, "hook", None, "Oswin")
    await Moves(table, ANN).vote("1")
    await eventually(lambda: any("Chat to the porter" in body["messages"][-1]["content"] for body in script.requests))
    await play(table, "1")
    asked = [body for body in script.requests if "Hedda: Chat to the porter" in body["messages"][-1]["content"]]
    assert len(asked) == 1 and "Hedda gave Oswin boat hook" in prompt_of(asked[0])


async def test_a_save_keeps_free_moves_and_not_who_made_them(tables, table, script):
    await talk(table, script)
    await play(table)
    await free(table).correct("add", "hat")
    data = write_save(await gather(table))
    assert not any(str(part).encode() in data for actor in (ANN, BOB) for _, part in actor.person)
    loaded = await save_load.load(tables, read_save(data), ZOE)
    assert loaded.turn.state.but(luck="") == table.turn.state.but(luck="")
    book = render.export(await gather(table), "markdown").decode()
    assert WORDS in book and "mind the wet" in book and AIM not in book


async def test_a_forgotten_player_leaves_no_words_in_talk(tables, table, script):
    await talk(table, script)
    await play(table)
    await talk(table, script)
    await privacy.forget(tables, BOB.person, lambda table: None)
    left = json.dumps([table.game.model_dump(), table.turn.model_dump()])
    assert not any(text in left for text in (WORDS, BOB.person.name, str(BOB.person.id)))


async def test_someone_whom_the_narrator_brings_in_is_tracked(table, script):
    met = "met: Ida, the cleaner\nmet: none\nmet: Hedda\nmet: Pym\nmet: The ghost"
    script.replies.append(reply("Ida clanks past Pym and Hedda with a bucket.", met))
    await play(table)
    assert [(each.name, each.about) for each in table.turn.state.characters[1:]] == [("Ida", "the cleaner")]


@pytest.mark.parametrize("answers", [True, False])
async def test_a_sentence_becomes_a_hero_with_gear_and_a_move(tables, script, answers):
    table = await tables.open(STORY, ANN.person, Settings())
    sheet = "Role: Retired pirate\nSkill: charm\nGear: an old, bent cutlass; brass key\nMove: Tall tale (reroll)"
    script.replies.append(sheet if answers else Status(401))
    hero = await Moves(table, ANN).make_hero(" Mira ", "A retired pirate.")
    assert admits(script.requests[0]["grammar"], sheet)
    assert (hero.name, hero.about) == ("Mira", "A retired pirate.")
    made = ("Retired pirate", ("old, bent cutlass",), Signature(name="Tall tale", does="reroll"))
    assert (hero.role, labelled(hero.belongings), hero.move) == (made if answers else ("Adventurer", (), None))


async def test_a_character_can_take_offence(table, script):
    await talk(table, script, "Get out. [offended]")
    assert table.turn.state.character("Mr Pym").regard == -1


async def test_an_answer_given_as_mature_makes_the_game_mature(table, script):
    await Moves(table, ANN).configure(rating="mature")
    assert not table.game.settings.told_mature
    await talk(table, script)
    await Moves(table, ANN).configure(rating="teen")
    assert ratings.is_mature(table.game.settings)


async def test_a_change_of_length_rules_the_ballot_afresh(tables):
    """A lone scene is played at once in a short game, and after improvised ones in a long game."""
    goal = Goal(text="Open the safe", ways=(Way(text="Try the birthday", shown=True),))
    table = await begin(tables, HEIST.but(scenes=(Scene(location="The office", goals=(goal,)),)), "short")
    await Moves(table, ANN).overrule("1", "sure", None)
    await play(table, "1")
    assert table.game.ballot.options[0].text == "Try the birthday"
    await Moves(table, ANN).configure(length="long")
    await play(table)
    assert table.turn.number == 2


async def test_a_reason_given_for_a_feeling_is_not_part_of_the_answer(table, script):
    assert (await talk(table, script, f"{ANSWER} [pleased, because they asked nicely]")).answer == ANSWER
