"""The vote on what a sequel is about."""

from collections.abc import Sequence

from bot.game.campaign_records import Interlude
from bot.game.errors import Refused
from bot.game.game import Actor, Ballot, Game
from bot.game.person import Person
from bot.game.play import seating, voting
from bot.game.scenario import Scenario
from bot.game.story.state import State
from bot.game.turn import Option, Ruling


def open_ballot(finished: Game) -> Ballot:
    """It waits for those who were playing when the last adventure ended."""
    return Ballot(expected=tuple(seat.player.id for seat in finished.active if finished.admits(seat.player)))


def current(game: Game) -> Interlude:
    if game.interlude is None or game.over:
        raise Refused("This game is over." if game.over else "The next adventure is already written.")
    return game.interlude


def _open(game: Game) -> Ballot:
    if current(game).chosen or game.ballot is None:
        raise Refused("That vote has closed.")
    return game.ballot


def proposed(game: Game, texts: Sequence[str]) -> Game:
    ballot, ideas = _open(game), (Option(id=str(number), text=text) for number, text in enumerate(texts, 1))
    return game.but(ballot=ballot.but(options=(*ideas, *ballot.options)), interlude=current(game).but(proposed=True))


def vote(game: Game, scenario: Scenario, person: Person, option_id: str, now: float) -> Game:
    """Voting takes a seat."""
    ballot = _open(game)
    return voting.cast(seating.join(game, scenario, person), ballot, person, option_id, now)


def suggest(game: Game, scenario: Scenario, person: Person, text: str, now: float) -> Game:
    """Each player has one idea on the ballot, and votes for it."""
    if (idea := next((each for each in _open(game).options if each.text == text), None)) is None:
        idea = voting.written_by(person, text).but(ruling=Ruling())
        ballot = _open(voting.withdraw(game, idea.id))
        game = game.but(ballot=ballot.but(options=(*ballot.options, idea)))
    return vote(game, scenario, person, idea.id, now)


def close_early(game: Game, actor: Actor) -> Game:
    game.require_host_or_stand_in(actor)
    if not _open(game).votes:
        raise Refused("Nobody has voted yet.")
    return close(game)


def close(game: Game) -> Game:
    return game.but(interlude=current(game).but(chosen=voting.leaders(game, State(luck=game.seed))[0]))


def try_again(game: Game, person: Person) -> Game:
    """The writing goes on from where it stopped."""
    seating.seat_for(game, person)
    if (interlude := current(game)).stage != "failed":
        raise Refused("The next adventure has not failed, so there is nothing to try again.")
    return game.but(interlude=interlude.but(error=None))


def vote_again(game: Game, actor: Actor) -> Game:
    """A stand-in may throw away only writing that has failed."""
    if not (current(game).stage == "failed" and game.run_by(actor)):
        game.require_host(actor)
    return _reopened(game, current(game))


def _reopened(game: Game, interlude: Interlude) -> Game:
    interlude = interlude.but(chosen=None, written=0, answers={}, error=None)
    return game.but(interlude=interlude, ballot=game.ballot and game.ballot.with_votes({}))


def without(game: Game, player: int) -> Game:
    """The game less a player's hero and vote. A sequel being written from their idea goes back to the vote."""
    roster = tuple(each for each in game.roster if each.player.id != player)
    game = game.but(roster=roster, ballot=game.ballot and game.ballot.without_voter(player))
    if (interlude := game.interlude) and (chosen := interlude.chosen) and chosen.author and chosen.author.id == player:
        return _reopened(game, interlude)
    return game
