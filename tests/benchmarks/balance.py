"""Play thousands of games of the bundled scenarios with no model, to see that what a party does decides the story.

uv run python -m tests.benchmarks.balance [--games N] [--scenario FILE]
"""

import argparse
import itertools
import json
import random
from collections import Counter
from contextlib import suppress
from importlib import resources
from pathlib import Path
from statistics import fmean

from bot.game.asides.free_moves import Help, UseSignature
from bot.game.course import course, signatures
from bot.game.course.course import Course
from bot.game.errors import Refused
from bot.game.game import Actor, Game
from bot.game.person import Person
from bot.game.play import lifecycle, replay, seating, voting
from bot.game.rules import fights, offers, rulings
from bot.game.scenario import Choice, Scenario
from bot.game.settings import TURNS, Settings
from bot.game.story.effects import SetFlag
from bot.game.turn import Ruling

SKILLS = ("might", "grace", "wits", "charm")
RISKS = ("safe", "risky", "bold")
LENGTHS = ("short", "medium", "long")
DIFFICULTIES = ("easy", "normal", "hard")
SIDE_GOALS = 2
HURT = 45
LONG_FIGHT = 5
TARGETS = (0.85, 0.62, 0.35)


def read(file):
    return Scenario.model_validate({k: v for k, v in json.loads(file.read_text("utf-8")).items() if k != "$schema"})


def bundled():
    return [read(file) for file in sorted(resources.files("scenarios").iterdir()) if file.name.endswith(".json")]


def idle(view, rng):
    """Writes "I take a nap", which is ruled to be for no goal."""
    return


def at_random(view, rng):
    return rng.choice(view.options)


def in_a_fight(view, *, answers):
    """Attacks, unless a blow needs a guard that nobody has given it. Then one whom it is aimed at guards first."""
    options = {option.id: option for option in view.options}
    threats = fights.threats(view.course, view.state)
    hurt = [name for each in threats for name in each.foe.targets if view.state.health_of(name) <= HURT]
    needed = sum(len(each.foe.targets) for each in threats if each.kind == "heavy") or len(hurt)
    needed += len(view.party) > 1 and any(each.kind == "trick" for each in threats)
    if way := next((each for each in view.options if each.ruling.way is not None), None):
        return way
    if "r" in options and not view.votes("r"):
        return options["r"]
    is_stalling = view.state.fight.round > LONG_FIGHT and len(view.party) == 1
    return options["fguard" if answers and view.votes("fguard") < needed and not is_stalling else "fattack"]


def heedless(view, rng):
    """The same, but it attacks whatever a foe announces."""
    return thoughtful(view, rng, answers=False)


def thoughtful(view, rng, answers=True):
    """Takes the option that clears an obstacle soonest for this hero, two side goals unless behind, and care when hurt.

    It knows none of the author's hidden ways and writes no action. It does reason rightly about a decision, such as
    whom to accuse.
    """
    course, state = view.course, view.state
    if state.foes:
        return in_a_fight(view, answers=answers)
    spare_time = view.side_goals < SIDE_GOALS and state.clock < state.progress + 20

    def value(option):
        hero, goal = view.hero(option), course.open_goal(state, option.ruling.goal)
        if goal is None:
            is_needed = option.rescues or min(map(state.health_of, view.party), default=100) <= rulings.WOUNDED
            return 7 if option.kind == "rescue" and is_needed else -0.5
        if view.is_a_mistake(option, goal):
            return -1
        chance = (rulings.odds(course, option, hero, state) or 100) / 100
        hurt = hero and state.health_of(hero.name) <= rulings.WOUNDED and option.ruling.skill in ("might", "grace")
        extra = rulings.extra_time(option)
        turns = (1 + max(0, extra) + (1 - chance) * (1.5 if hurt else 0.4)) / chance + min(0, extra)
        worth = rulings.worth(option, goal) / max(0.5, turns)
        if goal.goal.side:
            return worth + 10 if spare_time else 0.01
        # At a fork, the road already begun is the shorter.
        return worth - goal.left / 2 + 5

    return max(view.options, key=lambda option: (value(option), rng.random()))


POLICIES = {"Thoughtful": thoughtful, "Random": at_random, "Idle": idle}


class View:
    """What a simulated player goes by."""

    def __init__(self, game, course, head, player, side_goals):
        self.side_goals = side_goals
        self.course, self.state, self.options = course, head.state, game.ballot.options
        self._game, self._player = game, player if game.everyone_acts else None
        self.party, self.votes = [hero.name for hero in game.party], game.ballot.count

    def hero(self, option):
        return voting.pick_for(self._game, self.state, option, self._player).hero

    def is_a_mistake(self, option, goal):
        """Whether it sets a flag that some defeat asks for, or worsens a meter that the author tied to it."""
        scenario, way = self.course.scenario, option.ruling.way
        effects = [*goal.goal.reward, *(goal.goal.ways[way].effects if way is not None else ())]
        effects = [effect for effect in effects if self.state.meets(effect.when)]
        flags = {effect.flag for effect in effects if isinstance(effect, SetFlag)}
        after = self.state.but(flags=(*self.state.flags, *flags))
        losing = (e for e in scenario.endings if e.outcome == "loss" and any(e.flags.get(flag) for flag in flags))
        good = {meter.name: {"high": 1, "low": -1}.get(meter.good, 0) for meter in scenario.meters}
        change = sum(effect.by * good[effect.meter] for effect in effects if hasattr(effect, "meter"))
        return change < 0 or any(after.meets(ending.flags) for ending in losing)


def use_moves(game, scenario, head, option):
    """Everyone helps and uses their signature move as soon as it is of use, and heals when someone is wounded."""
    for seat in game.seats:
        for kind in (UseSignature, Help):
            state = replay.amended(game, scenario, head).state
            now = replay.situation(game, scenario, state, Actor(seat.player))
            move = seat.hero and signatures.of(scenario, seat.hero)
            if kind is UseSignature and move and move.does == "heal":
                wanted = any(state.health_of(hero.name) <= 60 for hero in game.party)
            else:
                wanted = option.ruling.risk in ("risky", "bold")
            with suppress(Refused):
                game = replay.add(game, scenario, head, kind.checked(now)) if wanted else game
    return game


def worded(wanted, rng):
    """Options as a model writes them, with any risk and any skill."""
    return [
        Choice.model_construct(text="-", risk=rng.choice(RISKS), skill=rng.choice(SKILLS), goal=each and each.number)
        for each in wanted
    ]


def play(scenario, seed, policy, players, moves=False, bosses=None, **settings):
    """Returns the ending, the number of turns, and the twists that were told.

    For each fight with a boss that no author's way cut short, `bosses` is given its rounds and whether a hero fell.
    """
    rng, people = random.Random(seed), [Person(id=n, name=str(n)) for n in range(1, players + 1)]
    game = Game(host=people[0], seed=str(seed), settings=Settings(**settings))
    heroes = rng.sample(scenario.heroes, min(players, len(scenario.heroes)))
    for person, hero in itertools.zip_longest(people, heroes):
        game = seating.join(game, scenario, person, hero)
    game, head = lifecycle.begin(game, scenario, Actor(people[0]))
    course, twists, side_goals = Course(scenario, game.settings), set(), 0
    while not head.plan.ending:
        game = game.but(ballot=voting.open_ballot(game, scenario, head, 0), telling=None, asides=())
        standing = [seat.player for seat in game.seats if not seat.hero or head.state.health_of(seat.hero.name)]
        for person in standing or people if game.everyone_acts else people[:1]:
            finale = game.ballot.options[0].kind == "finale"
            if (
                option := game.ballot.options[0]
                if finale
                else policy(View(game, course, head, person.id, side_goals), rng)
            ):
                game = use_moves(game, scenario, head, option) if moves else game
                game = voting.vote(game, person, (game.ballot.option(option.id) or game.ballot.options[0]).id, 0)
            else:
                game = voting.write_in(game, person, "I take a nap", 0)
                for nap in voting.unruled(game.ballot):
                    game = voting.rule_on(game, scenario, head, nap, Ruling())
        plan = voting.close(game, scenario, replay.amended(game, scenario, head)).telling.plan
        if bosses is not None and any(foe.strength == "boss" for foe, _ in head.state.foes):
            earlier = bosses.pop()[1] if head.state.fight.round > 1 else False
            fell = any(head.state.health_of(h.name) and not plan.state.health_of(h.name) for h in plan.party)
            if all(act.option.kind in ("fight", "rescue") for act in plan.acts) or plan.state.foes:
                bosses.append((head.state.fight.round, earlier or fell))
        choices = worded(offers.after(course, plan).offers, rng)
        head = head.but(plan=plan, state=plan.state, number=head.number + 1, choices=choices)
        side_goals += len(plan.achieved) - plan.new_scene
        twists |= {plan.twist} - {None}
    return head.plan.ending, head.number, twists


def sample(scenarios, games, policy=thoughtful, players=None, **settings):
    return [
        play(scenarios[seed % len(scenarios)], seed, policy, players or seed % 5 + 1, **settings)
        for seed in range(games)
    ]


def won(results):
    return fmean(ending.outcome == "win" for ending, _, _ in results)


def in_time(results, length):
    return fmean(turns <= 1.5 * TURNS[length] for _, turns, _ in results)


def seen_before(scenarios, results):
    """The share of a game's twists that the last game of the same scenario had."""
    pairs = list(zip(results, results[len(scenarios) :], strict=False))
    return sum(len(first[2] & second[2]) for first, second in pairs) / max(1, sum(len(s[2]) for _, s in pairs))


def calibrate(scenarios, games):
    for length, (difficulty, wanted) in itertools.product(LENGTHS, zip(DIFFICULTIES, TARGETS, strict=True)):
        low, high = 0.7, 1.7
        for _ in range(7):
            course.TIME_ALLOWED[length][difficulty] = middle = round((low + high) / 2, 3)
            share = won(sample(scenarios, games, length=length, difficulty=difficulty))
            low, high = (low, middle) if share > wanted else (middle, high)
    print(course.TIME_ALLOWED)


def report(scenarios, games, lengths):
    heads = "Length", "Difficulty", "Thoughtful", "Using moves", "Random", "Idle", "Ended in time", "Mean turns"
    print(f"| {' | '.join(heads)} | Twists seen before |")
    print("|-|-|-|-|-|-|-|-|-|")
    for length, difficulty in itertools.product(lengths, DIFFICULTIES if scenarios[0].dice else ["normal"]):
        runs = [sample(scenarios, games, each, length=length, difficulty=difficulty) for each in POLICIES.values()]
        runs.insert(1, sample(scenarios, games, moves=True, length=length, difficulty=difficulty))
        cells = [f"{won(run):.0%}" for run in runs]
        cells += [f"{in_time([game for run in runs for game in run], length):.1%}"]
        cells += [f"{fmean(turns for _, turns, _ in runs[0]):.0f}", f"{seen_before(scenarios, runs[0]):.0%}"]
        print(f"| {length} | {difficulty} | {' | '.join(cells)} |")


def report_parties(scenarios, games):
    rows = {f"{n} at the table": {"players": n} for n in (1, 2, 5)} | {"Everyone acts": {"mode": "everyone"}}
    print("\n| Thoughtful short games won | Easy | Normal | Hard |\n|-|-|-|-|")
    for name, row in rows.items():
        shares = (won(sample(scenarios, games, length="short", difficulty=each, **row)) for each in DIFFICULTIES)
        print(f"| {name} | {' | '.join(f'{share:.0%}' for share in shares)} |")


def report_fights(scenarios, games):
    print("\n| Heroes | Rounds | 3 to 5 rounds | A hero falls | Games won, answering | Heedless |\n|-|-|-|-|-|-|")
    for players in range(1, 6):
        bosses = []
        answering = sample(scenarios, games, players=players, length="short", bosses=bosses)
        ignoring = sample(scenarios, games, heedless, players=players, length="short")
        rounds, fell = zip(*bosses, strict=True)
        shares = fmean(3 <= each <= 5 for each in rounds), fmean(fell), won(answering), won(ignoring)
        print(f"| {players} | {fmean(rounds):.1f} | {' | '.join(f'{share:.0%}' for share in shares)} |")


def report_endings(scenario, games):
    for name, policy in POLICIES.items():
        endings = Counter(ending.title for ending, _, _ in sample([scenario], games, policy, length=scenario.length))
        print(f"{name}: {dict(endings.most_common())}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=400, help="games for each figure")
    parser.add_argument("--scenario", type=Path, help="report on this file alone, with the endings reached")
    parser.add_argument("--calibrate", action="store_true", help="search for the time allowed, then report")
    arguments = parser.parse_args()
    if arguments.scenario:
        report([own := read(arguments.scenario)], arguments.games, dict.fromkeys(["short", own.length]))
        report_endings(own, arguments.games)
    else:
        adventures = [each for each in bundled() if each.dice]
        if arguments.calibrate:
            calibrate(adventures, arguments.games)
        report(adventures, arguments.games, LENGTHS)
        report_parties(adventures, arguments.games)
        report_fights(adventures, arguments.games)
        print("\nWithout dice\n")
        report([each for each in bundled() if not each.dice], arguments.games, ["short"])
