"""Campaigns at a running table: opening the lobby that follows a finished game, and the moves made in it."""

from bot.game.access import ratings
from bot.game.campaign_records import Campaign, Interlude, OwnHero
from bot.game.errors import Refused
from bot.game.game import Actor, Game
from bot.game.person import tidy
from bot.game.play import replay
from bot.game.play.campaign import advances, carrying, hooks
from bot.game.scenario import Scenario
from bot.game.settings import Settings, for_another_game
from bot.library.generator.generate import MAX_PREMISE, starting_from
from bot.table.moves import Moves
from bot.table.registry import Tables
from bot.table.sequels import legacy
from bot.table.table import Table


def settings_for_a_sequel(game: Game, scenario: Scenario) -> Settings:
    """A sequel quotes the story before it, so it is mature if that was."""
    return for_another_game(game.settings).but(told_mature=ratings.is_mature(game.settings, scenario))


def settings_for_a_replay(game: Game) -> Settings:
    return for_another_game(game.settings).but(told_mature=bool(game.campaign and game.campaign.mature))


def _inherited(game: Game, roster: tuple[OwnHero, ...], campaign: Campaign | None) -> dict[str, object]:
    """A campaign keeps its host, whoever opens its next lobby."""
    host = {"host": game.host} if campaign and game.admits(game.host) else {}
    return {"roster": roster, "campaign": campaign, "barred": game.barred, **host}


async def play_again(tables: Tables, game: Game, scenario: Scenario, actor: Actor, channel: int | None) -> Table:
    """Everyone who joins has the hero that they began it with. An onlooker's game cannot reach earlier adventures."""
    game = game.but(barred=await tables.services.store.campaigns.barred(game))
    kept = _inherited(game, carrying.as_they_began(game), game.campaign if carrying.is_member(game, actor) else None)
    settings = settings_for_a_replay(game)
    return await tables.open(scenario, actor.person, settings, guild=game.guild, channel=channel, inherited=kept)


async def open_sequel(tables: Tables, game: Game, scenario: Scenario, actor: Actor, channel: int | None) -> Table:
    """`actor.moderator` must speak of the finished game's channel."""
    store, game = tables.services.store, await tables.with_history(game)
    game = game.but(barred=await store.campaigns.barred(game))
    carrying.require_member(game, actor)
    if (head := await store.games.turn(game.id, game.head)) is None or not carrying.can_go_on(game, head):
        over = game.status == "ended"
        raise Refused("This story cannot have a sequel." if over else "Play this adventure to its end first.")
    head, settings = replay.amended(game, scenario, head), settings_for_a_sequel(game, scenario)
    carried = carrying.carried(game, scenario, head.state, await store.campaigns.fallen(game.id))
    before = game.campaign
    campaign = Campaign(
        title=before.title if before else scenario.title,
        number=before.number + 1 if before else 2,
        earlier=(*(before.earlier if before else ()), game.id),
        mature=bool(settings.told_mature),
    )
    interlude = Interlude(legacy=await legacy.of(store, game, scenario, head, carried))
    kept = _inherited(game, carried.roster, campaign) | {"interlude": interlude, "ballot": hooks.open_ballot(game)}
    # With no channel, this is the terminal, where a seed makes the whole campaign repeatable.
    seed = None if channel else f"{game.seed}+"
    return await tables.open(
        scenario, actor.person, settings, guild=game.guild, channel=channel, seed=seed, inherited=kept, follows=game
    )


class CampaignMoves:
    def __init__(self, moves: Moves) -> None:
        self._table = moves.table
        self._actor = moves.actor
        self._person = moves.actor.person
        self._now = moves.table.services.now

    async def vote(self, hook: str) -> None:
        await self._table.change(lambda game: hooks.vote(game, self._table.scenario, self._person, hook, self._now()))

    async def suggest(self, premise: str) -> None:
        [text] = starting_from(tidy(premise, MAX_PREMISE)).values()
        await self._table.change(
            lambda game: hooks.suggest(game, self._table.scenario, self._person, text, self._now())
        )

    async def close_the_vote(self) -> None:
        await self._table.change(lambda game: hooks.close_early(game, self._actor))

    async def vote_again(self) -> None:
        await self._table.change(lambda game: hooks.vote_again(game, self._actor))

    async def try_again(self) -> None:
        await self._table.change(lambda game: hooks.try_again(game, self._person))

    async def advance(self, advance: str) -> None:
        table = self._table
        await table.change(
            lambda game: advances.choose(game, table.turn.state if table.head else None, self._person, advance)
        )
