"""What players may look up, as plain text. It draws only on what has been told, so it cannot spoil the plot."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from bot.game import matching
from bot.game.course import presence
from bot.game.course.course import Course
from bot.game.game import Game
from bot.game.play import voting
from bot.game.rules import rulings
from bot.game.scenario import Scenario
from bot.game.story.characters import REGARD
from bot.game.story.items import labels
from bot.game.story.state import State
from bot.game.turn import Act, Turn
from bot.narrator.chapters import Chapter
from bot.view import sheet

Page = Mapping[str, Sequence[str]]
"""Lines under headings."""
RECENT_CHAPTERS = 4
_BEHIND = 10


class JournalView(NamedTuple):
    title: str
    story: Page
    party: Page
    places: Sequence[str]
    """The lines of a map."""
    facts: Mapping[int, str]
    """The pinned ones, by id."""
    summary: str | None
    """What the narrator is told of the story so far, once a chapter has closed."""


def party(scenario: Scenario, game: Game, state: State) -> Page:
    page: dict[str, list[str]] = {}
    for seat in game.seats:
        if hero := seat.hero:
            player = f"Played by {seat.player.name}{', sitting out' if seat.benched else ''}"
            about = sheet.about(Course(scenario, game.settings), state, hero)
            page[f"{hero.name}, {hero.role}"] = [player, *about] if len(game.seats) > 1 else about
    page = page or {"At the table": [", ".join(seat.player.name for seat in game.seats)]}
    return page | ({"In the pack": [", ".join(labels(state.inventory))]} if state.inventory else {})


def places(state: State) -> list[str]:
    """A map, drawn as a tree from where the story began."""
    paths: dict[str, list[str]] = defaultdict(list)
    for here, there in state.routes:
        paths[here].append(there)
        paths[there].append(here)
    seen: set[str] = set()

    def draw(place: str, branch: str, indent: str) -> Iterator[str]:
        yield f"{branch}{place}{' ◀ here' if place == state.location else ''}"
        onward = [other for other in paths[place] if other not in seen]
        seen.update(onward)
        for other in onward:
            # A road with no forks stays in one column, which a phone has room for.
            if len(onward) == 1:
                yield from draw(other, f"{indent}↓ ", indent)
            elif other == onward[-1]:
                yield from draw(other, f"{indent}└ ", f"{indent}  ")
            else:
                yield from draw(other, f"{indent}├ ", f"{indent}│ ")

    lines: list[str] = []
    for start in list(paths) or filter(None, [state.location]):
        if start not in seen:
            seen.add(start)
            lines += draw(start, "", "")
    return lines


def pages(
    scenario: Scenario, game: Game, state: State, recap: str, chapters: Sequence[Chapter], facts: Mapping[int, str]
) -> JournalView:
    story = _story(Course(scenario, game.settings), state, recap, chapters, facts)
    summary = chapters[-1].so_far if chapters else None
    return JournalView(
        scenario.title,
        story,
        party(scenario, game, state),
        places(presence.introduced(Course(scenario, game.settings), state)),
        facts,
        summary,
    )


def _people(course: Course, state: State, noted: Sequence[str]) -> list[str]:
    """`noted` are those whom the last chapter's summary lists."""
    met, here = presence.introduced(course, state).characters, presence.present(course, state)
    lines = []
    for each in reversed(met):
        where = "dead" if each.dead else "here" if each in here else each.place and f"met at {each.place}"
        notes = ", ".join(filter(None, [where, REGARD[each.regard] if each.regard else None]))
        lines.append(f"{each.name}{f' ({notes})' if notes else ''}{f': {each.about}' if each.about else ''}")
    return [
        *lines,
        *(line for line in noted if not any(matching.names(line[:40], name) for each in met for name in each.names)),
    ]


def _story(course: Course, state: State, recap: str, chapters: Sequence[Chapter], facts: Mapping[int, str]) -> Page:
    aims = dict.fromkeys(filter(None, [course.aim(state), *(each.goal.text for each in course.open_goals(state))]))
    page = {
        "The story so far": [recap],
        "Pinned facts": list(facts.values()),
        "Clues": list(state.clues),
        "Open threads": [*aims, *(chapters[-1].threads if chapters else ())],
        "People": _people(course, state, chapters[-1].people if chapters else ()),
        "Lately": [f"Turns {chapter.first}–{chapter.last}: {chapter.text}" for chapter in chapters],
    }
    return {heading: lines for heading, lines in page.items() if lines}


def look(course: Course, state: State) -> Page:
    """Where the party is, from the records alone."""
    state = presence.introduced(course, state)
    page = {
        "Place": [state.location] if state.location else [],
        "In the way": [each.obstacle for each in course.goals_here(state) if each.obstacle],
        "Here": [f"{each.name}{f': {each.about}' if each.about else ''}" for each in presence.present(course, state)],
        "Lying here": labels(state.things),
        "You can go to": [place.name for place in state.destinations],
    }
    return {heading: lines for heading, lines in page.items() if lines} or {"Place": ["The story has not said."]}


def hint(scenario: Scenario, game: Game, head: Turn, player: int) -> list[str]:
    ballot, state = voting.open_to_the_host(game), head.state
    course = Course(scenario, game.settings)
    lines = [f"Main goal: {leading.goal.text}"] if (leading := course.leading_goal(state)) else []
    own = player if game.settings.mode == "everyone" else None
    picks = [voting.pick_for(game, state, option, own) for option in ballot.options]
    suited = [(o, hero) for o, hero in picks if hero and o.ruling and o.ruling.goal and o.ruling.skill == hero.skill]
    if best := max(suited, key=lambda pick: rulings.odds(course, pick[0], pick[1], state) or 100, default=None):
        lines.append(f"{best[1].name} is good at {best[1].skill}, which helps with: {best[0].text}")
    ways = [
        way
        for goal in course.goals_here(state)
        for way in rulings.open_ways(course, goal, state, ballot.party).values()
    ]
    if hidden := [way for way in ways if not way.shown]:
        how = "with something that you carry" if any(way.uses for way in hidden) else "that is not on the ballot"
        lines.append(f"There is a better way {how}. Write an action of your own.")
    if any(0 < state.health_of(hero.name) <= rulings.WOUNDED for hero in ballot.party):
        lines.append("Wounded heroes roll worse. Everyone recovers a little between scenes.")
    if course.timed and state.clock > state.progress + _BEHIND:
        lines.append("Time is against you. Keep to the main goal: a bold success wins time back.")
    elif course.timed and any(each.goal.side for each in course.open_goals(state)):
        lines.append("There is time for an optional goal.")
    lines += [f"{meter.name.capitalize()}: {meter.meaning}" for meter in scenario.meters if meter.meaning]
    return lines or ["Anything goes: write an action of your own."]


def run_summary(turns: Sequence[Sequence[Act]]) -> list[str]:
    acts = [act for turn in turns for act in turn]
    counts = Counter(act.roll.outcome for act in acts if act.roll)
    tallies = {
        "turns": len(turns),
        "triumphs": counts["triumph"],
        "failures": counts["failure"],
        "of your own ideas": sum(act.option.kind == "written" for act in acts),
    }
    lines = [
        " · ".join(
            f"{n} {what.removesuffix('s') if n == 1 and ' ' not in what else what}" for what, n in tallies.items() if n
        )
    ]
    rolled = [(act.roll, act) for act in acts if act.roll]
    if best := max(
        (r for r in rolled if r[0].outcome != "failure"), key=lambda r: (r[0].target, r[0].face), default=None
    ):
        lines.append(f"Finest moment: {best[1].option.text}{f' ({best[1].hero})' if best[1].hero else ''}")
    if worst := max((act for act in acts if act.harm), key=lambda act: act.harm, default=None):
        lines.append(f"Hardest knock: {worst.option.text} ({worst.hero}, −{worst.harm})")
    return lines
