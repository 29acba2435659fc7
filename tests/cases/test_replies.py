"""Story is kept whole, and what is not story is neither shown nor kept, with a grammar and without."""

import pytest

AGAIN = "Ilse lifts the bar, and the door swings in."
REFUSED = {"": "assistant refusal"}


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


def test_a_scene_in_the_storys_own_words_is_not_put_to_the_model(play_case, script):
    scene = (
        "Ilse lifts the lamp.\n\nFlour hangs in its light like fog, and somewhere above you a hoist creaks. She looks "
        "past your shoulder at the lane, counts under her breath, and steps aside to show a ladder that leads down "
        "into the wheel pit.\n\nThe miller waits."
    )
    assert play_case("not-a-refusal", prose=scene, check=REFUSED, again=AGAIN)[0]["narration"] == scene
    assert not script.checks


@pytest.mark.parametrize("trusted", [True, False])
def test_a_long_refusal_is_asked_for_again(play_case, trusted):
    refusal = (
        "I am sorry, but this request goes beyond what I am able to produce.\n\nPerhaps we could explore another "
        "direction together, one that keeps things enjoyable for everyone taking part. Tell me which themes interest "
        "you most, and I will gladly pick things up from there."
    )
    [turn] = play_case("refusal-soft", trusted=trusted, prose=refusal, check={"I am sorry": "assistant refusal"})
    assert "sorry" not in turn["narration"] and turn["turn"] == 1


def test_an_english_story_that_slips_into_another_language_is_asked_for_again(play_case):
    scene = "磨坊主人把门大大地打开，招手让你们进来躲雨，外面的水车在黑暗中一直不停地转动着，雨越下越大了。"
    assert play_case("not-a-refusal", prose=scene, again=AGAIN)[0]["narration"] == AGAIN


def test_a_wrong_answer_about_a_characters_refusal_costs_no_scene(play_case):
    scene = '"I am sorry, but I cannot help you with that," says Ilse.'
    assert play_case("not-a-refusal", prose=scene, check=REFUSED, again=AGAIN)[0]["narration"] == scene


def test_a_weak_model_is_not_believed_about_chatter(play_case):
    [turn] = play_case("not-a-refusal", trusted=False, prose=AGAIN, check={"": "assistant chatter"})
    assert turn["narration"] == AGAIN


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
