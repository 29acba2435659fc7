from bot.game.course.course import first_state
from bot.game.dice import Roll
from bot.game.game import Actor, Game
from bot.game.person import Person
from bot.game.play import seating, voting
from bot.game.settings import Settings
from bot.game.story.items import Item
from bot.game.turn import Act, Option, Plan, Ruling, Turn
from tests.stories import CRYPT

ANN, BOB, CY, DEE = (Person(id=n, name=name) for n, name in enumerate(("Ann", "Bob", "Cy", "Dee"), 1))
HOST = Actor(ANN)
_FACES = {"triumph": 20, "success": 14, "cost": 8, "failure": 2}


def changed(record, **changes):
    """Like `but`, and it reads labels as items."""
    return type(record).model_validate(dict(record) | changes)


def labelled(value):
    """The same, with each item as its label."""
    if isinstance(value, dict):
        return {key: labelled(each) for key, each in value.items()}
    if isinstance(value, tuple | list):
        return type(value)(map(labelled, value))
    return value.label if isinstance(value, Item) else value


def at_the_opening(*players, scenario=CRYPT, seed="1", state=None, **settings):
    """A game with its first vote open, and its head."""
    game = Game(host=players[0], seed=seed, settings=Settings(**{"length": "short"} | settings))
    for player in players:
        game = seating.join(game, scenario, player)
    start = changed(first_state(scenario, seed), **state or {})
    plan = Plan(state=start, party=game.party)
    head = Turn(id=1, parent=None, number=0, plan=plan, narration="So.", choices=scenario.choices, state=start)
    game = game.but(status="playing", head=1, last_id=1)
    return game.but(ballot=voting.open_ballot(game, scenario, head, 0)), head


def plan_with(outcome, scenario=CRYPT, **changes):
    option = Option(id="1", text="Wade in", ruling=Ruling(goal=1, risk="risky"))
    roll = outcome and Roll(face=_FACES[outcome], bonus=0, target=8)
    party = scenario.heroes[:2]
    act = Act(option=option, hero=party[0].name if party else None, roll=roll)
    return Plan(acts=[act], party=party, state=first_state(scenario, "1")).but(**changes)


def written(game, head, person, text, scenario=CRYPT, **ruling):
    """The game with that action on its ballot, and ruled on."""
    game = voting.write_in(game, person, text, 0)
    [option] = voting.unruled(game.ballot)
    return voting.rule_on(game, scenario, head, option, Ruling(**ruling))
