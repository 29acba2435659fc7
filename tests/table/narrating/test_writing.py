"""A scene is written with no grammar, and its blocks come from a second request."""

import asyncio

import pytest

from bot.game.scenario import Ending
from bot.game.settings import Settings
from bot.game.story.effects import MeterChange
from bot.llm.queue.scheduler import Priority
from bot.table import tasks
from bot.table.moves import Moves
from bot.table.narrating import writing
from tests.conftest import eventually
from tests.scripted_server import Drop, Status
from tests.stories import CLINIC, HEIST, reply
from tests.support.table_fixture import ANN, BOB

SCENE = "The caller thanks you, and her trust in the clinic grows."
OPTIONS = ["Book the caller in", "Fetch the nurse", "Open the window"]
ACTIONS = "[ACTIONS]\n" + "\n".join(f"{number}. {text}" for number, text in enumerate(OPTIONS, 1))
BLOCKS = f"[STATS]\ntrust: +4\n{ACTIONS}"


def asked(body):
    return body["messages"][-1]["content"]


def is_blocks(body):
    return "Pause the story, and write [STATS]" in asked(body)


def offered(table):
    return [choice.text for choice in table.turn.choices]


@pytest.fixture
def tables(table_fixture, script):
    script.answer = lambda body: BLOCKS if is_blocks(body) else SCENE
    return table_fixture


async def play(tables, table, option="1"):
    await Moves(table, ANN).vote(option)
    await tables.told(table)
    return table.turn


async def idle(table):
    await eventually(lambda: not (table._tasks.is_busy("drafts") or table.services.queue._attempts))


async def test_the_scene_has_no_grammar_and_the_second_request_extends_it(tables, script):
    await play(tables, await tables.start())
    scene, blocks = script.requests
    assert not scene.get("grammar") and "[ACTIONS]" not in str(scene["messages"])
    assert "[ACTIONS]" in blocks["grammar"] and is_blocks(blocks)
    assert blocks["messages"][:-1] == [*scene["messages"], {"role": "assistant", "content": SCENE}]


async def test_claims_and_options_come_from_the_second_reply(tables):
    turn = await play(tables, table := await tables.start())
    assert (turn.narration, offered(table)) == (SCENE, OPTIONS)
    assert turn.claims == (MeterChange(meter="trust", by=4),) and turn.state.meters["trust"] == 54


async def test_a_scene_that_brings_its_own_blocks_needs_no_second_request(tables, script):
    script.replies.append(f"{SCENE}\n{BLOCKS}")
    await play(tables, table := await tables.start())
    assert (len(script.requests), offered(table)) == (1, OPTIONS)


async def test_a_draft_of_both_parts_stands_in_with_no_new_request(tables, script):
    tables.services.queue.idle_work = True
    table = await tables.start()
    await idle(table)
    assert sorted(map(is_blocks, script.requests)) == [False, False, True, True]
    script.hold(0)
    turn = await play(tables, table)
    assert (turn.narration, offered(table), turn.state.meters["trust"]) == (SCENE, OPTIONS, 54)
    assert not any(SCENE in str(body["messages"]) for body in script.requests[:4] if not is_blocks(body))
    # Anything since is a draft of the turn after.
    assert all(SCENE in str(body["messages"]) and not is_blocks(body) for body in script.requests[4:])


async def test_a_drafts_blocks_outlive_the_switch_for_idle_work_once_it_has_won(tables, script):
    def answer(body):
        if is_blocks(body):
            script.hold()
        return BLOCKS if is_blocks(body) else SCENE

    script.answer, tables.services.queue.idle_work = answer, True
    table = await tables.start(CLINIC.but(choices=CLINIC.choices[:1]))
    await eventually(lambda: script.parked and len(script.requests) == 2)
    await Moves(table, ANN).vote("1")
    await eventually(lambda: table.is_requested)
    tables.services.queue.idle_work = False
    script.release()
    await tables.told(table)
    assert (len(script.requests), offered(table)) == (2, OPTIONS)


async def test_a_transient_failure_of_the_second_request_retries_the_turn(tables, script, monkeypatch):
    monkeypatch.setattr(tasks, "RETRY_SECONDS", (0,))
    script.replies.extend(["A telling that is lost.", Drop("[STATS]\n")])
    table = await tables.start()
    await Moves(table, ANN).vote("1")
    await eventually(lambda: table.turn.number == 1)
    assert (table.turn.narration, offered(table)) == (SCENE, OPTIONS)
    assert list(map(is_blocks, script.requests)) == [False, True, False, True]


async def test_a_permanent_failure_of_the_second_request_keeps_the_scene(tables, script):
    script.replies.extend(["A telling that is kept.", Status(403), ACTIONS])
    turn = await play(tables, table := await tables.start())
    assert (turn.narration, turn.claims, offered(table)) == ("A telling that is kept.", (), OPTIONS)
    assert "Write nothing but [ACTIONS]" in asked(script.requests[2])


async def vote_at_both(tables, script):
    """The first table's scene is parked, and the second's waits behind it."""
    first = await tables.start()
    second = await tables.tables.open(CLINIC, BOB.person, Settings(length="endless"), channel=2, seed="7")
    await second.begin(BOB)
    script.hold()
    await Moves(first, ANN).vote("1")
    await eventually(lambda: script.parked)
    await Moves(second, BOB).vote("2")
    await eventually(lambda: second.is_requested)
    return first, second


@pytest.mark.parametrize(("slots", "order"), [(5, [False, False, True, True]), (0, [False, True, False, True])])
async def test_another_tables_scene_goes_before_this_tables_blocks_if_their_cache_is_kept(tables, script, slots, order):
    script.slots = slots
    both = await vote_at_both(tables, script)
    script.release()
    await asyncio.gather(*map(tables.told, both))
    assert list(map(is_blocks, script.requests)) == order
    assert [offered(table) for table in both] == [OPTIONS, OPTIONS]


async def test_blocks_become_live_once_the_scene_has_had_time_to_be_read(tables, script, monkeypatch):
    script.slots = 5
    monkeypatch.setattr(writing, "_CHARACTERS_READ_A_SECOND", len(SCENE) / 0.3)
    # A server so busy that it never gets to idle work.
    monkeypatch.setattr(tables.services.queue, "_next_idle", lambda: None)
    table = await tables.start()
    await Moves(table, ANN).vote("1")
    blocks = await eventually(lambda: table.turn_writer.writing and table.turn_writer.writing.blocks)
    assert (blocks.priority, table.streamed, len(script.requests)) == (Priority.SOON, SCENE, 1)
    await tables.told(table)
    assert (blocks.priority, offered(table)) == (Priority.LIVE, OPTIONS)


async def test_a_pause_cancels_the_blocks_that_are_waiting(tables, script, monkeypatch):
    script.slots = 5
    monkeypatch.setattr(tables.services.queue, "_next_idle", lambda: None)
    table = await tables.start()
    await Moves(table, ANN).vote("1")
    await eventually(lambda: tables.services.queue._idle)
    await Moves(table, ANN).pause(True)
    await eventually(lambda: not tables.services.queue._idle, 1)


async def test_a_server_with_no_grammar_gets_one_request(tables, script):
    script.kind = "openai"
    script.replies.append(f"{SCENE}\n{BLOCKS}")
    turn = await play(tables, table := await tables.start())
    [only] = script.requests
    assert "Then write [STATS], then [ACTIONS]" in asked(only) and "grammar" not in only
    assert (turn.narration, offered(table), turn.state.meters["trust"]) == (SCENE, OPTIONS, 54)


@pytest.mark.parametrize(("kind", "stops"), [("koboldcpp", True), ("openai", False)])
async def test_a_local_server_is_told_to_stop_at_a_players_line(tables, script, kind, stops):
    script.kind = kind
    await play(tables, await tables.start(HEIST))
    assert ({"\nUser:", '\nHedda: "'} <= set(script.requests[0].get("stop", ()))) is stops


@pytest.mark.parametrize("kind", ["koboldcpp", "openai"])
async def test_a_finale_that_refuses_is_asked_for_again(tables, script, kind):
    script.kind = kind
    home = Ending(title="Home", outcome="win", finale="It is over.", at_least={"progress": 1})
    table = await tables.start(CLINIC.but(endings=(home,)), length="short")
    script.replies.append("I would rather not write that.")
    script.check = lambda body: "fiction" if SCENE in str(body) else "assistant refusal"
    await play(tables, table)
    assert table.game.over and table.turn.narration == SCENE


async def test_an_untried_side_goal_keeps_its_option(tables, script):
    script.answer = lambda body: reply("").strip() if is_blocks(body) else SCENE
    table = await tables.start(HEIST, length="medium")
    [book] = (choice for choice in table.turn.choices if choice.goal == 3)
    turn = await play(tables, table)
    assert book in turn.plan.kept and [choice for choice in turn.choices if choice.goal == 3] == [book]
    assert "Get past the porter" in script.requests[1]["grammar"]
    assert "Learn who came last" not in script.requests[1]["grammar"]


async def test_opening_the_write_in_form_reads_the_rulings_prompt_ahead(tables, script):
    queue = tables.services.queue
    table = await tables.start(HEIST, length="medium")
    queue.idle_work, queue.drafting = True, False
    await idle(table)
    script.warmups.clear()
    Moves(table, ANN).begin_typing()
    await eventually(lambda: not table._tasks.is_busy("typing"))
    warmed = script.render(script.warmups[-1])
    await tables.play(table, "Juggle the coins")
    ruled = script.render(script.rulings[0])
    assert "judge a player's action" in warmed
    assert warmed.startswith(ruled[: ruled.index("Who acts")])


async def test_reading_ahead_for_a_form_stops_when_the_vote_closes(tables, script, monkeypatch):
    queue = tables.services.queue
    monkeypatch.setattr(queue, "_next_idle", lambda: None)
    table = await tables.start()
    queue.idle_work, queue.drafting = True, False
    Moves(table, ANN).begin_typing()
    job = await eventually(lambda: next((job for job in queue._idle if job.priority is Priority.SOON), None))
    await Moves(table, ANN).vote("1")
    await eventually(lambda: job.done, 1)
