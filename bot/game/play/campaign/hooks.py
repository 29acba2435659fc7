"""The vote on what a sequel is about."""

from collections import Counter
from collections.abc import Sequence

from bot.game.campaign_records import Hook, HookVote, Interlude
from bot.game.errors import Refused
from bot.game.game import Actor, Game
from bot.game.play import seating
from bot.game.players import Person
from bot.game.rules import dice
from bot.game.scenario import Scenario
from bot.game.settings import VOTING_SECONDS

# There is a finale to read, and friends have to notice that the vote has begun.
_FEWEST_SECONDS = 120


def key(hook: Hook) -> str:
    """Names it on a button, whatever is added to the ballot or taken off it meanwhile."""
    return dice.fork("", hook.text)[:8]


def current(game: Game) -> Interlude:
    if game.interlude is None or game.over:
        raise Refused("This game is over." if game.over else "The next adventure is already written.")
    return game.interlude


def _open(game: Game) -> Interlude:
    if (interlude := current(game)).chosen:
        raise Refused("That vote has closed.")
    return interlude


def proposed(game: Game, texts: Sequence[str]) -> Game:
    interlude = _open(game)
    own = [hook for hook in interlude.hooks if hook.text not in texts]
    return game.but(interlude=interlude.but(hooks=(*(Hook(text=text) for text in texts), *own)))


def vote(game: Game, scenario: Scenario, person: Person, hook_key: str, now: float) -> Game:
    """Voting takes a seat."""
    interlude = _open(game)
    if (hook := next((each for each in interlude.hooks if key(each) == hook_key), None)) is None:
        raise Refused("That idea is no longer on the ballot.")
    votes = (*(each for each in interlude.votes if each.player.id != person.id), HookVote(player=person, hook=hook))
    running = interlude.deadline if counted(game) else None
    deadline = running or now + max(_FEWEST_SECONDS, VOTING_SECONDS[game.settings.pace])
    game = seating.join(game, scenario, person).but(interlude=interlude.but(votes=votes, deadline=deadline))
    return settled(game, now)


def suggest(game: Game, scenario: Scenario, person: Person, text: str, now: float) -> Game:
    """Each player has one idea on the ballot, and votes for it."""
    interlude, hook = _open(game), Hook(text=text, author=person)
    if all(each.text != text for each in interlude.hooks):
        interlude = _without_idea(interlude, person.id)
        game = game.but(interlude=interlude.but(hooks=(*interlude.hooks, hook)))
    return vote(game, scenario, person, key(hook), now)


def _without_idea(interlude: Interlude, player: int) -> Interlude:
    hooks = tuple(hook for hook in interlude.hooks if not (hook.author and hook.author.id == player))
    return interlude.but(hooks=hooks, votes=tuple(each for each in interlude.votes if each.hook in hooks))


def counted(game: Game) -> list[HookVote]:
    """Whoever has left the table has no say."""
    return [each for each in game.interlude.votes if game.seat_of(each.player.id)] if game.interlude else []


def is_due(game: Game, now: float) -> bool:
    if (interlude := game.interlude) is None or interlude.chosen or not (votes := counted(game)):
        return False
    return len(votes) >= max(interlude.voters, len(game.seats)) or now >= (interlude.deadline or now)


def settled(game: Game, now: float) -> Game:
    return _closed(game) if is_due(game, now) else game


def close(game: Game, actor: Actor) -> Game:
    game.require_host_or_stand_in(actor)
    _open(game)
    if not counted(game):
        raise Refused("Nobody has voted yet.")
    return _closed(game)


def _closed(game: Game) -> Game:
    counts = Counter(each.hook for each in counted(game))
    leading = sorted((hook for hook, count in counts.items() if count == max(counts.values())), key=key)
    return game.but(interlude=_open(game).but(chosen=dice.pick(leading, game.seed, "hook"), deadline=None))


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
    return game.but(interlude=_reopened(current(game)))


def _reopened(interlude: Interlude) -> Interlude:
    return interlude.but(votes=(), deadline=None, chosen=None, written=0, answers={}, error=None)


def without(game: Game, player: int) -> Game:
    """Less a player's hero, idea and vote. A sequel that is being written from their idea goes back to the vote."""
    game = game.but(roster=tuple(each for each in game.roster if each.player.id != player))
    if (interlude := game.interlude) is None:
        return game
    if interlude.chosen and interlude.chosen.author and interlude.chosen.author.id == player:
        interlude = _reopened(interlude)
    interlude = _without_idea(interlude, player)
    return game.but(interlude=interlude.but(votes=tuple(each for each in interlude.votes if each.player.id != player)))
