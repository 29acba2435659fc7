"""What the host, and in one case any player, can do to the whole table."""

from typing import Any

from bot.game import seating, voting
from bot.game.errors import Refused
from bot.game.game import Actor, Game, Telling
from bot.game.settings import MAX_NOTE, VOTING_SECONDS, Settings
from bot.game.turn import Person, Turn

# A strike adds two and a turn takes one away, so the table pauses at three in a row, or at one every turn.
_STRIKE = 2
_STRIKES_TO_PAUSE = 6
_ABANDONED_SECONDS = 3600


def require_playing(game: Game) -> None:
    if game.status != "playing":
        raise Refused("This game is over." if game.over else "The story has not begun yet.")


def configure(game: Game, actor: Actor, **changes: Any) -> Game:
    game.require_host(actor)
    settings = Settings.model_validate(game.settings.model_dump() | changes)
    changed = [name for name in changes if getattr(settings, name) != getattr(game.settings, name)]
    game = game.but(settings=settings)
    if game.status == "lobby" or not changed:
        return game
    return game.noting(f"{actor.person.name} changed the settings: {', '.join(changed)}.")


def pause(game: Game, actor: Actor, paused: bool, now: float) -> Game:
    game.require_host(actor)
    require_playing(game)
    game = restart_deadline(game.but(paused=paused, strikes=0), now)
    return game.noting(f"{actor.person.name} {'paused' if paused else 'resumed'} the game.")


def restart_deadline(game: Game, now: float) -> Game:
    if game.ballot is None or not game.ballot.votes:
        return game
    return game.but(ballot=game.ballot.but(deadline=now + VOTING_SECONDS[game.settings.pace]))


def postpone(game: Game, seconds: float) -> Game:
    if (ballot := game.ballot) is None or ballot.deadline is None:
        return game
    return game.but(ballot=ballot.but(deadline=ballot.deadline + seconds))


def remove_player(game: Game, actor: Actor, player: int) -> Game:
    game.require_host(actor)
    if (seat := game.seat_of(player)) is None:
        raise Refused("They are no longer at the table.")
    if player == actor.person.id:
        raise Refused("To go yourself, leave the table.")
    game = voting.withdraw(seating.leave(game, player), f"w{player}")
    if ballot := game.ballot:
        game = game.but(ballot=ballot.but(said=tuple(line for line in ballot.said if line.author.id != player)))
    return game.but(barred=(*game.barred, player)).noting(f"{actor.person.name} removed {seat.player.name}.")


def remove_action(game: Game, actor: Actor, place: str) -> Game:
    game.require_host(actor)
    option = voting.open_to_votes(game.but(paused=False)).option(place)
    if option is None or option.author is None:
        raise Refused("That action is no longer on the ballot.")
    return voting.withdraw(game, place).noting(f"{actor.person.name} removed {option.author.name}'s action.")


def is_abandoned(game: Game, now: float) -> bool:
    return not game.seats or now - game.played_at > _ABANDONED_SECONDS + 7 * VOTING_SECONDS[game.settings.pace]


def stop(game: Game, actor: Actor, now: float, *, shelve: bool) -> Game:
    """Anyone may shelve a game that has been abandoned, since nothing is lost by it."""
    if game.over:
        raise Refused("This game is over.")
    if not (shelve and is_abandoned(game, now)):
        game.require_host(actor)
    return close_down(game, f"{actor.person.name} {'shelved' if shelve else 'ended'} the game.", shelve=shelve)


def close_down(game: Game, why: str, *, shelve: bool) -> Game:
    if shelve and game.status == "playing":
        return game.but(status="shelved").noting(why)
    # A struck scene stays struck, though it is never retold.
    struck = game.telling if game.telling and game.telling.reason == "strike" else None
    return game.but(status="ended", telling=struck).noting(why)


def avoid(game: Game, person: Person, topic: str) -> Game:
    """Any player may add to the topics kept out, without being named."""
    seating.seat_for(game, person)
    topics = ", ".join(filter(None, [game.settings.avoid, voting.tidy(topic)]))
    if len(topics) > MAX_NOTE:
        raise Refused("The list of topics is full. The host can shorten it in the settings.")
    return game.but(settings=game.settings.but(avoid=topics)).noting("A player added a topic to keep out.")


def try_again(game: Game, person: Person) -> Game:
    seating.seat_for(game, person)
    if game.over or game.telling is None or game.telling.error is None:
        raise Refused("That turn is already under way.")
    return game.but(telling=game.telling.but(error=None))


def back_to_the_vote(game: Game) -> Game:
    """Give up on a turn that has not been told."""
    ballot = game.ballot and game.ballot.but(votes={}, deadline=None)
    return game.but(telling=None, ballot=ballot)


def retry(game: Game, actor: Actor, head: Turn) -> Game:
    game.require_host(actor)
    return _retell(game, head).noting(f"{actor.person.name} asked for this scene to be told again.")


def strike(game: Game, person: Person, head: Turn) -> Game:
    seating.seat_for(game, person)
    game = _retell(game, head)
    assert game.telling
    game = game.but(telling=game.telling.but(reason="strike"), strikes=game.strikes + _STRIKE)
    if game.strikes >= _STRIKES_TO_PAUSE:
        return game.but(paused=True).noting("Several scenes were struck, so the game waits for its host.")
    return game.noting("A player struck a scene. It is retold with the same outcome.")


def _retell(game: Game, head: Turn) -> Game:
    if game.status != "ended" or not head.plan.ending:
        require_playing(game)
    if game.telling:
        raise Refused("Wait for this scene to finish first.")
    if head.parent is None:
        raise Refused("The opening is the scenario's own, so it cannot be retold.")
    telling = Telling(id=game.last_id + 1, parent=head.parent, plan=head.plan, verdict=head.verdict, reason="retry")
    return game.but(status="playing", telling=telling, last_id=telling.id)


def unshelve(game: Game, actor: Actor, channel: int | None, now: float) -> Game:
    """Everyone else sits out until they click, so the vote does not wait for people who have moved on."""
    seats = tuple(seat.but(benched=seat.player.id != actor.person.id, missed=0) for seat in game.seats)
    game = game.but(status="playing", paused=False, channel=channel, host=actor.person, seats=seats, notes=())
    return restart_deadline(game, now).noting(f"{actor.person.name} picked this game up again.")
