"""What a finished adventure leaves to its sequel, as things stood at its very end."""

from bot.game.campaign_records import Legacy
from bot.game.course.course import Course
from bot.game.game import Game
from bot.game.play.campaign import carrying
from bot.game.scenario import Scenario
from bot.game.story.characters import NOT_YET_MET_AGAIN, Character
from bot.game.turn import Turn
from bot.narrator import recall
from bot.narrator.quoting import clip
from bot.narrator.text import sentences
from bot.store.store import Store
from bot.view import captions

_FINALE_BYTES = 400
_DEEDS = 8
_THREADS = 4


def _verdict(head: Turn) -> str:
    ending = head.plan.ending
    return f"It ended in {captions.victory(ending).lower()}: {ending.title}." if ending else "They left it unfinished."


async def _memory(store: Store, game: Game, scenario: Scenario, head: Turn, person: Character) -> str:
    """From the narration alone, since a player's own words must stay where they can be erased."""
    told = await store.campaigns.last_told_of(game.id, person.name, head.number + (game.telling is None))
    scene = " ".join([sentence for sentence in sentences(told) if person.name in sentence][:2])
    where = f" at {person.place}" if person.place else ""
    deeds = "".join(f" {deed}." for deed in person.history[-2:])
    return clip(f'{person.name} met the heroes{where} in "{scenario.title}".{deeds} {_verdict(head)} {scene}', 400)


async def of(store: Store, game: Game, scenario: Scenario, head: Turn, carried: carrying.Carried) -> Legacy:
    """No chapter's summary is used, since each was written while there was still something to do."""
    ending = head.plan.ending
    [opening] = await store.games.turns(game.id, 0, 0)
    # The goals on the last ballot, since one that the finale opened was never shown.
    last_ballot = await store.games.turn(game.id, head.parent) or head
    goals = [each.goal for each in Course(scenario, game.settings).open_goals(last_ballot.state)]
    won = ending is not None and ending.outcome == "win"
    undone = [goal.text for goal in goals if goal.text not in head.plan.achieved and (goal.side or not won)]
    finale = "" if game.telling else recall.shortened(head.narration, _FINALE_BYTES)
    epilogue = recall.shortened(ending.epilogue or "", _FINALE_BYTES) if ending else ""
    met = [person for person in head.state.characters if person.scene != NOT_YET_MET_AGAIN]
    memories = {person.name: await _memory(store, game, scenario, head, person) for person in met}
    return Legacy(
        title=scenario.title,
        pitch=scenario.description or "",
        ending=clip(f"{_verdict(head)} {epilogue or finale}", 1000),
        lost=ending is not None and not won,
        story=finale if epilogue else "",
        deeds=(*await store.campaigns.achieved(game.id), *(f"{each.name} died" for each in met if each.dead))[-_DEEDS:],
        threads=tuple(undone[:_THREADS]) if scenario.scenes or last_ballot.state.detour else (),
        pack=carried.pack,
        found=carrying.found(opening.state, head.state, game.party),
        left_behind=carried.left_behind,
        cast=carrying.cast(game, scenario, head.state, memories),
    )
