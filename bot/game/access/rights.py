"""Who may reach a game from outside its channel."""

from bot.game.game import Actor, Game


def has_rights(game: Game, actor: Actor) -> bool:
    """`actor.moderator` must speak of the game's own channel, wherever they are asking from."""
    return game.hosted_by(actor) or game.seat_of(actor.person.id) is not None
