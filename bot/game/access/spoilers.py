"""Who may see a whole plot, be it in a save, a scenario's file or a draft."""

from collections.abc import Sequence

from bot.game.errors import Refused
from bot.game.game import Actor, Game

NEWS = "{} downloaded this story's plot."
UNDER_WAY = 3
"""The turns after which a host can always save their own game."""
_IDLE_SECONDS = 30 * 86400


def require_may_see(games: Sequence[tuple[Game, Actor]], now: float, *, played_it: bool = False) -> None:
    """Until a story's games have ended, its plot is kept for the host of the one that came first.

    Anyone can open a game, so hosting a later one counts for nothing. `games` are those of this plot, each with the
    asker's standing in it. `played_it` is for someone who has played it to an ending, or saves a game well under way.
    """
    if played_it or all(game.status == "ended" for game, _ in games):
        return

    def place(game: Game) -> tuple[bool, int]:
        idle = game.status == "lobby" or (game.over and now - game.played_at > _IDLE_SECONDS)
        return idle, game.id

    claims = [(game, actor) for game, actor in games if game.status != "ended" or game.hosted_by(actor)]
    first, actor = min(claims, key=lambda claim: place(claim[0]))
    if not first.hosted_by(actor):
        raise Refused(
            "That gives the whole plot away, and a game of this story has not ended yet. "
            "Until it does, only its host can have the plot."
        )
