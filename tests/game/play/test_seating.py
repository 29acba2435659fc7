"""Nobody loses a hero or a game by stepping away, and nobody gains one by it."""

import pytest

from bot.game import anonymise
from bot.game.anonymise import Traces
from bot.game.errors import Refused
from bot.game.game import Actor, Game
from bot.game.play import lifecycle, revision, seating, voting
from bot.game.play.campaign import carrying
from bot.game.scenario import Aim
from bot.game.settings import Settings
from bot.view import sheet
from tests.stories import CRYPT
from tests.support.game_states import ANN, BOB, CY, DEE, HOST, at_the_opening, changed

HEDDA, OSWIN, TAMSIN = CRYPT.heroes[:3]
ZED = changed(HEDDA, name="Zed", belongings=("lute",))


def benched(game, player):
    return seating.mark_attendance(seating.mark_attendance(game, [player.id]), [player.id])


def forgotten(game, head, player):
    return anonymise.forget(game, Traces(player.id, {player.name}), head, ())


AWAY = {
    "sitting out": lambda game: benched(seating.join(game, CRYPT, BOB), ANN),
    "leaving": lambda game: seating.leave(seating.join(game, CRYPT, BOB), ANN.id),
    "an empty table": lambda game: seating.join(seating.leave(game, ANN.id), CRYPT, BOB),
    "the shelf": lambda game: lifecycle.unshelve(
        lifecycle.stop(seating.join(game, CRYPT, BOB), HOST, 0, shelve=True), Actor(BOB), 1, 0
    ),
}


@pytest.mark.parametrize("away", AWAY.values(), ids=AWAY)
def test_a_stand_in_keeps_play_going_and_does_nothing_for_good(away):
    game, head = at_the_opening(ANN)
    game, bob = seating.join(away(game), CRYPT, CY), Actor(BOB)
    assert (game.hosted_by(HOST), game.hosted_by(bob)) == (True, False)
    assert not lifecycle.pause(game.but(paused=True), bob, False, 0).paused
    assert lifecycle.stop(game, bob, 0, shelve=True).status == "shelved"
    assert lifecycle.remove_action(voting.write_in(game, CY, "Something rude", 0), bob, f"w{CY.id}")
    for for_good in (
        lambda: lifecycle.stop(game, bob, 0, shelve=False),
        lambda: lifecycle.remove_player(game, bob, CY.id),
        lambda: lifecycle.configure(game, bob, locked=True),
        lambda: revision.correct(game, bob, head, "Nothing happened."),
        lambda: lifecycle.pause(game, Actor(CY), True, 0),
    ):
        with pytest.raises(Refused, match="Only the host, Ann"):
            for_good()
    with pytest.raises(Refused, match="Only the host, Ann"):
        lifecycle.pause(seating.join(game, CRYPT, ANN), bob, True, 0)


def test_a_host_who_has_gone_for_good_is_followed_by_whoever_has_played_longest():
    game, head = at_the_opening(ANN, BOB)
    game = seating.join(benched(game, BOB), CRYPT, CY)
    assert forgotten(game, head, ANN).host == BOB
    assert lifecycle.remove_player(game, Actor(DEE, moderator=True), ANN.id).host == BOB


def test_a_lobby_with_nothing_to_lose_goes_to_whoever_is_in_it():
    lobby = seating.join(Game(host=ANN, seed="", settings=Settings()), CRYPT, ANN)
    assert seating.leave(seating.join(lobby, CRYPT, BOB), ANN.id).host == BOB
    assert seating.join(seating.leave(lobby, ANN.id), CRYPT, BOB).host == BOB


def with_zed():
    game, head = at_the_opening(ANN, BOB)
    game = game.with_seat(game.seats[1].but(hero=ZED))
    return game.but(ballot=voting.open_ballot(game, CRYPT, head, 0)), head


def test_a_leaver_comes_back_as_their_own_hero_even_to_a_locked_table():
    game = lifecycle.configure(seating.leave(with_zed()[0], BOB.id), HOST, locked=True)
    game = seating.join(Game.model_validate_json(game.model_dump_json()), CRYPT, BOB)
    assert game.party == game.heroes == (HEDDA, ZED)


def test_nobody_else_takes_a_leavers_hero():
    game = seating.leave(at_the_opening(ANN, BOB)[0], BOB.id)
    assert seating.join(game, CRYPT, CY).party == (HEDDA, TAMSIN)
    with pytest.raises(Refused, match="already a hero"):
        seating.join(game, CRYPT, CY, OSWIN)


def test_a_leavers_hero_goes_on_to_the_sequel_with_their_belongings():
    game, head = with_zed()
    game = seating.leave(game, BOB.id)
    [_, own] = carrying.carried(game, CRYPT, head.state.but(belongings={"Zed": ("lute", "ruby")}), ()).roster
    assert (own.player, own.hero.gear) == (BOB, ("lute", "ruby"))
    assert carrying.is_member(game, Actor(BOB))


def test_every_hero_who_was_at_the_table_is_listed_and_only_a_leavers_goes_on():
    game, head = at_the_opening(ANN, BOB, CY, DEE)
    party = set(game.party)
    game = forgotten(lifecycle.remove_player(seating.leave(game, BOB.id), HOST, CY.id), head, DEE)
    assert (game.party, set(game.heroes)) == ((HEDDA,), party)
    assert [own.player for own in carrying.as_they_began(game)] == [ANN, BOB]
    assert "Dee" not in game.model_dump_json()


@pytest.mark.parametrize("away", [lambda game: seating.leave(game, BOB.id), lambda game: benched(game, BOB)])
def test_stepping_away_does_not_trade_a_hero_for_a_fresh_one(away):
    game, head = at_the_opening(ANN, BOB, state={"health": {"Oswin": 0}})
    game = away(game)
    game = game.but(ballot=voting.open_ballot(game, CRYPT, head, 0))
    for attempt in (game, seating.join(game, CRYPT, BOB)):
        with pytest.raises(Refused, match="too late"):
            seating.join(attempt, CRYPT, BOB, TAMSIN)


def test_a_newcomer_sees_a_secret_aim_only_once_they_cannot_swap_heroes():
    scenario = CRYPT.but(aims=(Aim(text="Keep the rope", holds="rope"),))
    game, head = at_the_opening(ANN, scenario=scenario)
    game = seating.join(seating.join(game, scenario, BOB), scenario, BOB, TAMSIN)
    assert "Keep the rope" not in str(sheet.own(scenario, game, head.state, Actor(BOB)).page)
    game = voting.refreshed(game, scenario, head)
    assert "Keep the rope" in str(sheet.own(scenario, game, head.state, Actor(BOB)).page)
    with pytest.raises(Refused, match="too late"):
        seating.join(game, scenario, BOB, OSWIN)


def test_a_newcomer_cannot_swap_after_seeing_their_roll():
    game, head = at_the_opening(ANN, mode="everyone")
    game = voting.close(voting.vote(seating.join(game, CRYPT, BOB), BOB, "1", 0), CRYPT, head)
    with pytest.raises(Refused, match="too late"):
        seating.join(game, CRYPT, BOB, TAMSIN)


def test_someone_who_leaves_first_can_still_be_removed():
    game = lifecycle.remove_player(seating.leave(with_zed()[0], BOB.id), HOST, BOB.id)
    with pytest.raises(Refused, match="removed you"):
        seating.join(game, CRYPT, BOB)
