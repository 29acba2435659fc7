"""Each of these would take minutes if its cost grew with the square of the text."""

import pytest

from bot.narrator import recall
from bot.narrator.replies import prose
from tests.library.capped import linux_only, run_capped


@linux_only
@pytest.mark.parametrize(
    "call",
    [
        "prose.finished('A' + '*' * 300_000 + 'b.')",
        "prose.finished('A' + '\\n' * 300_000 + 'b.')",
        "recall.shortened('Go. ' * 200_000, 600)",
    ],
)
def test_a_long_run_is_read_in_one_pass(call):
    code = f"from bot.narrator import recall\nfrom bot.narrator.replies import prose\nprint({call})"
    assert run_capped(code, seconds=5).rstrip().endswith(".")


def test_closing_decoration_and_a_closing_question_are_dropped():
    assert prose.finished("It *falls*\n\n---\n**") == "It *falls*"
    assert prose.finished("It falls. **What do you do?**\n") == "It falls."


@pytest.mark.parametrize(
    ("most", "kept"), [(14, "A. B. C. D. E."), (13, "A. B. D. E."), (8, "A. B. E."), (7, "A. E."), (4, "A."), (1, "A")]
)
def test_sentences_go_from_the_middle(most, kept):
    assert recall.shortened("A. B. C. D. E.", most) == kept
