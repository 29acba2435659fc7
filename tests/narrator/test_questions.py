import pytest

from bot.narrator import questions

NOTES = ["(scene 3) Edda hides the pistol in the greenhouse."]


@pytest.mark.parametrize(
    ("question", "answer", "stands"),
    [
        ("Where is the pistol?", "The pistol is currently in the greenhouse.", True),
        ("Did Edda hide the pistol?", "Yes.", True),
        ("Did Edda hide the pistol?", "No, Edda did not.", True),
        ("Where is Edda's pistol?", "Edda's pistol is in the cellar.", False),
        ("Who owns the greenhouse?", "The greenhouse is owned by old Brisket.", False),
    ],
)
def test_an_answer_stands_only_on_what_the_story_has_told(question, answer, stands):
    read = questions.read(answer, questions.request(NOTES, question, ()))
    assert read == (answer if stands else questions.NO_ANSWER)
