"""A dungeon from Watabou's One Page Dungeon generator. Its rooms, corridors and doors are rectangles on a grid."""

from itertools import product

import networkx
from pydantic import BaseModel, Field, ValidationError

from bot.game.errors import Refused
from bot.game.plot import MAX_ROOMS
from bot.game.scenario import Scenario
from bot.library.importers.builder import ScenarioBuilder
from bot.library.importers.modules.assembly import assemble
from bot.library.importers.modules.markdown import Section
from bot.library.importers.modules.places import Link, Place
from bot.narrator.quoting import clip, one_line

_SECRET_DOOR = 6
_HALL = 25


class _Point(BaseModel):
    x: float = Field(allow_inf_nan=False)
    y: float = Field(allow_inf_nan=False)


class _Rectangle(_Point):
    w: int = Field(ge=1, le=1000)
    h: int = Field(ge=1, le=1000)
    ending: bool = False
    rotunda: bool = False

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x < self.x + self.w and self.y <= y < self.y + self.h


class _Door(_Point):
    dir: _Point
    type: int = 0


class _Note(BaseModel):
    text: str = Field(max_length=2000)
    pos: _Point


class _Dungeon(BaseModel):
    title: str = ""
    story: str = Field("", max_length=2000)
    rects: list[_Rectangle] = Field(max_length=2 * MAX_ROOMS, fail_fast=True)
    doors: list[_Door] = Field(max_length=2 * MAX_ROOMS, fail_fast=True)
    notes: list[_Note] = Field([], max_length=MAX_ROOMS, fail_fast=True)


def import_watabou(value: object, builder: ScenarioBuilder) -> Scenario:
    try:
        dungeon = _Dungeon.model_validate(value)
    except ValidationError as error:
        fault = error.errors()[0]
        raise Refused(f"This dungeon is damaged at {'.'.join(map(str, fault['loc']))}: {fault['msg']}.") from None
    doors = {(door.x, door.y) for door in dungeon.doors}
    spaces = [each for each in dungeon.rects if not (each.w == each.h == 1 and (each.x, each.y) in doors)]
    notes = [[one_line(n.text) for n in dungeon.notes if each.holds(n.pos.x, n.pos.y)] for each in spaces]
    graph = _graph(dungeon, spaces, notes)
    if not 0 < len(graph) <= MAX_ROOMS:
        raise Refused(f"A dungeon needs from 1 to {MAX_ROOMS} rooms.")
    # The way in is at the origin.
    start = min(graph, key=lambda at: abs(spaces[at].x + spaces[at].w / 2) + abs(spaces[at].y + spaces[at].h / 2))
    order = [*dict.fromkeys([*networkx.bfs_tree(graph, start), *graph])]
    names = {at: f"{_kind(spaces[at])} {number}" for number, at in enumerate(order, 1)}
    places = [Place(names[at], [Section(1, names[at], paragraphs=notes[at])]) for at in order]
    links = [Link(names[a], names[b], graph[a][b]["is_secret"]) for a, b in graph.edges]
    last = next((names[at] for at in order if spaces[at].ending), "")
    story = one_line(dungeon.story) or None
    scenario = assemble(builder.title(dungeon.title), [], places, links, last=last)
    return scenario.but(description=story and clip(story, 200), opening=story or scenario.opening, language=None)


def _graph(dungeon: _Dungeon, spaces: list[_Rectangle], notes: list[list[str]]) -> "networkx.Graph[int]":
    """The rooms. An empty corridor only joins those at its ends."""
    graph: networkx.Graph[int] = networkx.empty_graph(len(spaces))
    for door in dungeon.doors:
        one, other = (
            [at for at, each in enumerate(spaces) if each.holds(door.x + way * door.dir.x, door.y + way * door.dir.y)]
            for way in (-1, 1)
        )
        graph.add_edges_from(product(one[:1], other[:1]), is_secret=door.type == _SECRET_DOOR)
    for at, each in enumerate(spaces):
        if min(each.w, each.h) == 1 and not notes[at] and graph.degree[at] <= 2:
            ends = dict(graph[at])
            graph.remove_node(at)
            if len(ends) == 2 and at not in ends:
                graph.add_edge(*ends, is_secret=any(end["is_secret"] for end in ends.values()))
    return graph


def _kind(room: _Rectangle) -> str:
    if min(room.w, room.h) == 1:
        return "Passage"
    return "Round room" if room.rotunda else "Hall" if room.w * room.h >= _HALL else "Chamber"
