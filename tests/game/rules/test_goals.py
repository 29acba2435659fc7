"""What players try decides the story."""

import pytest

from bot.game.course.course import Course
from bot.game.errors import Refused
from bot.game.game import Actor
from bot.game.play import voting
from bot.game.plot import Scene
from bot.game.rules import claims, endings, offers, rulings
from bot.game.settings import Settings
from bot.game.story.effects import Arrive, Condition, Harm, MeterChange, Step, Tell, Time
from bot.game.story.item_effects import Gain, Give, Lose
from bot.game.turn import Ruling
from bot.narrator import rulings as asking
from bot.narrator.past import Past
from bot.view import goals as goal_views
from bot.view import journal
from tests.stories import CLINIC, HEIST
from tests.support.game_states import ANN, BOB, CY, HOST, at_the_opening, labelled, written

GALLERY, OFFICE = {"scene": 2}, {"scene": 3}
MOVE_ON = 3


def opening(*players, scenario=HEIST, **how):
    return at_the_opening(*players or [ANN], scenario=scenario, **how)


def acting(text, *, players=(ANN,), state=None, seed="1", scenario=HEIST, **ruling):
    game, head = opening(*players, scenario=scenario, state=state, seed=seed)
    game = written(game, head, ANN, text, scenario, **ruling)
    return voting.plan_for(game, scenario, head, game.ballot.option("w1"))


def with_outcome(outcome, text, **how):
    plans = (acting(text, seed=str(seed), **how) for seed in range(200))
    return [plan for plan in plans if plan.outcomes == {outcome}]


def test_a_nap_takes_no_roll_earns_nothing_and_costs_a_turn():
    plan = acting("I take a nap")
    assert (plan.outcomes, plan.state.steps, plan.state.progress, plan.new_scene) == (set(), {}, 0, False)
    assert plan.state.clock > 0


def test_the_authors_answer_is_sure_spends_its_item_and_closes_the_scene():
    plan = acting("Offer him my supper", goal=1, risk="bold", uses="meat pie")
    assert (plan.outcomes, plan.achieved, plan.state.location) == (set(), ("Get past the porter",), "The gallery")
    assert labelled(plan.state.inventory) == ("four coins", "crowbar", "brass key")


def test_a_fork_leads_where_the_party_went():
    assert acting("I swim up it", goal=2, risk="bold").state.location == "The cellar"
    assert acting("I swim up it", goal=1, risk="sure").state.location == "The lobby"


@pytest.mark.parametrize("text", ["I swim", "Swimming in", "She swims"])
def test_a_short_key_is_a_whole_word(text):
    assert acting(text, goal=2).new_scene
    assert not acting("Steal his swimsuit", goal=2).new_scene


def test_a_side_goal_gives_the_clue_of_this_games_culprit_and_leaves_the_scene_open():
    plans = [acting("Read it", goal=3, seed=str(seed)) for seed in range(20)]
    assert {(plan.state.flags, plan.state.clues) for plan in plans} == {
        (("curator_did_it", "book_read"), ("The curator never signed out.",)),
        (("porter_did_it", "book_read"), ("A page is torn out.",)),
    }
    course = Course(HEIST, Settings(length="short"))
    assert [goal.number for goal in course.open_goals(plans[0].state)] == [1, 2]


def test_a_ruling_cannot_reach_a_closed_goal_a_missing_item_or_more_than_one_obstacle():
    assert acting("Win", goal=9).state.steps == {}
    assert acting("Read it", goal=3, state={"goals_done": (3,)}).state.clues == ()
    assert acting("Shoot him", goal=1, uses="pistol", spends=True).acts[0].option.ruling == Ruling(goal=1)
    assert {plan.state.steps[1] for plan in with_outcome("triumph", "Win", goal=1, risk="bold")} == {1}


def test_the_right_item_a_skill_and_a_sound_idea_improve_the_odds_and_repeating_oneself_does_not():
    def odds(state=None, **ruling):
        game, head = opening(state=state)
        option = written(game, head, ANN, "Lever it", HEIST, goal=1, **ruling).ballot.option("w1")
        return rulings.odds(Course(HEIST, game.settings), option, game.party[0], head.state)

    assert (odds(risk="risky"), odds(risk="risky", uses="crowbar"), odds(risk="risky", skill="might")) == (60, 75, 75)
    assert (odds(risk="safe"), odds(risk="sure")) == (85, None)
    assert odds(risk="risky", repeat=True) == 40


def test_an_impossible_action_loses_its_votes_until_the_host_overrules():
    game, head = opening(ANN, BOB)
    game = written(game, head, BOB, "Eat the moon", HEIST, risk="impossible", objection="unreal", goal=1)
    assert (game.ballot.votes, game.ballot.deadline, game.ballot.option("w2").ruling.goal) == ({}, None, None)
    with pytest.raises(Refused, match="impossible"):
        voting.vote(game, ANN, "w2", 0)
    with pytest.raises(Refused, match="Only the host"):
        voting.overrule(game, HEIST, head, Actor(BOB), "w2", Ruling(goal=1, risk="bold"))
    game = voting.overrule(game, HEIST, head, HOST, "w2", Ruling(goal=1, risk="bold"))
    assert voting.vote(game, BOB, "w2", 0).ballot.option("w2").ruling == Ruling(goal=1, risk="bold", overruled_by=ANN)


def test_a_vote_waits_for_its_rulings_and_cannot_be_held_open_by_rewriting():
    game, head = opening()
    game = voting.write_in(game, ANN, "Sing", 0)
    assert not voting.is_due(game, 1e6)
    with pytest.raises(Refused, match="Time is up"):
        voting.write_in(game, ANN, "Dance", 1e6)
    assert voting.is_due(voting.rule_on(game, HEIST, head, game.ballot.option("w1"), Ruling()), 0)


def test_a_ruling_on_words_that_have_been_rewritten_is_dropped():
    game, head = opening(ANN, BOB)
    old = voting.write_in(game, ANN, "Sing", 0).ballot.option("w1")
    game = voting.write_in(game, ANN, "Dance", 0)
    assert voting.rule_on(game, HEIST, head, old, Ruling(goal=1)) == game


WEIR = HEIST.but(
    scenes=(
        Scene(
            truth=[{"text": "The gap is on the left.", "when": {"curator_did_it": True}}],
            goals=[
                {
                    "text": "Cross the weir",
                    "ways": [
                        {"text": "Steer left", "keys": ["left"], "when": {"curator_did_it": True}},
                        {"text": "Steer right", "keys": ["right"], "when": {"porter_did_it": True}},
                    ],
                }
            ],
        ),
        *HEIST.scenes[1:],
    )
)


def test_a_ruling_is_the_same_whichever_secret_was_drawn_and_the_right_answer_still_works():
    seen, crossed = [], []
    for secret in WEIR.secrets:
        game, head = opening(scenario=WEIR, state={"flags": (secret,)})
        game = written(game, head, ANN, "Steer left", WEIR, goal=1, risk="bold")
        asked = asking.request(Past(WEIR, game.settings, head, (), 1), asking.Case("Steer", None, (), head.state))
        seen.append((game.ballot.options, asked, journal.hint(WEIR, game, head, ANN.id)))
        crossed.append(voting.close(game, WEIR, head).telling.plan.acts[0].option.ruling.way)
    assert seen[0] == seen[1]
    assert crossed == [0, None]


@pytest.mark.parametrize("seed", range(10))
def test_when_everyone_acts_a_success_earns_what_its_option_said(seed):
    game, head = opening(ANN, BOB, CY, seed=str(seed), mode="everyone")
    for person, goal, risk in (ANN, 1, "sure"), (BOB, 2, "bold"), (CY, 2, "bold"):
        game = written(game, head, person, f"Idea of {person.name}", HEIST, goal=goal, risk=risk)
    course = Course(HEIST, game.settings)
    said = [goal_views.ruling(course, game, head.state, option).caption for option in game.ballot.options[-3:]]
    assert "Get past the porter" in said[0] and "saves time" in said[1]
    plan = voting.close(game, HEIST, head).telling.plan
    earned = {effect.goal for effect in plan.all_effects if isinstance(effect, Step)}
    assert earned == {act.option.ruling.goal for act in plan.acts if act.worked}


def test_a_failure_costs_what_fits():
    def costs(**ruling):
        return {type(e) for plan in with_outcome("failure", "Try", goal=1, **ruling) for e in plan.acts[0].effects}

    assert costs(risk="bold", skill="charm") == {Condition, MeterChange, Time}
    assert costs(risk="bold", skill="wits") == {Condition, Time}
    assert costs(risk="bold", skill="might", uses="crowbar") == {Harm, Lose}


def test_a_foe_takes_several_blows_and_strikes_back_before_its_fight_begins():
    blows = with_outcome("triumph", "Hit it", goal=1, risk="bold", state=GALLERY)
    assert blows and not any(plan.new_scene for plan in blows)
    [miss, *_] = with_outcome("failure", "Soothe it", goal=1, risk="safe", skill="charm", state=GALLERY)
    assert miss.acts[0].effects == (Tell(tell="The dog bites."), Harm(harm=8, hero="Hedda"))


def test_an_accusation_is_put_in_the_authors_words_and_can_be_wrong():
    outcomes = set()
    for seed in range(10):
        game, head = opening(state=OFFICE, seed=str(seed))
        course = Course(HEIST, game.settings)
        assert offers.wanted(course, head.state, game.party) == []
        game = game.but(ballot=voting.open_ballot(game, HEIST, head.but(number=9, choices=()), 0))
        assert {option.text for option in game.ballot.options} == {"Name the curator", "Name the porter"}
        ending = voting.plan_for(game, HEIST, head, game.ballot.option("a1-0")).ending
        outcomes.add((head.state.flags, ending.outcome, endings.others(HEIST, ending)))
    assert outcomes == {(("curator_did_it",), "win", 1), (("porter_did_it",), "loss", 1)}


def test_items_are_handed_over_eaten_and_counted_without_moving_the_story():
    gift = acting("I hand Oswin the crowbar", players=(ANN, BOB), uses="crowbar", spends=True, to="Oswin")
    assert (gift.acts[0].effects, labelled(gift.state.belongings)) == (
        (Give(give="crowbar", to="Oswin", taken=1),),
        {"Oswin": ("crowbar",)},
    )
    assert gift.state.progress == 0
    assert labelled(acting("I eat the pie", uses="meat pie", spends=True).state.inventory) == ("four coins", "crowbar")
    assert labelled(acting("Tip him a coin", uses="four coins", spends=True).state.inventory[1]) == "three coins"
    assert (
        labelled(acting("Tip him 3 coins", uses="four coins", amount=3, spends=True).state.inventory[1]) == "one coin"
    )


def test_only_the_engine_moves_what_the_plot_rests_on():
    holding = {"inventory": ("brass key",)}
    plan = acting("I swallow the key", uses="brass key", spends=True, state=holding)
    assert claims.settle(HEIST, plan, [Lose(lose="brass key"), Arrive(move="Home")]) == ((), plan.state)
    assert labelled(plan.state.inventory) == ("brass key",)
    assert claims.settle(HEIST, acting("Look"), [Gain(gain="brass key")])[0] == ()


def test_saying_what_the_engine_has_just_done_does_not_do_it_twice():
    plan = acting("Tip him a coin", uses="four coins", spends=True)
    assert labelled(claims.settle(HEIST, plan, [Lose(lose="1 coin")])[1].inventory[1]) == "three coins"


def test_giving_up_moves_on_without_the_reward_and_costs_more_time_than_trying():
    game, head = opening()
    plan = voting.close(voting.direct(game, HEIST, head, ANN, MOVE_ON, 0), HEIST, head).telling.plan
    assert (plan.state.location, plan.achieved, plan.state.inventory) == ("The gallery", (), HEIST.inventory)
    assert plan.state.clock > plan.state.progress > 0
    for state in (GALLERY, OFFICE):
        with pytest.raises(Refused, match="no way on"):
            voting.direct(*opening(state=state)[:1], HEIST, opening(state=state)[1], ANN, MOVE_ON, 0)


def test_the_ballot_has_options_for_every_road_and_for_a_side_goal():
    for seed in range(20):
        game, head = opening(seed=str(seed))
        wanted = offers.wanted(Course(HEIST, game.settings), head.state, game.party)
        assert (len(wanted), {offer.number for offer in wanted}) == (4, {1, 2, 3})


def test_twists_are_drawn_from_the_seed_and_told_once():
    assert len({acting("Nap", seed=str(seed)).twist for seed in range(60)}) == 8
    told = {"twists_told": tuple(range(7)), "scene_turns": 99}
    assert acting("Nap", state=told).twist == "Clock 8 strikes."
    assert acting("Nap", state=told | {"twists_told": tuple(range(8))}).twist is None


@pytest.mark.parametrize(("length", "turns"), [("short", 11), ("medium", 21), ("long", 71)])
def test_with_no_plot_and_no_dice_useful_actions_take_most_of_a_games_length(length, turns):
    game, head = opening(scenario=CLINIC, length=length)
    plans = []
    while not (plans and plans[-1].ending):
        plans.append(voting.plan_for(game, CLINIC, head, game.ballot.option("1")))
        head = head.but(state=plans[-1].state)
    assert len(plans) == turns
    assert not any(each.outcomes for each in plans)
    assert acting("Nap", scenario=CLINIC, risk="bold").state.progress == 0


def test_when_everyone_acts_the_party_moves_as_far_as_one_hero_would():
    game, head = opening(ANN, BOB, mode="everyone", length="long")
    game = written(written(game, head, ANN, "Ask", HEIST, goal=1), head, BOB, "Beg", HEIST, goal=1)
    assert voting.close(game, HEIST, head).telling.plan.state.steps == {1: 1}
