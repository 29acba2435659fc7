"""What a vote of an hour or a day needs: a reminder, and an early close once its result is certain."""

from bot.game.game import Game

_GRACE_SECONDS = {"hourly": 300, "daily": 900}
_REMINDER_SHARE = 0.25


def with_early_close(game: Game, now: float) -> Game:
    """The grace is for anyone who wants to change their vote. If that opens the race again, the deadline is back."""
    if (ballot := game.ballot) is None or game.telling:
        return game
    first, second, *_ = [*sorted((ballot.count(option.id) for option in ballot.options), reverse=True), 0, 0]
    has_a_winner = game.settings.mode == "vote" or game.interlude is not None
    certain = game.settings.is_slow and has_a_winner and first > second + len(game.undecided)
    early = (ballot.early or now + _GRACE_SECONDS[game.settings.pace]) if certain and not game.paused else None
    return game if early == ballot.early else game.but(ballot=ballot.but(early=early))


def reminder_at(game: Game) -> float | None:
    ballot = game.ballot
    if ballot is None or ballot.deadline is None or ballot.reminded or ballot.early or not game.settings.is_slow:
        return None
    return ballot.deadline - _REMINDER_SHARE * game.voting_seconds


def remind(game: Game) -> Game:
    return game.but(ballot=game.ballot.but(reminded=True)) if game.ballot and reminder_at(game) else game


def reminder_owed(game: Game) -> float | None:
    """When the vote closes, if its reminder is due and has not been sent."""
    if (ballot := game.ballot) is None or not game.is_voting:
        return None
    return ballot.closes_at if ballot.reminded and not ballot.reminder_sent else None


def reminder_sent(game: Game) -> Game:
    return game.but(ballot=game.ballot.but(reminder_sent=game.ballot.reminded)) if game.ballot else game
