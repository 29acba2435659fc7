"""Between two adventures in the terminal. The last finale stays on show until the sequel begins."""

from bot.game.errors import Refused
from bot.game.game import Game
from bot.table.campaigns import CampaignMoves
from bot.table.facades.views import Views
from bot.table.moves import Moves
from bot.terminal.output import tell
from bot.view.journal import Page
from bot.view.views import InterludeView


def interlude(moves: Moves) -> InterludeView | None:
    campaign = Views(moves.table).lobby().campaign
    return campaign.interlude if campaign else None


async def advance(moves: Moves, name: str) -> Page:
    if name or Views(moves.table).advance(moves.actor) is None:
        await CampaignMoves(moves).advance(name)
    return _advances(moves)


def _advances(moves: Moves) -> Page:
    if (view := Views(moves.table).advance(moves.actor)) is None:
        return {}
    lines = [f"{name:<11}{does}{' (chosen)' * (name == view.chosen)}" for name, does in view.choices.items()]
    return {f"{view.hero}'s advance": [*lines, "/advance NAME swaps it, until the next adventure's first turn."]}


async def choose(moves: Moves, line: str) -> None:
    """A hook's number, or a premise of one's own."""
    view, campaign = interlude(moves), CampaignMoves(moves)
    hooks, number = view.hooks if view else (), line.rstrip(".")
    if number.isdecimal() and not (len(number) < 4 and 1 <= int(number) <= len(hooks)):
        raise Refused(f"There is no option {number}.")
    if not line:
        raise Refused("Type a hook's number, or a premise of your own.")
    if view and view.stage == "failed":
        await campaign.vote_again()
    await (campaign.vote(hooks[int(number) - 1].key) if number.isdecimal() else campaign.suggest(line))
    # A game that came from a save may expect more voters than a terminal has.
    if (view := interlude(moves)) and not view.chosen:
        await campaign.close_the_vote()


async def wait(moves: Moves) -> InterludeView | None:
    """Until there is something to decide, telling of the progress. None once the sequel is written."""
    told = None

    def at_rest(_: Game) -> bool:
        nonlocal told
        if (view := interlude(moves)) is None or view.stage in ("voting", "failed"):
            return True
        news = f"{view.doing}… ({view.done + 1} of {view.parts})" if view.chosen else "Thinking of what comes next…"
        if news != told and view.done < view.parts:
            tell(told := news)
        return False

    await moves.table.until(at_rest)
    return interlude(moves)


def offer(moves: Moves, view: InterludeView) -> Page:
    hooks = [f"{number}. {hook.text}" for number, hook in enumerate(view.hooks, 1)]
    how = "Type a number, or a premise of your own. /end goes back to the finale."
    left = {"Left behind": [", ".join(view.left_behind)]} if view.left_behind else {}
    return {**_advances(moves), **left, "The next adventure": [*hooks, how]}
