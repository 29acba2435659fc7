import pytest

from bot.game.plot import MAX_GOALS, Goal, Scene, SceneText
from bot.game.scenario import CONTROLS, Flag, Lore
from bot.game.story.effects import SetFlag
from bot.library.importers import import_file
from bot.library.parsing.scenario_file import dump, read_scenario
from tests.benchmarks import balance
from tests.library.files import FORMAT_1, SCENARIO, encode
from tests.library.parsing.test_check import ENDING, refusal


def upgraded(**changes):
    scenario = read_scenario(encode(FORMAT_1 | changes))
    assert read_scenario(dump(scenario).encode()) == scenario
    return scenario


def test_a_file_reads_and_imports_the_same_with_or_without_its_number():
    assert upgraded() == upgraded(format=1) == import_file(encode(FORMAT_1), "old.json").scenario
    assert upgraded().format == 2


def test_a_beat_becomes_a_scene_with_one_goal():
    assert upgraded().scenes[0] == Scene(
        location="The street",
        setting="The shutter sticks.",
        goals=(Goal(text="Open the café", steps=10),),
        twists=(SceneText(text="It rains."),),
    )


def test_a_flag_that_only_wins_becomes_a_side_goal_from_its_beat_and_the_rest_stay_with_the_narrator():
    scenario, reward = upgraded(), (SetFlag(flag="cat_fed"),)
    side = Goal(text="Cat fed", about="The cat has eaten.", steps=2, side=True, when={"cat_fed": False}, reward=reward)
    assert scenario.scenes[1].goals == (Goal(text="Serve lunch", steps=10), side)
    assert scenario.flags == (
        Flag(name="cat_fed", meaning="The cat has eaten."),
        Flag(name="fire", meaning="The kitchen burns.", claimed_from=2),
    )


def test_flags_with_no_room_for_a_goal_stay_with_the_narrator():
    flags = [{"name": f"f{number}", "meaning": "So."} for number in range(30)]
    endings = [ENDING | {"flags": {flag["name"]: True for flag in flags}}]
    crowded = upgraded(flags=flags, endings=endings)
    assert len(crowded.scenes[0].goals) == MAX_GOALS
    assert [flag.claimed_from for flag in crowded.flags] == [None] * 11 + [1] * 19
    no_beats = read_scenario(encode(SCENARIO | {"flags": flags, "endings": endings}))
    assert (no_beats.scenes, {flag.claimed_from for flag in no_beats.flags}) == ((), {1})


def test_lore_waits_for_the_scene_that_its_beat_became():
    assert upgraded().lore == (Lore(text="The cat is a critic.", keys=("cat",), from_scene=2),)


@pytest.mark.parametrize(
    ("changes", "clock"),
    [({}, "time"), ({"meters": [{"name": "Time"}, {"name": "peril"}]}, "time 2"), ({"dice": True}, "peril")],
)
def test_beats_without_dice_get_a_clock_whose_name_is_free(changes, clock):
    assert upgraded(**changes).clock == clock


def test_a_copy_of_move_on_gives_up_the_scene():
    controls = [{"label": each.label, "instruction": each.instruction, "advances": each.advances} for each in CONTROLS]
    assert upgraded(controls=controls).controls == CONTROLS


def test_every_other_field_is_kept():
    same = {
        "description": "Coffee.",
        "opening": "Dawn.",
        "choices": [{"text": "Go", "risk": "bold", "skill": "wits"}],
        "accent": "#000000",
        "language": "French",
        "rating": "family",
        "length": "long",
        "dice": True,
        "clock": "rent",
        "location": "Paris",
        "inventory": ["four coins"],
        "meters": [{"name": "trust", "start": 2, "min": 1, "max": 3, "good": "low", "step": 1, "meaning": "Hers."}],
        "heroes": [{"name": "Isa", "role": "Cook", "skill": "wits", "about": "Tired.", "belongings": ["pan"]}],
        "endings": FORMAT_1["endings"],
        "controls": [{"label": "Wait", "instruction": "Linger.", "advances": False}],
    }
    assert upgraded(**same).model_dump(mode="json", exclude_defaults=True).items() >= same.items()


@pytest.mark.parametrize("dice", [False, True])
def test_its_flags_ending_is_earned_in_play_and_idling_loses(dice):
    scenario = upgraded(dice=dice, heroes=[{"name": "Isa", "role": "Cook", "skill": "wits"}])
    assert "Purr" in {ending.title for ending, _, _ in balance.sample([scenario], 8, difficulty="easy")}
    assert balance.won(balance.sample([scenario], 2, balance.idle)) == 0


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ('"scene":', '"scen":', 'Line 25, beats[0].scen: is not a field here. Did you mean "scene"?'),
        ('"beats":', '"beets":', 'Line 22, beets: is not a field here. Did you mean "beats"?'),
        ('"signs":', '"sings":', 'Line 11, flags[0].sings: is not a field here. Did you mean "signs"?'),
        ('"goal": "Serve lunch"', "", "Line 31, beats[1].goal: is required. Add it."),
        ('"meaning": "The kitchen burns.",', "", "Line 16, flags[1].meaning: is required. Add it."),
        ('"from_beat": 2', '"from_beat": 3', "Line 8, flags[0]: from_beat is 3, but the scenario has 2 beats."),
        (
            '"keys":',
            '"zzz":',
            "Line 59, lore[0].zzz: is not a field here. Remove it, or use one of: text, keys, also, unless, "
            "case_sensitive, whole_words, raised_by, raises_others, always, enabled, order, from_beat.",
        ),
        (
            '"fire": true',
            '"fires": true',
            'Line 36, endings[0]: ending "Ashes" names the flag "fires", but the flags are: cat_fed, fire. '
            'Did you mean "fire"?',
        ),
        (
            '"beats":',
            '"format": 1, "secrets": [], "beats":',
            'Line 22, secrets: is not a field of format 1. Write "format": 2, and "scenes" in place of "beats".',
        ),
        (
            '"Open up"',
            '{"text": "Go", "goal": 2}',
            'Line 5, choices[0].goal: needs "scenes", since a beat has only one goal.',
        ),
    ],
)
def test_a_fault_is_told_in_the_files_own_words(old, new, fault):
    assert refusal(encode(FORMAT_1).replace(old.encode(), new.encode(), 1)).splitlines()[1:] == [f"- {fault}"]
