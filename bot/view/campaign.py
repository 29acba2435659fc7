"""What a campaign adds to a lobby and a sheet."""

from collections import Counter
from collections.abc import Sequence

from bot.game.game import Game
from bot.game.play.campaign import advances
from bot.game.story.heroes import Hero
from bot.game.story.items import labels
from bot.game.story.state import State
from bot.view.build import voters
from bot.view.views import AdvanceView, CampaignView, HookView, InterludeView


def lobby(game: Game, parts: Sequence[str]) -> CampaignView | None:
    """`parts` say what the model is doing at each step of writing a sequel."""
    if game.campaign is None:
        return None
    return CampaignView(
        title=game.campaign.title,
        number=game.campaign.number,
        waiting=tuple((each.hero.name, each.player.name) for each in game.waiting),
        has_advances=any(each.choosing for each in game.roster),
        interlude=_interlude(game, parts),
    )


def _interlude(game: Game, parts: Sequence[str]) -> InterludeView | None:
    if (interlude := game.interlude) is None or (ballot := game.ballot) is None:
        return None
    return InterludeView(
        stage=interlude.stage,
        hooks=tuple(
            HookView(each.id, each.text, each.author.name if each.author else None, voters(game, each))
            for each in ballot.options
        ),
        deadline=ballot.closes_at,
        chosen=interlude.chosen.text if interlude.chosen else None,
        doing=parts[min(interlude.written, len(parts) - 1)],
        done=interlude.written,
        parts=len(parts),
        error=interlude.error,
        left_behind=tuple(labels(interlude.legacy.left_behind)),
    )


def advance(game: Game, state: State | None, player: int) -> AdvanceView | None:
    """The advance that a player may choose, if they have one."""
    if not (own := game.own_hero(player)) or not (choices := advances.choices(game, state, player)):
        return None
    return AdvanceView(own.hero.name, own.hero.advances[-1], {each: advances.WHAT_IT_DOES[each] for each in choices})


def career(hero: Hero) -> Sequence[str]:
    lines = [
        f"Advance: {advances.WHAT_IT_DOES[each]}{f' (taken {times} times)' if times > 1 else ''}"
        for each, times in Counter(hero.advances).items()
    ]
    return [*lines, *(f"Scar: {scar}" for scar in (hero.career.scars if hero.career else ()))]
