import pytest

from bot.game.settings import Settings
from bot.narrator import chapters, grammar, questions
from bot.narrator.prompt import Past
from tests.narrator.test_chapters import turns
from tests.stories import CRYPT
from tests.support.game_states import ANN, at_the_opening, plan_with
from tests.support.gbnf import admits


@pytest.mark.parametrize(
    "rules",
    [
        'root ::= "a',
        'root ::= ("a"',
        'root ::= "a")',
        "root ::= missing",
        'other ::= "a"',
        r'root ::= "\q"',
        r"root ::= [a\-z]",
        'root ::= "a"\n  | "b"',
        'root ::= a_b\na_b ::= "a"',
        'root ::= "a"{1,5000}',
        'root ::= "a\0"',
        'root ::= more\nmore ::= more "a" | "a"',
    ],
)
def test_a_malformed_grammar_is_an_error(rules):
    with pytest.raises(ValueError):
        admits(rules, "a")


def test_only_a_whole_reply_is_admitted_however_it_must_be_split():
    rules = 'root ::= word "s" "é"?\nword ::= [a-z]+'
    assert [admits(rules, text) for text in ("cats", "catsé", "cat", "cats!", "")] == [True, True, False, False, False]


@pytest.mark.parametrize("text", ['a "b" \\ c', "line\nbreak\ttab", "リンゴ 🐉", "# ::= [a-z]*"])
def test_a_literal_admits_itself_alone(text):
    rules = f"root ::= {grammar.literal(text)}"
    assert admits(rules, text) and not admits(rules, text[:-1])


def test_a_turn_needs_its_blocks():
    story = "She nods. The tide turns. A gull cries."
    actions = "\n".join(f"{number}. ({risk}, wits) wait" for number, risk in enumerate(grammar.RISKS, 1))
    rules = grammar.for_turn(CRYPT, Settings(), plan_with("failure"))
    assert admits(rules, f"{story}\n[STATS]\nlost: none\n[ACTIONS]\n{actions}") and not admits(rules, story)


def test_a_summary_and_an_answer_fit_their_grammars():
    past = Past(CRYPT, Settings(), at_the_opening(ANN)[1], (), 1)
    rules = chapters.request(past, turns("It rains."), None).grammar
    assert admits(rules, "[CHAPTER]\n- One.\n- Two.\n- Three.\n[PEOPLE]\n[THREADS]")
    assert not admits(rules, "[CHAPTER]\n- One.\n[PEOPLE]\n[THREADS]")
    assert admits(questions.request([], "Who?", []).grammar, questions.NO_ANSWER)
