import pytest

from bot.game.errors import Refused
from bot.game.game import Actor
from bot.game.play import lifecycle, seating, voting
from tests.stories import CRYPT
from tests.support.game_states import ANN, BOB, CY, DEE, HOST, at_the_opening


def test_the_deadline_starts_with_the_first_vote_and_always_leaves_time_to_read():
    game, head = at_the_opening(ANN, BOB)
    assert not voting.is_due(game, 1e9)
    voted = voting.vote(voting.vote(game, ANN, "1", 1000), ANN, "2", 1030)
    assert [voting.is_due(voted, now) for now in (1044, 1045)] == [False, True]
    long_read = game.but(ballot=voting.open_ballot(game, CRYPT, head.but(narration="word " * 400), 0))
    assert voting.vote(long_read, ANN, "1", 1).ballot.deadline > 120


def test_ties_fall_either_way_but_never_to_an_option_with_no_votes():
    winners = set()
    for seed in range(30):
        game, head = at_the_opening(ANN, BOB, seed=str(seed))
        telling = voting.close(voting.vote(voting.vote(game, ANN, "1", 0), BOB, "3", 0), CRYPT, head).telling
        assert telling.verdict.tie
        winners.add(telling.plan.acts[0].option.id)
    assert winners == {"1", "3"}


def test_rewriting_an_action_does_not_keep_the_votes_cast_for_the_old_words():
    game, _ = at_the_opening(ANN, BOB, CY)
    game = voting.vote(voting.write_in(game, BOB, "Light a fire", 0), ANN, f"w{BOB.id}", 0)
    game = voting.write_in(game, BOB, "Push Hedda down the stairs", 0)
    assert game.ballot.votes == {BOB.id: f"w{BOB.id}"}
    assert len(game.ballot.options) == 4


@pytest.mark.parametrize("text", ["", "  \n", "x" * 201, "0", "9"])
def test_bad_actions_are_refused(text):
    with pytest.raises(Refused):
        voting.write_in(at_the_opening(ANN)[0], ANN, text, 0)


def test_a_control_takes_no_roll_and_when_everyone_acts_needs_a_majority():
    game, head = at_the_opening(ANN, BOB, mode="everyone")
    game = voting.direct(game, CRYPT, head, ANN, 1, 0)
    [act] = voting.close(voting.vote(game, BOB, "1", 0), CRYPT, head).telling.plan.acts
    assert (act.hero, act.option.id) == ("Oswin", "1")
    plan = voting.close(voting.vote(game, BOB, "c1", 0), CRYPT, head).telling.plan
    assert (plan.outcomes, plan.state.progress) == (set(), 0)


def test_joining_or_leaving_mid_vote_does_not_change_whose_turn_it_is():
    game, head = at_the_opening(ANN, BOB)
    before = voting.plan_for(game, CRYPT, head, game.ballot.option("1"))
    game = seating.leave(seating.join(game, CRYPT, CY), ANN.id)
    assert voting.plan_for(game, CRYPT, head, game.ballot.option("1")) == before
    assert (game.host, game.stand_in) == (ANN, BOB)


def test_the_last_one_awaited_leaving_closes_the_vote():
    game, _ = at_the_opening(ANN, BOB)
    assert voting.is_due(seating.leave(voting.vote(game, ANN, "1", 0), BOB.id), 0)


def test_more_players_than_ready_made_heroes_all_get_one():
    game, _ = at_the_opening(ANN, BOB, CY, DEE)
    assert len({hero.name for hero in game.party}) == 4


def test_a_locked_or_full_table_and_a_removed_player_are_turned_away():
    game, _ = at_the_opening(ANN, BOB)
    game = voting.write_in(game, BOB, "Something rude", 0)
    removed = lifecycle.remove_player(game, HOST, BOB.id)
    assert (len(removed.ballot.options), removed.ballot.votes) == (3, {})
    for closed, person in [
        (lifecycle.configure(game, HOST, locked=True), CY),
        (lifecycle.configure(game, HOST, seats=2), CY),
        (removed, BOB),
    ]:
        with pytest.raises(Refused):
            seating.join(closed, CRYPT, person)


def test_moderators_share_the_hosts_powers_and_players_do_not():
    game, _ = at_the_opening(ANN, BOB)
    assert lifecycle.pause(game, Actor(DEE, moderator=True), True, 0).paused
    with pytest.raises(Refused, match="Only the host, Ann"):
        lifecycle.pause(game, Actor(BOB), True, 0)


def test_a_hurt_hero_cannot_be_traded_for_a_fresh_one_mid_story():
    game, _ = at_the_opening(ANN, BOB, state={"health": {"Oswin": 5}})
    with pytest.raises(Refused, match="too late"):
        seating.join(game, CRYPT, BOB, CRYPT.heroes[2])


@pytest.mark.parametrize(
    "start_afresh",
    [
        lambda game: voting.write_in(game, ANN, "Light a torch", 3000),
        lambda game: voting.vote(seating.leave(game, ANN.id), BOB, "1", 3000),
        lambda game: lifecycle.pause(lifecycle.pause(game, HOST, True, 2900), HOST, False, 3000),
    ],
)
def test_a_deadline_that_starts_afresh_has_a_reminder_of_its_own(start_afresh):
    game, _ = at_the_opening(ANN, BOB, CY, pace="hourly")
    game = start_afresh(voting.reminder_sent(voting.remind(voting.write_in(game, ANN, "Light a fire", 0))))
    assert (voting.reminder_at(game), game.ballot.reminder_sent) == (5700, False)
