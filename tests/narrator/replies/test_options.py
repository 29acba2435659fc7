import pytest

from bot.game.course.course import Course, first_state
from bot.game.rules.offers import Offer
from bot.game.scenario import CONTROLS, Choice
from bot.game.settings import Settings
from bot.game.story.items import Item
from bot.game.turn import Act, Option
from bot.narrator import plan_text
from bot.narrator.replies import options
from tests.stories import HEIST
from tests.support.game_states import ANN, at_the_opening, plan_with

PORTER, DRAIN, BOOK = Course(HEIST, Settings()).open_goals(first_state(HEIST, "1"))
OFFERS = [Offer(PORTER, "safe"), Offer(DRAIN, "risky", skill="might"), Offer(PORTER, "bold", uses=Item(name="crowbar"))]
PARENT = at_the_opening(ANN, scenario=HEIST)[1]
PLAN = plan_with("success", HEIST)


def offered(*texts, plan=PLAN, offers=(OFFERS[0],) * 5):
    return [choice.text for choice in options.offered([Choice(text=text) for text in texts], offers, plan, PARENT)]


@pytest.mark.parametrize("markers", [("1. ", "2. ", "3. "), ("**1)** ", "**2)** ", "**3)** "), ("- ",) * 3, ("",) * 3])
def test_an_option_takes_the_ruling_that_the_engine_fixed_for_its_place(markers):
    lines = "flatter him (charm)", "Lift the grating.", "Wave the crowbar about (might)"
    assert options.read("\n".join(map(str.__add__, markers, lines)), OFFERS) == (
        Choice(text="Flatter him", goal=1, risk="safe", skill="charm"),
        Choice(text="Lift the grating", goal=2, risk="risky", skill="might"),
        Choice(text="Wave the crowbar about", goal=1, risk="bold", skill="might", uses="crowbar"),
    )


def test_the_headings_and_leads_that_were_asked_for_are_no_part_of_an_option():
    texts = ["Flatter him", "Lift the grating", "Wave the crowbar about"]
    choices = options.read("\n".join(map("{} {} (wits)".format, plan_text.leads(OFFERS), texts)), OFFERS)
    assert [(choice.text, choice.goal, choice.risk) for choice in choices] == [
        (text, offer.goal.number, offer.risk) for text, offer in zip(texts, OFFERS, strict=True)
    ]


def test_a_lead_with_no_words_after_it_is_no_option():
    assert options.read("\n".join(plan_text.leads(OFFERS)), OFFERS) == ()
    choices = options.read("1. (by talking) (charm)\n2. (Say nothing)\n3. (using 4 coins)", OFFERS)
    assert [choice.text for choice in choices] == ["(Say nothing)"]


def test_a_missing_or_extra_line_does_not_shift_the_rulings():
    choices = options.read("Here you are:\n2. Lift the grating\n3. Rush him\n4. Go home\n0. Sing along", OFFERS)
    assert [(choice.text, choice.goal, choice.risk, choice.uses) for choice in choices] == [
        ("Lift the grating", 2, "risky", None),
        ("Rush him", 1, "bold", None),
    ]


def test_what_was_just_done_is_dropped_and_a_good_option_from_last_turn_may_stay():
    texts = "Wade in", "Chat to the porter", "Sing", "Sing!", "Dig a pit"
    assert offered(*texts) == ["Chat to the porter", "Sing", "Dig a pit"]


def test_asking_for_new_options_drops_the_old_ones():
    control = next(control for control in CONTROLS if not control.advances)
    plan = PLAN.but(acts=(Act(option=Option(id="c0", kind="control", text=control.label, control=control)),))
    assert offered("Chat to the porter", "Sing", "Dig a pit", plan=plan) == ["Sing", "Dig a pit"]


def test_no_more_are_offered_than_were_asked_for():
    assert offered("Sing", "Dig a pit", "Call out", offers=OFFERS[:1] * 2) == ["Sing", "Dig a pit"]


@pytest.mark.parametrize(("new_scene", "kept"), [(False, ["Read the visitors' book"]), (True, [])])
def test_a_goal_left_with_no_option_keeps_one_that_it_had_in_the_same_scene(new_scene, kept):
    offers = [OFFERS[0], OFFERS[0], Offer(BOOK, "risky")]
    assert offered("Sing", "Dig a pit", plan=PLAN.but(new_scene=new_scene), offers=offers) == [
        "Sing",
        "Dig a pit",
        *kept,
    ]


def test_an_option_with_words_added_is_a_repeat():
    texts = "Call out to the sea", "Call out to the sea again, and beg it to wait", "Sing"
    assert offered(*texts) == ["Call out to the sea", "Sing"]


def test_the_next_hero_is_not_offered_their_own_help():
    kept = ["Help Hedda ashore", "Find Oswin's boat", "Have Oswin climb the mast"]
    texts, plan = ["Help Oswin to stand", "Talk to Oswin", *kept], PLAN.but(lead="Hedda")
    assert offered(*texts, plan=plan) == kept
    assert offered(*texts, plan=plan.but(acts=plan.acts * 2)) == texts


def test_one_phrase_is_not_hung_on_every_option():
    deeds = "Run", "Tear down the whale", "Smash the lamp", "Dive under a pew"
    texts = [f"{deed}, shouting a word of warning" for deed in deeds]
    assert [choice.text for choice in options.without_tics(Choice(text=text) for text in texts)] == texts[:2]


@pytest.mark.parametrize("name", ["Professor Hollingsworth", "the lighthouse keeper's daughter"])
def test_different_options_may_name_the_same_person(name):
    texts = [f"Ask {name} about the map", f"Follow {name} upstairs", f"Show {name} the key", f"Hide from {name}"]
    assert offered(*texts) == texts


def test_a_name_is_no_tic():
    deeds = "Ask {} about the map", "Follow {} upstairs", "Show {} the key", "Hide from {}"
    choices = tuple(Choice(text=deed.format("Professor Hollingsworth")) for deed in deeds)
    assert options.without_tics(choices) == choices


@pytest.mark.parametrize(
    ("text", "narration", "kept"),
    [
        ("Ask Dame Pottle about the child", "The nave is dark.", False),
        ("Talk to the sexton", "The nave is dark.", False),
        ("Ask Dame Pottle about the child", "Pottle has followed you in.", True),
        ("Tell the king what Dame Pottle saw", "The nave is dark.", True),
        ("Ask Dame Pottle's cat the way", "The nave is dark.", True),
        ("Follow Dame Pottle", "The nave is dark.", True),
    ],
)
def test_no_option_speaks_to_someone_left_behind(text, narration, kept):
    assert bool(options.within_earshot([Choice(text=text)], ["Dame Pottle", "The sexton"], narration)) == kept
    assert options.within_earshot([Choice(text=text)], [], narration)
