"""What players can see of a game, as plain data. Change how it is read when the models change, never its shape."""

import json

from bot.game.course.course import Course
from bot.game.game import Actor
from bot.game.story.item_effects import Gain, Lose
from bot.game.story.items import labels
from bot.table.facades.generation import scenario_of
from bot.table.facades.views import Views
from bot.view import map as maps
from bot.view.gauges import gauges
from bot.view.views import LobbyView, TellingView, VoteView

SETTINGS = ("difficulty", "mode", "pace", "length", "rating", "reply", "style", "avoid", "seats")


def _main_goal(scene):
    return " / ".join(goal.text for goal in scene.goals if not goal.side)


def _places(state):
    """As the releases drew a road with no forks."""
    names = list(maps.of(state).graph)
    return [f"{'↓ ' * bool(n)}{name}{' ◀ here' * (name == state.location)}" for n, name in enumerate(names)]


def _goal(scenario, game, state):
    if not scenario.scenes:
        return None
    if state.finished:
        return _main_goal(scenario.scenes[state.scene])
    leading = Course(scenario, game.settings).leading_goal(state)
    return leading and leading.goal.text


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
        "heroes": [[hero.name, hero.role, hero.skill, labels(hero.belongings)] for hero in scenario.heroes],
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
        "gained": [claim.gain.label for claim in turn.claims if isinstance(claim, Gain)],
        "lost": [claim.lose.label for claim in turn.claims if isinstance(claim, Lose)],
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
            "items": labels(state.held(game.party)),
            "location": state.location,
            "places": _places(state),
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


def of_draft(draft):
    return {"author": draft.author, "can undo": draft.earlier is not None} | of_scenario(scenario_of(draft))


def _heading(heading):
    return [
        *(f"{said.hero or said.player}: {said.text}" for said in heading.said),
        *(f"{attempt.caption} {attempt.roll}".strip() for action in heading.actions for attempt in action.attempts),
    ]


def _card(turn):
    return {
        "heading": _heading(turn.heading),
        "finds": turn.finds,
        "clues": turn.clues,
        "carried": turn.carried,
        "gauges": {gauge.name: gauge.value for gauge in turn.gauges},
        "location": turn.location,
        "asides": [line for aside in turn.asides for line in aside.lines],
        "ending": turn.ending and [turn.ending.caption, *(aim.line for aim in turn.ending.aims)],
    }


def _lobby(view):
    campaign = view.campaign
    vote = campaign and campaign.interlude
    return {
        "campaign": campaign and [campaign.title, campaign.number, campaign.waiting],
        "ideas": vote and [[hook.text, hook.author, hook.voters] for hook in vote.hooks],
    }


def _person(name, lines):
    """A character's page, as the one line that released journals gave them."""
    *about, standing = lines
    where, regard = standing.split(" · ")
    notes = ", ".join([where[0].lower() + where[1:], *([regard] if regard != "neutral" else [])])
    return ": ".join([f"{name} ({notes})", *about])


async def of_cards(table):
    """The table's cards and journal."""
    views, game = Views(table), table.game
    seen, view = _lobby(views.lobby()), await views.current()
    if not isinstance(view, LobbyView):
        latest, pages = views.latest_turn(), await views.journal()
        turns = await table.services.store.games.turns(game.id, 0, table.turn.number)
        seen |= {
            "cards": [*[_card((await views.earlier(turn.id)).turn) for turn in turns[:-1]], _card(latest.turn)],
            "party": pages.party,
            "people": [_person(name, lines) for name, lines in pages.people.items()],
            "clues": pages.story.get("Clues", []),
        }
    if isinstance(view, TellingView):
        seen["being told"] = _heading(view.heading)
    if isinstance(view, VoteView):
        seen |= {
            "goals": [[goal.text, goal.done, goal.steps] for goal in view.goals],
            "here": view.people,
            "ballot": [[option.text, option.odds, option.author, option.voters] for option in view.options],
        }
    return json.loads(json.dumps(seen))


def of_sheets(table):
    """What each player of a running game sees alone."""
    views, seen = Views(table), {}
    for seat in table.game.seats if table.game.status == "playing" else ():
        sheet, advance = views.sheet(Actor(seat.player)), views.advance(Actor(seat.player))
        seen[seat.player.name] = {
            "page": sheet.page,
            "may help": sheet.may_help,
            "exchanges left": sheet.exchanges_left,
            "advance": advance and advance.chosen,
        }
    return json.loads(json.dumps(seen))
