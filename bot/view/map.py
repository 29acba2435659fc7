"""Where the party has been and the ways that it has seen, as a picture for a phone and as words."""

import io
import textwrap
from contextlib import suppress
from functools import cache
from itertools import islice
from statistics import fmean
from typing import NamedTuple

import networkx
from PIL import Image, ImageDraw, ImageFont

from bot.game.story.state import State
from bot.game.story.world import Place

_COLUMNS = 3
_BOX, _GAP = (300, 120), (54, 56)
_TEXT, _LINES = 30, 3
# Past this, the places nearest to the party are drawn.
_MOST_DRAWN = 60
_PAPER, _INK, _FAINT, _HERE = "#f6efe0", "#33291c", "#8a7d68", "#ffc857"
_ROUTES = ("#7a5c2e", "#2f6f8f", "#a8443a", "#4d7c3a")

Cell = tuple[int, int]
"""A column and a row."""


class MapView(NamedTuple):
    graph: "networkx.Graph[str]"
    """By name, in the order in which the party learnt of them."""
    visited: frozenset[str]
    here: str | None

    @property
    def lines(self) -> list[str]:
        """All that the picture says."""
        numbers = {name: number for number, name in enumerate(self.graph, 1)}
        notes = {name: " (not yet visited)" for name in self.graph if name not in self.visited}
        notes |= {self.here or "": " (you are here)"}
        ways = {name: ", ".join(map(str, sorted(numbers[to] for to in self.graph[name]))) for name in self.graph}
        return [f"{n} {name}{notes.get(name, '')}{ways[name] and f' → {ways[name]}'}" for name, n in numbers.items()]

    @property
    def alt(self) -> str:
        return f"A map of {len(self.graph)} places. {'; '.join(self.lines)}"

    def png(self) -> bytes:
        cells, numbers = _cells(self), {name: number for number, name in enumerate(self.graph, 1)}
        rows = 1 + max((row for _, row in cells.values()), default=0)
        image = Image.new("RGB", _corner((_COLUMNS, rows)), _PAPER)
        draw = ImageDraw.Draw(image)
        for number, (one, other) in enumerate(self.graph.subgraph(cells).edges):
            upper, lower = sorted((cells[one], cells[other]), key=lambda cell: cell[::-1])
            is_direct = lower[1] - upper[1] == 1 or (lower[1] == upper[1] and lower[0] - upper[0] == 1)
            points = _direct(upper, lower) if is_direct else _round_about(upper, lower, number)
            draw.line(points, _ROUTES[0 if is_direct else 1 + number % 3], 5, "curve")
        for name, cell in cells.items():
            (x, y), ink = _corner(cell), _INK if name in self.visited else _FAINT
            fill = _HERE if name == self.here else "white" if name in self.visited else _PAPER
            draw.rounded_rectangle((x, y, x + _BOX[0], y + _BOX[1]), 18, fill, ink, 7 if name == self.here else 3)
            label = _wrapped(f"{numbers[name]} {name if _can_write(name) else ''}{' ?' * (name not in self.visited)}")
            draw.multiline_text((x + _BOX[0] / 2, y + _BOX[1] / 2), label, ink, _font(), "mm", align="center")
        file = io.BytesIO()
        image.quantize(32, Image.Quantize.FASTOCTREE).save(file, "PNG")
        return file.getvalue()


def of(state: State) -> MapView:
    graph: networkx.Graph[str] = networkx.Graph()
    graph.add_nodes_from(filter(None, [*(name for route in state.routes for name in route), state.location]))
    graph.add_edges_from(state.routes)
    visited = {Place.id_of(state.location), *(place.id for place in state.places if place.visited)}
    return MapView(graph, frozenset(name for name in graph if Place.id_of(name) in visited), state.location)


def _cells(view: MapView) -> dict[str, Cell]:
    """Rows go down by distance from the start, and each place stands as near as it can under those that lead to it."""
    graph, cells, row = view.graph, dict[str, Cell](), 0
    if len(graph) > _MOST_DRAWN and view.here:
        graph = graph.subgraph(islice(networkx.bfs_tree(graph, view.here), _MOST_DRAWN))
    for start in (name for name in view.graph if name in graph and name not in cells):
        for layer in networkx.bfs_layers(graph, start):
            above = {name: fmean([cells[n][0] for n in graph[name] if n in cells] or [1]) for name in layer}
            # Dead ends come first, so that the way on is in the last row and next to what follows.
            layer = sorted(layer, key=lambda name: graph.degree[name] > 1)
            for first in range(0, len(layer), _COLUMNS):
                names = sorted(layer[first : first + _COLUMNS], key=above.__getitem__)
                left = max(0, min(_COLUMNS - len(names), round(above[names[0]])))
                cells |= {name: (left + at, row) for at, name in enumerate(names)}
                row += 1
    return cells


def _corner(cell: Cell) -> tuple[int, int]:
    return _GAP[0] + cell[0] * (_BOX[0] + _GAP[0]), _GAP[1] + cell[1] * (_BOX[1] + _GAP[1])


def _direct(upper: Cell, lower: Cell) -> list[tuple[float, float]]:
    (x, y), (to_x, to_y), (width, height) = _corner(upper), _corner(lower), _BOX
    if y == to_y:
        return [(x + width, y + height / 2), (to_x, y + height / 2)]
    return [(x + width / 2, y + height), (to_x + width / 2, to_y)]


def _round_about(upper: Cell, lower: Cell, number: int) -> list[tuple[float, float]]:
    """Through the gaps between the boxes, in one of three lanes."""
    (x, y), (to_x, to_y), (width, height), lane = _corner(upper), _corner(lower), _BOX, 14 + 13 * (number % 3)
    start, below, side = x + width / 2 + lane, y + height + lane, to_x - lane if to_x >= x else to_x + width + lane
    end = to_x if to_x >= x else to_x + width
    return [(start, y + height), (start, below), (side, below), (side, to_y + 2 * lane), (end, to_y + 2 * lane)]


@cache
def _font() -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    """The system's own where it has one of these, since they have more letters."""
    for name in ("DejaVuSans.ttf", "arial.ttf", "Arial.ttf"):
        with suppress(OSError):
            return ImageFont.truetype(name, _TEXT)
    return ImageFont.load_default(_TEXT)


def _can_write(name: str) -> bool:
    """If not, the place shows only its number, and the list beside the picture has its name."""
    missing = bytes(_font().getmask("\uffff"))
    return all(bytes(_font().getmask(letter)) != missing for letter in name if not letter.isascii())


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 16, max_lines=_LINES, placeholder="…")
