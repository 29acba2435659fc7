"""Who may have a file that holds a whole plot: a save, or a scenario."""

from collections.abc import Sequence

from bot.game.access.rights import has_rights
from bot.game.errors import Refused
from bot.game.game import Actor, Game

NEWS = "{} downloaded this story's plot."


def to_tell(playing: Sequence[tuple[Game, Actor]], saved: tuple[Game, Actor] | None = None) -> list[Game]:
    """The games that must hear of the download, unless it is refused.

    `playing` is the server's games of that scenario, and `saved` the game whose save is wanted. Each comes with the
    asker's standing in it.
    """
    if saved and saved[0].status != "ended":
        game, actor = saved
        if not game.hosted_by(actor):
            raise Refused(
                f"A save gives the whole plot away, so until this game ends only its host, {game.host.name}, "
                "can have one. Anyone can have the book."
            )
        return [game, *(other for other, there in playing if other.id != game.id and has_rights(other, there))]
    finished_it = saved and has_rights(*saved)
    if playing and not finished_it and not any(game.hosted_by(actor) for game, actor in playing):
        raise Refused(
            "That file gives the whole plot away, and the story is being played in this server. "
            "Until that game ends, only its host can have it."
        )
    return [game for game, _ in playing]
