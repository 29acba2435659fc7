"""What players can see of a game, as plain data. Change how it is read when the models change, never its shape."""

import json

from bot.game.rules.goals import Course
from bot.game.story.effects import Gain, Lose
from bot.view import journal
from bot.view.meter_bars import gauges

SETTINGS = ("difficulty", "mode", "pace", "length", "rating", "reply", "style", "avoid", "seats")


def _main_goal(scene):
    [text] = (goal.text for goal in scene.goals if not goal.side)
    return text


def _goal(scenario, game, state):
    if not scenario.scenes:
        return None
    if state.finished:
        return _main_goal(scenario.scenes[state.scene])
    return Course(scenario, game.settings).leading_goal(state).goal.text


def _gauges(scenario, game, state):
    """A game without dice has since been given a clock."""
    shown = gauges(scenario, game.settings, state, None, game.party)
    return {gauge.name: gauge.value for gauge in shown if scenario.dice or gauge.name != scenario.clock}


def of_scenario(scenario):
    return {
        "title": scenario.title,
        "description": scenario.description,
        "opening": scenario.opening,
        "options": [choice.text for choice in scenario.choices],
        "heroes": [[hero.name, hero.role, hero.skill, list(hero.belongings)] for hero in scenario.heroes],
        "meters": [[meter.name, meter.start] for meter in scenario.meters],
        "goals": [_main_goal(scene) for scene in scenario.scenes],
        "endings": [[ending.title, ending.outcome, ending.finale] for ending in scenario.endings],
        "controls": [control.label for control in scenario.controls],
        "lore": [entry.text for entry in scenario.lore],
    }


def _of_turn(turn):
    return {
        "narration": turn.narration,
        "deeds": [[act.hero, act.option.text, act.roll and act.roll.outcome, act.harm] for act in turn.plan.acts],
        "said": [[speech.hero, speech.text] for speech in turn.plan.said],
        "gained": [claim.gain for claim in turn.claims if isinstance(claim, Gain)],
        "lost": [claim.lose for claim in turn.claims if isinstance(claim, Lose)],
    }


async def of_game(store, game_id):
    game, scenario = await store.games.load(game_id)
    head = await store.games.turn(game.id, game.head)
    seen = {
        "title": scenario.title,
        "status": game.status,
        "channel": game.channel,
        "host": game.host.name,
        "players": [[seat.player.name, seat.hero and seat.hero.name] for seat in game.seats],
        "settings": {name: getattr(game.settings, name) for name in SETTINGS},
        "notes": game.notes,
    }
    if head:
        state, ballot, memories = head.state, game.ballot, store.memories
        seen |= {
            "story": [_of_turn(turn) for turn in await store.games.turns(game.id, 0, head.number)],
            "gauges": _gauges(scenario, game, state),
            "items": state.held(game.party),
            "location": state.location,
            "places": journal.places(state),
            "goal": _goal(scenario, game, state),
            "flags": state.flags,
            "options": ballot and [[option.text, ballot.count(option.id)] for option in ballot.options],
            "said": ballot and [[speech.hero, speech.text] for speech in ballot.said],
            "decided": game.telling and [[a.option.text, a.roll.outcome] for a in game.telling.plan.acts],
            "ending": head.plan.ending and head.plan.ending.title,
            "facts": [[fact.text, fact.pinned] for fact in await memories.facts(game.id)],
            "chapters": [[c.first, c.last, c.text, c.so_far, c.people] for c in await memories.chapters(game.id)],
        }
    return json.loads(json.dumps(seen))
