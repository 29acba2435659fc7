"""A story laid out for reading. It draws only on what has been told, so it cannot spoil the plot."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from bot.export.pictures import Plate
from bot.export.save_format import Adventure
from bot.game.course.scenes import scene_at
from bot.game.story.heroes import Hero
from bot.game.story.state import State
from bot.game.turn import Turn
from bot.view import captions
from bot.view import map as maps
from bot.view.gauges import Gauge, gauges
from bot.view.map import MapView


class Deed(NamedTuple):
    text: str
    author: str | None
    roll: str
    face: int | None
    outcome: str | None


class BookTurn(NamedTuple):
    number: int
    asides: list[str]
    said: list[tuple[str, str]]
    deeds: list[Deed]
    passed_over: list[str]
    paragraphs: list[str]
    changes: str
    discoveries: list[str]
    picture: Plate | None = None


class Section(NamedTuple):
    number: int
    place: str | None
    goal: str | None
    passages: list[BookTurn]


class Series(NamedTuple):
    """One meter over the whole story."""

    last: Gauge
    lowest: int
    highest: int
    points: list[tuple[int, float]]
    """Turn numbers, and how full it was from 0 to 1."""


class Book(NamedTuple):
    title: str
    pitch: str | None
    accent: str
    turns: int
    heroes: list[Hero]
    parts: list[Section]
    lines: list[Series]
    verdict: str | None
    ending: str | None
    epilogue: str | None
    aims: Sequence[str]
    open_choices: list[str]
    map: MapView | None


def lay_out(save: Adventure, plates: Mapping[int, Plate] | None = None) -> Book:
    scenario, turns, head = save.scenario, save.turns, save.turns[-1]
    befores = [None, *turns[:-1]]
    readings = [
        gauges(scenario, save.settings, turn.state, before.state if before else None, turn.plan.party)
        for before, turn in zip(befores, turns, strict=True)
    ]
    passages = list(map(_passage, turns, befores, readings))
    if plates:
        passages = [each._replace(picture=plates.get(turn.id)) for each, turn in zip(passages, turns, strict=True)]
    parts = []
    for number, (first, end) in enumerate(pairwise([*_chapter_starts(save), len(turns)]), 1):
        turn = turns[first]
        goals = scene_at(scenario, turn.state).goals
        main = [goal.text for goal in goals if not goal.side and turn.state.meets(goal.when)]
        goal = " · ".join(main) if not _is_plotless(save, turn.state) and (turn.plan.new_scene or not first) else None
        parts.append(Section(number, turn.state.location, goal, passages[first:end]))
    ending = head.plan.ending
    return Book(
        title=scenario.title,
        pitch=scenario.description,
        accent=scenario.accent,
        turns=head.number,
        heroes=list({hero.name: hero for turn in turns for hero in turn.plan.party}.values()),
        parts=parts,
        lines=_lines(readings) if head.number else [],
        verdict=captions.victory(ending) if ending else None,
        ending=ending.title if ending else None,
        epilogue=ending.epilogue if ending else None,
        aims=captions.aims(head),
        open_choices=[choice.text for choice in head.choices],
        map=drawn if len((drawn := maps.of(head.state)).graph) > 1 else None,
    )


def _chapter_starts(save: Adventure) -> list[int]:
    """The plot's own scenes while there is a plot, and the narrator's chapters beyond it."""
    starts = {0, *(turn.number for turn in save.turns if turn.plan.new_scene)}
    for chapter in save.chapters:
        follows = save.turns[chapter.last + 1 : chapter.last + 2]
        if follows and not follows[0].plan.ending and _is_plotless(save, follows[0].state):
            starts.add(chapter.last + 1)
    return sorted(starts)


def _is_plotless(save: Adventure, state: State) -> bool:
    improvised = state.detour and state.detour.sketch and (state.detour.sketch.goal or state.detour.finale)
    return not improvised and (not save.scenario.scenes or state.finished)


def _passage(turn: Turn, before: Turn | None, readings: Sequence[Gauge]) -> BookTurn:
    chosen = {act.option.text for act in turn.plan.acts}
    changes = [f"{gauge.name} {gauge.change:+}".replace(" -", " −") for gauge in readings if gauge.change]
    return BookTurn(
        number=turn.number,
        asides=[
            line for aside in turn.plan.asides if not aside.is_private for line in captions.aside_view(aside).lines
        ],
        said=[(speech.hero or speech.author.name, speech.text) for speech in turn.plan.said],
        deeds=[
            Deed(
                text=captions.action(act),
                author=act.option.author.name if act.option.author else None,
                roll=captions.roll(act),
                face=act.roll.face if act.roll else None,
                outcome=act.roll.outcome if act.roll else None,
            )
            for act in turn.plan.acts
        ],
        passed_over=[choice.text for choice in (before.choices if before else ()) if choice.text not in chosen],
        paragraphs=[line.strip() for line in turn.narration.splitlines() if line.strip()],
        changes=" · ".join(filter(None, [*changes, captions.finds(turn)])),
        discoveries=[
            *(f"✓ {goal}" for goal in turn.plan.achieved),
            *(f"Clue: {clue}" for clue in captions.clues(turn)),
        ],
    )


def _lines(readings: Sequence[Sequence[Gauge]]) -> list[Series]:
    series: dict[tuple[bool, str], list[tuple[int, Gauge]]] = {}
    for number, shown in enumerate(readings):
        for gauge in shown:
            series.setdefault((gauge.hero, gauge.name), []).append((number, gauge))
    return [
        Series(
            last=seen[-1][1],
            lowest=min(gauge.value for _, gauge in seen),
            highest=max(gauge.value for _, gauge in seen),
            points=[(number, gauge.fill) for number, gauge in seen],
        )
        for seen in series.values()
    ]
