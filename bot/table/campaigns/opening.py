"""Opening a lobby that follows from a finished game."""

from bot.game.access import ratings
from bot.game.campaign_records import Campaign, Interlude, Legacy, OwnHero
from bot.game.errors import Refused
from bot.game.game import Actor, Game
from bot.game.play.asides import replay
from bot.game.play.campaign import carrying
from bot.game.rules.goals import Course
from bot.game.scenario import Scenario
from bot.game.settings import Settings, for_another_game
from bot.game.story.people import NOT_YET_MET_AGAIN, Acquaintance
from bot.game.turn import Turn
from bot.library.parsing.quoting import clip
from bot.narrator import recall
from bot.narrator.text import sentences
from bot.store.store import Store
from bot.table.registry import Tables
from bot.table.table import Table
from bot.view import captions

_STORY_BYTES = 700
_FINALE_BYTES = 400
_THREADS = 4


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
    interlude = Interlude(legacy=await _legacy(store, game, scenario, head, carried), voters=len(game.active))
    kept = _inherited(game, carried.roster, campaign) | {"interlude": interlude}
    # With no channel, this is the terminal, where a seed makes the whole campaign repeatable.
    seed = None if channel else f"{game.seed}+"
    return await tables.open(
        scenario, actor.person, settings, guild=game.guild, channel=channel, seed=seed, inherited=kept, follows=game
    )


def _verdict(head: Turn) -> str:
    ending = head.plan.ending
    return f"It ended in {captions.victory(ending).lower()}: {ending.title}." if ending else "They left it unfinished."


async def _memory(store: Store, game: Game, scenario: Scenario, head: Turn, person: Acquaintance) -> str:
    """From the narration alone, since a player's own words must stay where they can be erased."""
    told = await store.campaigns.last_told_of(game.id, person.name, head.number + (game.telling is None))
    scene = " ".join([sentence for sentence in sentences(told) if person.name in sentence][:2])
    where = f" at {person.place}" if person.place else ""
    return clip(f'{person.name} met the heroes{where} in "{scenario.title}". {_verdict(head)} {scene}', 400)


async def _legacy(store: Store, game: Game, scenario: Scenario, head: Turn, carried: carrying.Carried) -> Legacy:
    chapter, ending = await store.memories.latest_chapter(game.id), head.plan.ending
    [opening] = await store.games.turns(game.id, 0, 0)
    # The goals on the last ballot, since one that the finale opened was never shown.
    last_ballot = await store.games.turn(game.id, head.parent) or head
    goals = [each.goal for each in Course(scenario, game.settings).open_goals(last_ballot.state)]
    won = ending is not None and ending.outcome == "win"
    undone = [goal.text for goal in goals if goal.text not in head.plan.achieved and (goal.side or not won)]
    finale = "" if game.telling else recall.shortened(head.narration, _FINALE_BYTES)
    epilogue = recall.shortened(ending.epilogue or "", _FINALE_BYTES) if ending else ""
    met = [person for person in head.state.people if person.scene != NOT_YET_MET_AGAIN]
    memories = {person.name: await _memory(store, game, scenario, head, person) for person in met}
    return Legacy(
        title=scenario.title,
        pitch=scenario.description or "",
        ending=clip(f"{_verdict(head)} {epilogue or finale}", 1000),
        lost=ending is not None and not won,
        story=recall.shortened(chapter.so_far if chapter else opening.narration, _STORY_BYTES),
        threads=(
            *(undone if scenario.scenes or last_ballot.state.detour else ()),
            *(chapter.threads if chapter else ()),
        )[:_THREADS],
        pack=carried.pack,
        found=carrying.found(opening.state, head.state, game.party),
        left_behind=carried.left_behind,
        cast=carrying.cast(game, scenario, head.state, memories),
    )
