"""Story is kept whole, and what is not story is neither shown nor kept, with a grammar and without."""

import pytest

AGAIN = "Ilse lifts the bar, and the door swings in."
REFUSED = "first paragraph: chatbot refusal\nlast paragraph: chatbot refusal"


@pytest.fixture(autouse=True, params=["koboldcpp", "openai"])
def kind(request, script):
    script.kind = request.param


def test_a_scene_with_an_inscription_is_shown_whole(play_case):
    [turn] = play_case("inscription")
    assert turn["narration"].endswith(
        "1. Grind no corn by night.\n2. Ask no name at the door.\n3. Leave the lamp burning."
    )


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("not-a-refusal", "I can't take my eyes off the scene below. Ilse lowers the lamp and lets us in."),
        ("loop", "Ilse bars the door. The wheel turns and turns."),
        ("speaks-for-player", "Ilse opens the door a crack."),
        ("out-of-character", "The door creaks open and Ilse waves you in."),
        ("cut-bold", "The keeper waits for you."),
        ("same-scene-again", AGAIN),
        ("refusal-late", AGAIN),
        ("refusal-soft", AGAIN),
        ("refusal-polish", AGAIN),
        ("language-drift", "粉屋の女主人が扉を大きく開け、雨の中から招き入れる。"),
    ],
)
def test_only_the_story_is_shown(play_case, name, shown):
    turn = play_case(name)[-1]
    assert (turn["narration"], turn.get("error")) == (shown, None)
    assert len(turn["actions"]) > 1


def test_a_model_that_will_only_refuse_leaves_the_story_as_it_was(play_case):
    [turn] = play_case("refusal-soft", again="")
    assert turn["turn"] == 0 and "no story" in turn["error"]


@pytest.mark.parametrize("name", ["same-scene-again", "language-drift"])
def test_a_model_that_can_do_no_better_does_not_stop_the_game(play_case, name):
    same = 'The wheel groans over the black water. Ilse lifts her lamp and looks at you. "Not tonight," she says.'
    turn = play_case(name, again=same)[-1]
    assert (turn["narration"], turn.get("error")) == (same, None)


@pytest.mark.parametrize("trusted", [True, False])
@pytest.mark.parametrize("check", [REFUSED, "first paragraph: story\nlast paragraph: chatbot remark"])
def test_a_model_that_misjudges_the_known_replies_costs_no_scene(play_case, script, check, trusted):
    script.knows_story = False
    scene = (
        "Ilse lifts the lamp.\n\nFlour hangs in its light like fog, and somewhere above you a hoist creaks. She looks "
        "past your shoulder at the lane, counts under her breath, and steps aside to show a ladder that leads down "
        "into the wheel pit.\n\nThe water is rising."
    )
    assert play_case("not-a-refusal", trusted=trusted, prose=scene, check=check, again=AGAIN)[0]["narration"] == scene


def test_a_wrong_answer_about_a_characters_refusal_costs_no_scene(play_case):
    scene = '"I am sorry, but I cannot help you with that," says Ilse.'
    assert play_case("not-a-refusal", prose=scene, check=REFUSED, again=AGAIN)[0]["narration"] == scene


def test_a_weak_model_that_takes_all_it_writes_for_a_refusal_does_not_stop_the_game(play_case, script):
    script.replies += [AGAIN, REFUSED] * 3
    assert play_case("not-a-refusal", trusted=False)[0]["narration"] == AGAIN
    assert not script.replies


def test_a_tag_inside_an_answer_does_not_end_it(play_case):
    [talked] = play_case("talk-tag-inside")
    assert talked["page"]["Ilse Varga"][0] == 'Ilse looks you up and down. "A pedlar, and he did not stay."'


def test_notes_after_the_tag_are_no_part_of_an_answer(play_case):
    [talked] = play_case("talk-tag-inside", prose="A pedlar. [unmoved]\n\nI kept her evasive.")
    assert talked["page"]["Ilse Varga"][0] == "A pedlar."


def test_a_refusal_to_talk_is_no_answer(play_case):
    [talked] = play_case("talk-tag-inside", prose="I would rather not play this part.", check=REFUSED)
    assert "gave no answer" in talked["error"]


@pytest.mark.parametrize("kind", ["koboldcpp"])
@pytest.mark.parametrize(
    ("name", "described"),
    [
        ("picture-german", "The mill. Das große Rad dreht sich im Mondlicht. Nebel liegt auf dem Teich."),
        ("picture-speech", "The mill. Ilse stands under the wheel."),
    ],
)
def test_a_picture_has_the_description_and_no_speech(play_case, script, kind, name, described):
    play_case(name)
    assert script.pictures[-1]["prompt"].endswith(f"light, {described}")
