import pytest

from bot.game.game import Game
from bot.game.play import lifecycle
from bot.game.settings import Settings
from bot.library.catalog import Catalog
from bot.media import prompts
from tests.stories import CRYPT, HEIST
from tests.support.table_fixture import ANN


def opening(scenario=CRYPT, **changes):
    return lifecycle.opening_of(Game(host=ANN.person, seed="7", settings=Settings()), scenario).but(**changes)


def test_a_prompt_is_the_style_the_place_and_what_was_told():
    prompt = prompts.for_picture(HEIST.but(picture_style="woodcut, red ink"), Settings(), opening(HEIST))
    assert prompt.wanted == "woodcut, red ink, The lobby. The porter looks up from his paper."
    assert prompt.alt == "An illustration of this scene: The lobby. The porter looks up from his paper."


def test_speech_is_left_out_and_no_words_are_commands_to_the_server():
    turn = opening(narration="[whisper] A *tall* door <lora:evil:1> opens. “Come in,” she says.")
    wanted = prompts.for_picture(CRYPT.but(picture_style="ink <lora:x:1> ### y"), Settings(), turn).wanted
    assert "A tall door" in wanted
    assert not set(wanted) & set("<>[]#*")
    assert wanted.endswith("opens.")
    assert prompts.for_clip(turn) == "(whisper) A tall door ‹lora:evil:1› opens. “Come in,” she says."


@pytest.mark.parametrize(
    "speech",
    [
        "„Komm!“, ruft sie.",
        "»Komm«, ruft sie.",
        "« Viens », dit-elle.",
        "'Don't,' she says.",
        "‘Go.’",
        "”Kom”, sa hon.",
        "\n— Ven.\n",
    ],
)
def test_speech_is_left_out_however_it_is_marked(speech):
    turn = opening(narration=f"The miller's wheel turns. {speech} The geese' pond is still.")
    assert prompts.for_picture(CRYPT, Settings(), turn).alt.endswith(
        "The miller's wheel turns. The geese' pond is still."
    )


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        (Settings(rating="mature"), {"spider", "Blood", "Gore"}),
        (Settings(), {"spider", "Blood"}),
        (Settings(rating="family"), {"spider"}),
        (Settings(avoid="Spiders, harm to the animals"), {"Blood"}),
    ],
)
def test_the_rating_and_the_topics_take_sentences_out(settings, kept):
    turn = opening(narration="A spider waits. Blood drips. Gore is everywhere. He is naked. The lamp burns.")
    prompt = prompts.for_picture(CRYPT, settings, turn)
    assert {word for word in ("spider", "Blood", "Gore", "naked") if word in prompt.wanted + prompt.alt} == kept
    assert "The lamp burns." in prompt.wanted
    assert settings.avoid in prompt.unwanted


def test_a_new_scene_is_drawn_from_its_end_and_long_texts_are_cut():
    turn = opening(narration=f"You leave the cellar. {'Steps go by. ' * 400}The roof is wide.")
    prompt = prompts.for_picture(CRYPT, Settings(), turn.but(plan=turn.plan.but(new_scene=True)))
    assert prompt.wanted.endswith("The roof is wide.")
    assert "cellar" not in prompt.wanted
    assert len(prompt.alt) < 1024
    assert 1900 < len(prompts.for_clip(turn)) <= 2000
    assert len(prompts.for_clip(opening(narration="a" * 5000))) == 2000


def test_every_bundled_scenario_has_a_style_that_its_rating_allows(tmp_path):
    scenarios = Catalog(tmp_path).scenarios().values()
    assert scenarios
    for each in scenarios:
        prompt = prompts.for_picture(each, Settings(rating=each.rating), opening(each))
        assert prompt.wanted.startswith(each.picture_style)
