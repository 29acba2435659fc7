"""Play thousands of games with no model, to see that they end on time and that difficulty means something.

uv run python -m tests.benchmarks.balance [--games N]
"""

import argparse
import itertools
import random
from statistics import fmean

from bot.game import seating, voting
from bot.game.game import Game
from bot.game.rules import dice, resolution
from bot.game.scenario import Choice, Hero, Scenario
from bot.game.settings import TURNS, Settings
from bot.game.state import first_state
from bot.game.turn import Person, Plan, Turn

SKILLS = ("might", "grace", "wits", "charm")
RISKS = ("safe", "safe", "risky", "risky", "bold")
LENGTHS = ("short", "medium", "long")
DIFFICULTIES = ("easy", "normal", "hard")
SCENARIO = Scenario(
    title="Balance",
    system_prompt="-",
    choices=["-"],
    dice=True,
    heroes=[Hero(name=f"Hero {n}", role="-", skill=SKILLS[n % 4]) for n in range(8)],
    beats=[{"goal": "-"}] * 5,
)


def at_random(options, pick, state, rng):
    return rng.choice(options)


def always(risk):
    def choose(options, pick, state, rng):
        suited = [option for option in options if option.risk == risk and option.kind == "story"]
        return rng.choice([option for option in options if option.kind == "rescue"] or suited or options)

    return choose


def attentive(options, pick, state, rng):
    """Plays to the hero's skill, carefully when hurt or ahead, boldly when behind."""
    hero = pick(options[0]).hero
    hurt = state.health_of(hero.name) <= dice.WOUNDED
    wanted = "safe" if hurt or state.progress >= state.clock else "bold"
    return max(
        options,
        key=lambda o: (o.kind == "rescue", o.skill == hero.skill and (not hurt or o.risk == "safe"), o.risk == wanted),
    )


def ordinary(options, pick, state, rng):
    """Half the time the story decides, and half the time the odds."""
    return rng.choice([at_random, attentive])(options, pick, state, rng)


POLICIES = {"ordinary": ordinary, "random": at_random, "attentive": attentive} | {r: always(r) for r in RISKS}


def play(seed, policy, players, **settings):
    """Returns whether the game was won, and in how many turns."""
    rng = random.Random(seed)
    people = [Person(id=n, name=str(n)) for n in range(players)]
    game = Game(host=people[0], seed=str(seed), settings=Settings(**settings))
    for person in people:
        game = seating.join(game, SCENARIO, person)
    game = game.but(status="playing")
    plan = Plan(state=first_state(SCENARIO, game.seed))
    head = Turn(id=1, parent=None, number=0, plan=plan, narration="", choices=(), state=plan.state)
    everyone = game.settings.mode == "everyone"
    while not plan.ending:
        head = head.but(choices=[CHOICES[risk, rng.choice(SKILLS)] for risk in RISKS])
        game = game.but(ballot=voting.open_ballot(game, SCENARIO, head, 0), telling=None)
        for person in people if everyone else people[:1]:

            def pick(option, game=game, head=head, player=person.id if everyone else None):
                return voting.pick_for(game, head.state, option, player)

            game = voting.vote(game, person, policy(game.ballot.options, pick, head.state, rng).place, 0)
        plan = voting.close(game, SCENARIO, head).telling.plan
        head = head.but(plan=plan, state=plan.state, number=head.number + 1)
    return plan.ending.outcome == "win", head.number


CHOICES = {(risk, skill): Choice(text="-", risk=risk, skill=skill) for risk in RISKS for skill in SKILLS}


def sample(games, policy=ordinary, players=None, **settings):
    """The share won, the share that ended within one and a half times the length, and the mean turns."""
    results = [play(seed, policy, players or seed % 5 + 1, **settings) for seed in range(games)]
    limit = 1.5 * TURNS[settings["length"]]
    return fmean(won for won, _ in results), fmean(n <= limit for _, n in results), fmean(n for _, n in results)


def calibrate(games):
    for length, (difficulty, wanted) in itertools.product(LENGTHS, zip(DIFFICULTIES, (0.85, 0.6, 0.35), strict=True)):
        low, high = 0.6, 1.6
        for _ in range(7):
            resolution.CLOCK_SPEED[length][difficulty] = middle = round((low + high) / 2, 3)
            won, _, _ = sample(games, length=length, difficulty=difficulty)
            low, high = (middle, high) if won > wanted else (low, middle)
    print(resolution.CLOCK_SPEED)


def report(games):
    print("| Length | Difficulty | Won | Ended in time | Mean turns |\n|-|-|-|-|-|")
    for length, difficulty in itertools.product(LENGTHS, DIFFICULTIES):
        won, in_time, turns = sample(games, length=length, difficulty=difficulty)
        print(f"| {length} | {difficulty} | {won:.0%} | {in_time:.1%} | {turns:.1f} |")
    rows = {name: {"policy": policy} for name, policy in POLICIES.items()}
    rows |= {f"{n} at the table": {"players": n} for n in (1, 2, 5)} | {"everyone acts": {"mode": "everyone"}}
    print("\n| Short games won | Easy | Normal | Hard |\n|-|-|-|-|")
    for name, row in rows.items():
        won = (sample(games, length="short", difficulty=difficulty, **row)[0] for difficulty in DIFFICULTIES)
        print(f"| {name} | {' | '.join(f'{share:.0%}' for share in won)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000, help="games for each figure")
    parser.add_argument("--calibrate", action="store_true", help="search for the clock speeds, then report")
    arguments = parser.parse_args()
    if arguments.calibrate:
        calibrate(arguments.games)
    report(arguments.games)
