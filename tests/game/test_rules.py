import pytest

from bot.game import voting
from bot.game.rules import claims, dice
from bot.game.rules.dice import Roll
from bot.game.rules.endings import ending_for
from bot.game.scenario import Ending
from bot.game.turn import Claims
from bot.view.meter_bars import gauges
from tests.benchmarks import balance
from tests.stories import CLINIC, CRYPT
from tests.support.game_states import ANN, BOB, at_the_opening, plan_with


def plan(game, head, place, scenario=CRYPT):
    return voting.plan_for(game, scenario, head, game.ballot.option(place))


def first_with(outcome, place, *players, **how):
    plans = (plan(*at_the_opening(*players, seed=str(seed), **how), place) for seed in range(500))
    return next(each for each in plans if each.outcomes == {outcome})


@pytest.mark.parametrize("bonus", [-2, 0, 1, 3])
@pytest.mark.parametrize("target", range(3, 13))
def test_the_odds_shown_are_the_real_ones(bonus, target):
    works = sum(Roll(face=face, bonus=bonus, target=target).outcome != "failure" for face in range(1, 21))
    assert dice.odds(bonus, target) == works * 5


def test_a_rewording_changes_the_telling_and_not_the_roll():
    game, head = at_the_opening(ANN, BOB)
    wordings = (voting.write_in(game, CRYPT, BOB, text, 0) for text in ("Sing", "Dance", "Run about"))
    assert len({plan(each, head, f"w{BOB.id}").acts[0].roll for each in wordings}) == 1
    assert len({plan(*at_the_opening(ANN, seed=str(seed)), "1").acts[0].roll.face for seed in range(200)}) == 20


def test_a_heros_skill_helps_and_wounds_hinder():
    assert plan(*at_the_opening(ANN), "3").acts[0].roll.bonus == 3
    assert plan(*at_the_opening(ANN), "1").acts[0].roll.bonus == 0
    assert plan(*at_the_opening(ANN, state={"health": {"Hedda": 20}}), "1").acts[0].roll.bonus == -2


def test_bolder_options_gain_and_cost_more_and_failure_still_moves_on():
    gains = [first_with("success", place, ANN).state.progress for place in "123"]
    failures = [first_with("failure", place, ANN) for place in "123"]
    assert gains == sorted(set(gains))
    assert [f.state.clock for f in failures] == sorted({f.state.clock for f in failures})
    assert all(f.state.progress > 0 and f.state.health["Hedda"] < 100 for f in failures)


def test_a_downed_hero_is_passed_over_can_be_rescued_and_their_player_still_votes():
    down = {"health": {"Hedda": 0}}
    game, _ = at_the_opening(ANN, BOB, state=down)
    assert (game.ballot.lead, game.ballot.options[-1].text) == ("Oswin", "Get Hedda back up")
    assert voting.vote(game, ANN, "r", 0).ballot.count("r") == 1
    assert first_with("success", "r", ANN, BOB, state=down).state.health["Hedda"] > 0
    assert first_with("failure", "r", ANN, BOB, state=down).state.health["Hedda"] == 0


def test_the_game_is_lost_when_all_are_down_but_never_by_someone_leaving():
    assert first_with("failure", "3", ANN, state={"health": {"Hedda": 1}}).ending.outcome == "loss"
    left_alone = first_with("success", "1", ANN, state={"health": {"Hedda": 0, "Oswin": 90}})
    assert left_alone.ending is None
    assert left_alone.state.health["Hedda"] > 0


def test_the_spotlight_rotates():
    game, head = at_the_opening(ANN, BOB)
    leads = []
    for _ in range(3):
        leads.append(game.ballot.lead)
        head = head.but(plan=plan(game, head, "1"))
        game = game.but(ballot=voting.open_ballot(game, CRYPT, head, 0))
    assert leads == ["Hedda", "Oswin", "Hedda"]


def test_a_new_beat_moves_the_party_and_twists_come_once():
    first = first_with("success", "1", ANN)
    assert first.twist == "A bell tolls under the water."
    assert first_with("success", "1", ANN, state={"twists_told": 1}).twist is None
    arrival = first_with("success", "1", ANN, state={"progress": 49, "clock": 49})
    assert (arrival.new_beat, arrival.state.location) == (True, "The vault")


@pytest.mark.parametrize(("length", "turns"), [("short", 12), ("medium", 30), ("long", 100)])
def test_a_game_without_dice_takes_exactly_its_length(length, turns):
    game, head = at_the_opening(ANN, scenario=CLINIC, length=length)
    plans = []
    while not (plans and plans[-1].ending):
        plans.append(plan(game, head, "1", CLINIC))
        head = head.but(state=plans[-1].state)
    assert len(plans) == turns
    assert not any(each.outcomes for each in plans)


def test_an_endless_game_is_never_won_and_has_no_clock():
    far = first_with("success", "3", ANN, length="endless", state={"progress": 100})
    assert (far.ending, far.state.clock) == (None, 0)


def test_a_meter_reaching_its_goal_unlocks_an_ending():
    sacked = Ending(title="Sacked", outcome="loss", finale="You are let go.", at_most={"trust": 0})
    scenario = CLINIC.but(endings=(sacked,))
    game, head = at_the_opening(ANN, scenario=scenario, state={"meters": {"trust": 0, "stress": 0}})
    assert [option.text for option in game.ballot.options] == ["See how it ends"]
    assert plan(game, head, "f", scenario).ending == sacked
    assert ending_for(scenario, game.settings, head.state.but(meters={"trust": 1, "stress": 0}), ()) is None


@pytest.mark.parametrize(
    ("outcome", "claimed", "kept"),
    [
        ("failure", 8, 0),
        ("failure", -99, -10),
        ("success", -8, 0),
        ("success", 99, 10),
        ("cost", -4, -4),
        ("cost", 4, 4),
    ],
)
def test_a_meter_moves_only_as_the_roll_allows(outcome, claimed, kept):
    _, state = claims.settle(CRYPT, plan_with(outcome), Claims(meters={"nerve": claimed}))
    assert state.meters["nerve"] == 50 + kept


def test_failure_gains_nothing_and_only_held_things_are_lost():
    wanted = Claims(gained=["crown", "rope"], lost=["boat hook", "sword"], flags={"king_awake": True})
    accepted, state = claims.settle(CRYPT, plan_with("failure"), wanted)
    assert accepted == Claims(lost=["boat hook"])
    assert state.held(CRYPT.heroes) == ["storm lantern", "rope"]
    _, state = claims.settle(CRYPT, plan_with("success"), wanted)
    assert (state.inventory, state.flags) == (("storm lantern", "rope", "crown"), ("king_awake",))


def test_bars_go_green_amber_red_and_show_the_change():
    game, head = at_the_opening(ANN)
    colours = []
    for value in (90, 50, 10):
        state = head.state.but(health={"Hedda": value}, clock=100 - value)
        _, tide, _, hedda = gauges(CRYPT, game.settings, state, head.state, game.party)
        assert (tide.colour, hedda.change) == (hedda.colour, value - 100)
        colours.append(hedda.colour)
    assert colours == ["green", "amber", "red"]


def test_simulated_games_end_on_time_and_difficulty_matters():
    easy, hard = (balance.sample(300, length="short", difficulty=difficulty) for difficulty in ("easy", "hard"))
    assert 0.78 < easy[0] < 0.92
    assert 0.27 < hard[0] < 0.43
    assert min(easy[1], hard[1]) >= 0.95


def test_no_one_risk_is_always_best():
    def best(difficulty):
        return max(
            ("safe", "risky", "bold"),
            key=lambda risk: balance.sample(200, balance.always(risk), length="short", difficulty=difficulty)[0],
        )

    assert best("easy") != best("hard")


def test_a_new_beat_never_heals_the_blow_that_was_just_taken():
    hurt = {"health": {"Hedda": 50, "Oswin": 50}, "progress": 49, "clock": 49}
    arrival = first_with("failure", "2", ANN, BOB, state=hurt)
    assert arrival.state.health == {"Hedda": 50 - arrival.acts[0].harm, "Oswin": 56}
