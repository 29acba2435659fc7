import pytest

from bot.game import dice
from bot.game.campaign_records import OwnHero
from bot.game.dice import Roll
from bot.game.play import seating, voting
from bot.game.play.campaign import advances, carrying
from bot.game.rules import claims, spotlight
from bot.game.rules.endings import ending_for
from bot.game.scenario import Ending
from bot.game.story.effects import MeterChange, SetFlag
from bot.game.story.item_effects import Gain, Lose
from bot.view.gauges import gauges
from tests.benchmarks import balance
from tests.stories import CLINIC, CRYPT
from tests.support.game_states import ANN, BOB, at_the_opening, labelled, plan_with, written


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
    wordings = (written(game, head, BOB, text, risk="risky") for text in ("Sing", "Dance", "Run about"))
    assert len({plan(each, head, f"w{BOB.id}").acts[0].roll for each in wordings}) == 1
    assert len({plan(*at_the_opening(ANN, seed=str(seed)), "1").acts[0].roll.face for seed in range(200)}) == 20


def test_a_heros_skill_helps_and_wounds_hinder():
    assert plan(*at_the_opening(ANN), "3").acts[0].roll.bonus == 3
    assert plan(*at_the_opening(ANN), "1").acts[0].roll.bonus == 0
    assert plan(*at_the_opening(ANN, state={"health": {"Hedda": 20}}), "1").acts[0].roll.bonus == -2


def test_a_success_clears_one_obstacle_the_sooner_the_bolder_and_failure_clears_none():
    safe, risky, bold = (first_with("success", place, ANN).state for place in "123")
    assert safe.steps == risky.steps == bold.steps == {1: 1} and safe.clock > risky.clock > bold.clock
    failures = [first_with("failure", place, ANN) for place in "123"]
    assert all(not f.state.steps and f.state.clock > 0 and f.acts[0].effects for f in failures)
    assert failures[1].acts[0].harm < failures[2].acts[0].harm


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
    _, state = claims.settle(CRYPT, plan_with(outcome), [MeterChange(meter="nerve", by=claimed)])
    assert state.meters["nerve"] == 50 + kept


def test_failure_gains_nothing_and_only_held_things_are_lost():
    wanted = [
        Gain(gain="crown"),
        Gain(gain="rope"),
        Lose(lose="boat hook"),
        Lose(lose="sword"),
        SetFlag(flag="king_awake"),
    ]
    accepted, state = claims.settle(CRYPT, plan_with("failure"), wanted)
    assert accepted == (Lose(lose="boat hook", taken=1),)
    assert labelled(state.held(CRYPT.heroes)) == ["storm lantern", "rope"]
    _, state = claims.settle(CRYPT, plan_with("success"), wanted)
    assert labelled((state.inventory, state.belongings["Hedda"], state.flags)) == (
        ("storm lantern", "rope"),
        ("crown",),
        ("king_awake",),
    )


def test_bars_go_green_amber_red_and_show_the_change():
    game, head = at_the_opening(ANN)
    colours = []
    for value in (90, 50, 10):
        state = head.state.but(health={"Hedda": value}, clock=100 - value)
        _, tide, _, hedda = gauges(CRYPT, game.settings, state, head.state, game.party)
        assert (tide.colour, hedda.change) == (hedda.colour, value - 100)
        colours.append(hedda.colour)
    assert colours == ["green", "amber", "red"]


def test_simulated_games_end_on_time_and_difficulty_and_thought_matter():
    adventures = [scenario for scenario in balance.bundled() if scenario.dice]
    easy, normal, hard = (
        balance.sample(adventures, 200, length="short", difficulty=each) for each in balance.DIFFICULTIES
    )
    assert 0.78 < balance.won(easy) < 0.92
    assert 0.27 < balance.won(hard) < 0.43
    assert balance.won(normal) - balance.won(balance.sample(adventures, 200, balance.at_random, length="short")) >= 0.25
    assert balance.in_time([*easy, *normal, *hard], "short") >= 0.95
    assert 0 < balance.seen_before(adventures, normal) < 0.5


@pytest.mark.parametrize("scenario", balance.bundled(), ids=lambda scenario: scenario.title)
def test_idle_play_never_wins_and_thoughtful_play_can(scenario):
    assert balance.won(balance.sample([scenario], 10, balance.idle, length="short", difficulty="easy")) == 0
    assert balance.won(balance.sample([scenario], 10, length="short", difficulty="easy")) > 0


def test_a_new_scene_heals_nobody():
    arrival = first_with("cost", "2", ANN, BOB, state={"health": {"Hedda": 50, "Oswin": 50}, "steps": {1: 99}})
    assert arrival.new_scene and arrival.acts[0].harm
    assert arrival.state.health == {"Hedda": 50 - arrival.acts[0].harm, "Oswin": 50}


@pytest.mark.parametrize("twice", [False, True])
def test_a_roll_that_cannot_be_made_has_no_chance(twice):
    assert dice.odds(-8, 14, twice=twice) == 0


def test_a_hero_who_sits_out_a_turn_has_still_played():
    game, head = at_the_opening(ANN, BOB)
    hero = advances.with_default(game.party[1])
    game = game.with_seat(game.seats[1].but(hero=hero)).but(roster=(OwnHero(player=BOB, hero=hero, choosing=True),))
    assert advances.choices(game, head.state, BOB.id)
    state = spotlight.after(spotlight.after(head.state, game.party, [hero.name]), game.party[:1], [game.party[0].name])
    assert advances.choices(game, state, BOB.id) == []
    assert len(carrying.carried(seating.leave(game, BOB.id), CRYPT, state, ()).roster[1].hero.advances) == 2
