"""Format 2 saves: all that goals, rulings and effects leave in a turn, and what a hand may make of it."""

import json
import random

import pytest

from bot.export import save_load
from bot.export.save_format import read_save, write_save
from bot.game.course.course import Course
from bot.game.errors import Refused
from bot.game.plot import Scene
from bot.game.story.effects import KINDS
from bot.table.moves import Moves
from tests.export.test_saving import ODD_VALUES, addresses, edited, survives
from tests.stories import HEIST
from tests.support.saved_games import ANN, ZOE, begin, gather, play, tables_at

EVERY_KIND = [
    {"tell": "A draught stirs the pages."},
    {"gain": "2 tickets", "hero": "Oswin"},
    {"lose": "1 coin"},
    {"give": "crowbar", "to": "Oswin"},
    {"harm": 30},
    {"heal": 5},
    {"condition": "inky"},
    {"cure": "Hedda"},
    {"shielded": "Hedda", "by": "Oswin"},
    {"meet": "The cleaner", "about": "She has a bucket."},
    {"regard": "Mr Pym", "by": -1},
    {"depart": "The cleaner"},
    {"steps": 1, "goal": 2},
    {"clue": "The ink is wet."},
    {"flag": "book_read"},
    {"meter": "suspicion", "by": 5},
    {"move": "The desk"},
    {"time": 0.5},
]
IN_THE_WORLD = [
    {"thing": "ledger"},
    {"take": "ledger"},
    {"drop": "meat pie"},
    {"exit": "The yard"},
    {"search": "The lobby"},
    {"treat": "Mr Pym", "deed": "threaten"},
    {"wound": "Mr Pym", "by": 10},
    {"yields": "Mr Pym"},
    {"kill": "Mr Pym"},
    {"ruin": "The yard"},
    {"go": "The yard"},
]
LOBBY = HEIST.scenes[0].model_dump()
LOBBY["goals"][2]["reward"] = EVERY_KIND
SCENARIO = HEIST.but(scenes=(Scene.model_validate(LOBBY), *HEIST.scenes[1:]))
HEAD = ("turns", 2)


@pytest.fixture
async def tables(tmp_path, script, no_errors_logged):
    async with tables_at(tmp_path / "games.db", script.url) as tables:
        yield tables


@pytest.fixture
async def table(tables):
    table = await begin(tables, SCENARIO, "short")
    await Moves(table, ANN).overrule("3", "sure", 3)
    await play(table, "3")
    await play(table)
    return table


@pytest.fixture
async def data(table):
    return write_save(await gather(table))


async def test_every_kind_of_effect_comes_back_as_it_went(tables, table, data):
    saved = (await gather(table)).turns
    assert {type(effect) for effect in saved[1].effects} == {*KINDS.values()} - {
        KINDS[next(iter(e))] for e in IN_THE_WORLD
    }
    loaded = (await gather(await save_load.load(tables, read_save(data), ZOE))).turns
    assert [(turn.effects, turn.plan.achieved, turn.choices, turn.state.but(luck="")) for turn in loaded] == [
        (turn.effects, turn.plan.achieved, turn.choices, turn.state.but(luck="")) for turn in saved
    ]
    assert write_save(read_save(data)) == data


async def test_a_save_says_that_a_host_overruled_and_not_who(tables, table, data):
    assert read_save(data).turns[1].plan.acts[0].option.ruling.overruled_by
    forged = await save_load.load(tables, await gather(table), ZOE)
    for text in (data.decode(), (await gather(forged)).model_dump_json()):
        assert ANN.person.name not in text and str(ANN.person.id) not in text


async def test_an_edit_that_no_game_could_have_made_is_refused(data):
    edits = [
        (("state", "scene"), 4),
        (("state", "scene"), -1),
        (("state", "steps"), {"1": -1}),
        (("state", "goals_done"), [4]),
        (("state", "goals_done"), [1, 2]),
        (("plan", "state", "goals_done"), [1, 2, 3]),
        (("plan", "effects"), [{"meter": "luck", "by": 1}]),
        (("plan", "effects"), [{"teleport": "home"}]),
        (("claims",), [{"flag": "unheard_of"}]),
        (("plan", "acts", 0, "option", "ruling"), None),
    ]
    for address, value in edits:
        with pytest.raises(Refused, match=r"damaged at turns\[2\]"):
            read_save(edited((*HEAD, *address), value, data))


async def plays_on(tables, save):
    course, state = Course(save.scenario, save.settings), save.turns[-1].state
    assert state.finished or course.leading_goal(state)
    await survives(tables, save)


@pytest.mark.parametrize(
    ("address", "value"),
    [
        (("state", "steps"), {"1": 2**62, "99": 5, "-1": 1}),
        (("state", "goals_done"), [1]),
        (("state", "twists_told"), [-1, 99]),
        (("plan", "effects"), [{"steps": 9, "goal": 99}, {"harm": 5}, {"condition": "odd"}, {"time": -1000}]),
        (("claims",), EVERY_KIND),
        (("plan", "effects"), IN_THE_WORLD),
        (("plan", "acts", 0, "option", "ruling"), {"goal": 99, "way": 99, "risk": "impossible", "spends": True}),
        (("choices",), [{"text": "Go nowhere", "goal": 12, "uses": "nothing held"}]),
    ],
)
async def test_an_odd_edit_that_is_let_through_is_harmless(tables, data, address, value):
    await plays_on(tables, read_save(edited((*HEAD, *address), value, data)))


async def test_a_goal_with_more_steps_than_it_needs_can_still_be_done(tables, data):
    table = await save_load.load(tables, read_save(edited((*HEAD, "state", "steps"), {"1": 2**62}, data)), ZOE)
    await Moves(table, ZOE).overrule("1", "sure", 1)
    await play(table, "1")
    assert (table.turn.plan.achieved, table.turn.plan.new_scene) == (("Get past the porter",), True)


async def test_any_edit_is_refused_or_plays(tables, data):
    chance, played = random.Random(6), 0
    places = [address for address in addresses(json.loads(data)) if address[:2] in (("turns", 1), HEAD)]
    while played < 15:
        try:
            save = read_save(edited(chance.choice(places), chance.choice(ODD_VALUES), data))
        except Refused:
            continue
        await plays_on(tables, save)
        played += 1
