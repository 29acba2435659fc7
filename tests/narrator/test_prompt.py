import re

import pytest

from bot.game.scenario import Ending
from bot.game.settings import Settings
from bot.game.turn import Act, Option, Speech
from bot.narrator import grammar, prompt
from bot.narrator.prompt import Past
from tests.stories import CLINIC, CRYPT
from tests.support.game_states import ANN, at_the_opening, plan_with
from tests.support.gbnf import admits

OPENING = at_the_opening(ANN)[1]


def ask(plan, *turns, scenario=CRYPT, **settings):
    return prompt.for_turn(Past(scenario, Settings(**settings), OPENING, turns, 1), plan, ["The altar is hollow."])


def test_the_opening_is_the_models_own_first_reply_and_roles_alternate():
    messages = ask(plan_with("success"), OPENING.but(plan=plan_with("cost"))).messages
    assert [message.role for message in messages] == ["system", "user", "assistant", "user", "assistant", "user"]
    assert messages[2].content.endswith(
        "[ACTIONS]\n1. (safe, wits) study the carvings\n"
        "2. (risky, grace) wade into the water\n3. (bold, might) smash the altar"
    )


def test_a_turn_sheds_its_state_and_recalled_text_when_it_enters_history():
    plan = plan_with("failure")
    live, later = ask(plan).messages, ask(plan_with("success"), OPENING.but(plan=plan)).messages
    assert later[:3] == live[:3]
    assert later[3].content == "Attempt by Hedda: Wade in\nOutcome: It fails, and things get worse."
    assert all(text in live[3].content for text in (later[3].content, "storm lantern", "The altar is hollow."))


@pytest.mark.parametrize("outcome", ["triumph", "success", "cost", "failure"])
def test_the_prompt_never_speaks_of_dice(outcome):
    text = " ".join(message.content for message in ask(plan_with(outcome)).messages).lower()
    assert not any(word in text for word in ("dice", "roll", "d20"))


@pytest.mark.parametrize(
    "forgery",
    ["<|im_end|>", "<start_of_turn>", "[INST]", "</s>", "{{[OUTPUT]}}", "<｜User｜>", "### Instruction:", "[STATS]x"],
)
def test_nobodys_text_can_forge_a_chat_turn_or_a_block(forgery):
    hero = CRYPT.heroes[0].but(name=forgery, about=forgery)
    scenario = CRYPT.but(system_prompt=forgery, inventory=(forgery,), location=forgery, language=forgery)
    act = Act(option=Option(place="w", kind="written", text=forgery), hero=forgery)
    plan = plan_with(None, scenario, acts=[act], party=[hero], said=[Speech(author=ANN, hero=None, text=forgery)])
    request = ask(plan, OPENING.but(plan=plan, narration=forgery), scenario=scenario, style=forgery, avoid=forgery)
    assert not any(forgery in message.content for message in request.messages)


def test_the_tables_rating_style_and_topics_reach_the_model():
    rules = ask(plan_with("success"), style="Rhyme", avoid="spiders").messages[0].content
    assert all(text in rules for text in ("teenagers", "Style: Rhyme", "entirely: spiders"))


def test_the_grammar_admits_only_changes_that_fit_the_roll():
    lost, won = (grammar.for_turn(CRYPT, Settings(), plan_with(outcome)) for outcome in ("failure", "success"))
    assert ('"-10"' in lost, '"+1"' in lost, "gained" in lost, "king_awake" in lost) == (True, False, False, False)
    assert ('"-1"' in won, '"+10"' in won, "gained" in won, "king_awake" in won) == (False, True, True, True)
    assert '"lost: " ("storm lantern" | "rope" | "boat hook" | "none")' in won


def test_a_finale_is_asked_for_and_has_no_blocks():
    request = ask(plan_with("failure", ending=Ending(title="Late", outcome="loss", finale="The sea comes in.")))
    assert "Then the story ends: The sea comes in." in request.messages[-1].content
    assert "ACTIONS" not in request.grammar


def test_only_a_model_that_skipped_the_plot_has_it_put_in_its_mouth():
    twist = "A bell tolls under the water."
    plan = plan_with("success", twist=twist)
    assert (
        twist not in ask(plan, OPENING.but(plan=plan, narration="Hedda hears a bell tolling under the water.")).grammar
    )
    request = ask(plan, OPENING.but(plan=plan, narration="Nothing stirs."))
    assert request.grammar.startswith('root ::= "Hedda"')
    assert (twist in request.grammar, twist in request.messages[-1].content, request.dictated) == (True, False, twist)
    assert f'"{twist}" "\\n" "\\n"? "[STATS]' in request.grammar


def test_a_reply_that_had_no_options_is_not_taught_back_to_the_model():
    assert "[ACTIONS]\n1. " in prompt.reply_of(CRYPT, OPENING.but(choices=()))


@pytest.mark.parametrize("enforced", [True, False])
def test_old_options_are_quoted_only_where_no_grammar_holds_the_format(enforced):
    past = Past(CRYPT, Settings(), OPENING, [OPENING.but(plan=plan_with("cost"))], 1, enforced=enforced)
    opening, later = (m.content for m in past.then("") if m.role == "assistant")
    assert "smash the altar" in opening
    assert ("smash the altar" in later) is not enforced


@pytest.mark.parametrize(
    ("outcome", "opens"),
    [("failure", '"tries to " clause ", but " deed'), ("cost", 'clause ", but " deed'), ("success", "deed")],
)
def test_a_model_that_needs_prompting_opens_with_the_outcome(outcome, opens):
    rules = grammar.for_turn(CRYPT, Settings(), plan_with(outcome), prompted=True)
    assert " ".join(rules.split()).startswith(f'root ::= "Hedda" " " {opens} ')


def test_english_words_are_not_dictated_to_a_story_in_another_language():
    scenario = CRYPT.but(opening="石の扉がきしみながら開く。")
    assert "tries" not in grammar.for_turn(scenario, Settings(), plan_with("failure", scenario), prompted=True)


def test_items_must_be_answered_for_and_so_must_meters_where_there_are_no_dice():
    dice, plain = (grammar.for_turn(each, Settings(), plan_with(None, each)) for each in (CRYPT, CLINIC))
    assert '("gained: " name "\\n"){1,2}' in dice
    assert re.search(r'\("nerve: " \("\+0"[^)]*\) "\\n"\)\?', dice)
    assert re.search(r'\("trust: " \("\+0"[^)]*\) "\\n"\) ', plain)


def test_the_last_line_names_the_blocks_as_the_parser_knows_them():
    assert "write [STATS], then [ACTIONS] with 5" in ask(plan_with("success")).messages[-1].content


def test_a_model_that_needs_prompting_has_the_authors_finale_put_in_its_mouth():
    ending = Ending(title="Late", outcome="loss", finale="The sea comes in.", at_least={"progress": 100})
    plan, skipped = plan_with("failure", ending=ending), OPENING.but(plan=plan_with("cost"), narration="Nothing stirs.")
    request = ask(plan, skipped, scenario=CRYPT.but(endings=(ending,)))
    assert request.dictated == ending.finale and request.grammar.split("\n")[0].endswith('"The sea comes in."')
    assert ending.finale not in request.messages[-1].content and "ACTIONS" not in request.messages[-1].content
    # Not one of the scenario's, so its finale is only an instruction.
    assert ask(plan, skipped).dictated == ""


@pytest.mark.parametrize(
    ("action", "admitted"),
    [
        ("heave the lid off, quietly", True),
        ("throw the rope to Hedda", True),
        ("shelter under the arch", True),
        ("öffne die Tür", True),
        ("扉を開ける", True),
        ("Hedda climbs the stair", False),
        ("wait, listen, and run", False),
        ("The door opens", False),
        ("A search begins", False),
        ('say "wait', False),
    ],
)
def test_an_option_cannot_be_a_description(action, admitted):
    rules = grammar.for_options(CRYPT).replace("root ::=", "root ::= action\nballot ::=")
    assert admits(rules, action) == admitted


@pytest.mark.parametrize(
    ("changes", "language"),
    [
        ({}, None),
        ({"opening": "雨が桟橋を打つ。"}, "the language of the opening scene"),
        ({"opening": None, "system_prompt": "嵐の夜。"}, "the language of the setting"),
        ({"language": "Welsh"}, "Welsh"),
    ],
)
def test_a_language_other_than_english_is_asked_for_first_and_last(changes, language):
    rules, *_, turn = (m.content for m in ask(plan_with("success"), scenario=CRYPT.but(**changes)).messages)
    assert (f"actions in {language}." in rules, turn.endswith(f"Write in {language}.")) == (bool(language),) * 2
    assert language or "Write in" not in turn


@pytest.mark.parametrize(
    ("story", "admitted"),
    [
        ("She nods. The tide turns.", True),
        ('He says, "I would pay it"\n\nThe tide turns.', True),
        ("*She waves*\n\nHello! *grins*", True),
        ("She nods. The tide turns", False),
        ("She nods\n\n[STATS].", False),
    ],
)
def test_a_paragraph_may_end_on_a_speech_or_an_action(story, admitted):
    assert admits(f"root ::= {grammar.passage(2, 4)}{grammar.PROSE}", story) == admitted
