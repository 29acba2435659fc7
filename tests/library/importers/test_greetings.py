"""What players see of a card's greeting, and the choices and goal that follow from it."""

import pytest

from bot.game.errors import Refused
from bot.library.importers import import_file
from tests.library.capped import linux_only, run_capped
from tests.library.files import card, encode


def greeted(greeting, **changes):
    return import_file(encode(card(first_mes=greeting, **changes)), "card.json").scenario


@pytest.mark.parametrize(
    ("greeting", "opening"),
    [
        ("At {{time}} on {{weekday}} you have {{roll:3d6+1}} eels.", "At 18:00 on Friday you have 11 eels."),
        ("{{setvar::sky::grey}}It is {{getvar::sky}}, and {{poss}} hat is wet.", "It is grey, and their hat is wet."),
        ("{{#if {{getvar::paid}}}}Board.{{else}}Pay.{{/if}}", "Pay."),
        ("{{setvar::n::3}}{{#if {{? {{getvar::n}}>2}}}}A{{#if 0}}B{{else}}C{{/if}}{{else}}D{{/if}}", "AC"),
        ("{{if .met}}{{setvar::n::1}}{{if 1}}A{{else}}B{{/if}}{{/if}}You owe {{getvar::n}} coins.", "You owe … coins."),
        ("{{// a note}}She waits.{{unheard_of}}", "She waits."),
        ("A {{ stray brace.", "A {{ stray brace."),
        ("<style>p{color:red}</style><script>go()</script><div class='a'><p>Rain.</p></div><Panel/>", "Rain."),
        ("<table><tr><th>Oars</th><td>2</td></tr><tr><td>Eels</td><td>9</td></tr></table>", "Oars · 2\nEels · 9"),
        ("<details open><summary>Pack</summary><ul><li>Rope<li>Tar</ul></details>", "Pack\n- Rope\n- Tar"),
        ("<scene>Rain.</scene> <Fear not,> it thinks. 1 < 2", "Rain. <Fear not,> it thinks. 1 < 2"),
    ],
)
def test_a_greeting_reads_as_plain_whole_sentences(greeting, opening):
    assert greeted(greeting).opening == opening


@pytest.mark.parametrize(
    "hiding",
    [
        "<!-- {} -->",
        '<div style="display: none"><div></div>{}</div>',
        "<span hidden>{}</span>",
        "<think>{}</think>",
        "[](#'{}')",
        "[//]: # ({})",
    ],
)
def test_what_a_greeting_hides_is_for_the_narrator_alone(hiding):
    scenario = greeted(hiding.format("{{char}} sank the barge.") + "\nShe nods.", creator_notes="<!-- Thanks -->Wet.")
    assert (scenario.opening, scenario.description) == ("She nods.", "Wet.")
    assert scenario.system_prompt.endswith("Only you know: Odile sank the barge.")


def test_a_prompt_keeps_its_comments_and_its_own_tags():
    scenario = greeted("Hm.", description="<!-- She lies. --> <style>Terse.</style><style>a{top:0}</style>")
    assert "About Odile: She lies. <style>Terse.</style>\n" in scenario.system_prompt


@pytest.mark.parametrize(
    "greeting",
    [
        "Which way?\n1. Row\n2. Swim",
        "**Your options:**\n\n- **Row**\n- Swim\n- Something else",
        "The river is wide.\nA) Row\nB) Swim\nWhat will it be?",
        "Choose one.<ol><li>Row</li><li>Swim</li></ol>",
    ],
)
def test_listed_options_are_the_choices(greeting):
    assert [choice.text for choice in greeted(greeting).choices] == ["Row", "Swim"]


@pytest.mark.parametrize(
    "greeting",
    ["Pack:\n1. Rope\n2. Tar\nWhat now?", "Who are you?\n1. Name:\n2. Trade:", "Rain.\n- Rope\n- Tar", "Hm."],
)
def test_other_lists_and_the_cards_name_are_not_choices(greeting):
    assert greeted(greeting).choices == ()


@pytest.mark.parametrize(
    ("greeting", "description", "goal"),
    [
        ("Hm.", "The objective is to raise the barge. It is deep.", "Raise the barge"),
        ("Hm.", "{{user}}'s mission is to raise the barge", "Raise the barge"),
        ("Rain.\n**Quest:** Raise the barge", "", "Raise the barge"),
        ("Llueve sobre el río. Tu misión es sacar la barca del agua.", "", "Sacar la barca del agua"),
        ("Hm.", "Her goal is to sink the barge. Your goal is to sound gruff.", None),
        ("Hm.", "The goal is to write an immersive story.", None),
        ("<!-- The goal is to unmask her. -->Hm.", "", None),
    ],
)
def test_an_aim_stated_outright_is_a_goal_that_can_be_won(greeting, description, goal):
    scenario = greeted(greeting, description=description)
    assert [each.text for scene in scenario.scenes for each in scene.goals] == [goal] * bool(goal)
    assert scenario.length == ("short" if goal else "medium")


def test_nothing_english_is_added_in_another_language():
    french = greeted("« Deux pièces », dit Odile, et elle tend la main vers {{user}}.")
    assert (french.language, french.opening[-9:]) == ("French", "Voyageur.")
    finnish = greeted("Lautturi katsoo sinua pitkään ja ojentaa sitten kätensä sanomatta mitään.")
    assert (finnish.language, finnish.choices) == ("Finnish", ())
    book = {"entries": [{"key": ["渡し船"], "content": "渡し船の底には穴があいている。"}]}
    japanese = import_file(encode(book), "book.json").scenario
    assert japanese.language == "Japanese"
    assert not any(letter.isascii() for letter in japanese.opening)


def test_a_variable_that_keeps_doubling_is_refused():
    with pytest.raises(Refused, match="characters"):
        greeted("{{setvar::a::xx}}" + "{{setvar::a::{{getvar::a}}{{getvar::a}}}}" * 60)


@linux_only
def test_unclosed_markup_takes_linear_time():
    code = """
from bot.library.importers.builder import ScenarioBuilder
for scrap in ("<!--", "<a b ", "<a b=", "{{", "{{#if 1}}", "${", "![", "[](", " ", "<p> ", "<style>", "{{x}}", "<a"):
    ScenarioBuilder("file").prose("<p>" + scrap * 50_000, "greeting", shown=True)
print("done")
"""
    assert run_capped(code, seconds=10) == "done\n"
