"""Components that carry their whole meaning in their id.

No view or form is kept in memory: each is stopped before it is sent, and `router.py` answers from the id alone.
So every button and half-filled form outlives a restart.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Self

import discord
from discord import ButtonStyle, ui

from cogs.ui import markup

Item = ui.Item[Any]
DEFAULT_ACCENT = 0xC8843C
MOST_CHOICES = 25
LONGEST_LABEL = 100
_LONGEST_TITLE = 45
# Discord takes 40 in a message, and the container is one.
_MOST_COMPONENTS = 39
# Passed on every edit too, since discord.py leaves the client's default out of those.
NO_MENTIONS = discord.AllowedMentions.none()


class Route(NamedTuple):
    verb: str
    game: int = 0
    turn: int = 0
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.verb}:{self.game}:{self.turn}:{self.detail}"

    @classmethod
    def parse(cls, custom_id: str) -> Self | None:
        found = re.fullmatch(r"(?:\d+/)?([a-z_]+):(\d{1,15}):(\d{1,15}):(.*)", custom_id)
        return cls(found[1], int(found[2]), int(found[3]), found[4]) if found else None

    def to(self, verb: str, detail: object = "") -> "Route":
        return self._replace(verb=verb, detail=str(detail))


def button(label: str, route: Route, style: ButtonStyle = ButtonStyle.secondary) -> ui.Button[Any]:
    return ui.Button(label=markup.clip(label, 80), custom_id=str(route), style=style)


def vote_button(label: str, votes: int, route: Route) -> ui.Button[Any]:
    return button(f"{label} {'✓' * votes}".strip(), route, ButtonStyle.primary if votes else ButtonStyle.secondary)


def row(*items: Item) -> Item:
    return ui.ActionRow(*items)


def options(
    labels: Mapping[str, str], chosen: str | None = None, notes: Mapping[str, str] | None = None
) -> list[discord.SelectOption]:
    # A value is cut to Discord's limit, and a scenario is found by the beginning of its name.
    values = {value[:100]: value for value in labels}
    return [
        discord.SelectOption(
            label=markup.clip(labels[value], LONGEST_LABEL),
            value=cut,
            description=markup.clip(notes[value], 100) if notes and notes.get(value) else None,
            default=value == chosen,
        )
        for cut, value in values.items()
    ]


def menu(placeholder: str, route: Route, choices: list[discord.SelectOption]) -> Item:
    """A menu of any length. A panel shows a long one as several, one under another."""
    return row(ui.Select(placeholder=placeholder, custom_id=str(route), options=choices))


def _split_menu(whole: ui.Select[Any]) -> Iterator[Item]:
    for start in range(0, total := len(whole.options), MOST_CHOICES):
        part = whole.options[start : start + MOST_CHOICES]
        placeholder = f"{whole.placeholder} ({start + 1} to {start + len(part)} of {total})"
        # No two ids in a message may be alike. `Route.parse` passes over the number.
        custom_id = f"{start}/{whole.custom_id}" if start else whole.custom_id
        yield row(ui.Select(placeholder=placeholder, custom_id=custom_id, options=part))


def text(*lines: str | None) -> ui.TextDisplay[Any]:
    return ui.TextDisplay("\n".join(line for line in lines if line))


def small(line: str | None) -> str | None:
    return f"-# {line}" if line else None


def _texts(items: Iterable[Item]) -> list[ui.TextDisplay[Any]]:
    return [item for item in items if isinstance(item, ui.TextDisplay)]


def _size(items: Iterable[Item]) -> int:
    return sum(markup.length(item.content) for item in _texts(items))


def _fits(items: Sequence[Item]) -> bool:
    components = len(items) + sum(len(item.children) for item in items if isinstance(item, ui.ActionRow))
    return _size(items) <= markup.MESSAGE_LIMIT and components <= _MOST_COMPONENTS


def _sendable(items: Iterable[Item]) -> Iterator[Item]:
    """Discord refuses a whole message for one blank block of text, or one menu that is too long."""
    for item in items:
        match item:
            case ui.ActionRow(children=[ui.Select() as whole]) if len(whole.options) > MOST_CHOICES:
                yield from _split_menu(whole)
            case ui.TextDisplay() if not item.content.strip():
                pass
            case _:
                yield item


def panel(*items: Item, accent: int = DEFAULT_ACCENT) -> ui.LayoutView:
    """One message. Labels and lists that would overflow it are shortened, the longest first."""
    items = tuple(_sendable(items))
    while (excess := _size(items) - markup.MESSAGE_LIMIT) > 0:
        longest = max(_texts(items), key=lambda item: markup.length(item.content))
        size = markup.length(longest.content)
        longest.content = markup.clip(longest.content, max(size - excess, size * 3 // 4))
    view = ui.LayoutView(timeout=None).add_item(ui.Container(*items, accent_colour=accent))
    view.stop()
    return view


def pages(heading: str, body: str, tail: Sequence[Item] = (), accent: int = DEFAULT_ACCENT) -> list[ui.LayoutView]:
    """As many messages as it takes to lose no text. The tail's buttons and menus stay together, if they fit in one."""
    messages: list[list[Item]] = [[]]
    parts = [*markup.split(heading, markup.MESSAGE_LIMIT)]
    parts += markup.split(body, max(markup.MESSAGE_LIMIT // 2, markup.MESSAGE_LIMIT - markup.length(heading)))
    tail = list(_sendable(tail))
    while _size(tail) > markup.MESSAGE_LIMIT:
        first = tail.pop(next(index for index, item in enumerate(tail) if not isinstance(item, ui.ActionRow)))
        parts += [part for item in _texts([first]) for part in markup.split(item.content, markup.MESSAGE_LIMIT)]
    blocks: list[list[Item]] = [[text(part)] for part in parts]
    for block in blocks + ([tail] if _fits(tail) else [[item] for item in tail]):
        if messages[-1] and not _fits([*messages[-1], *block]):
            messages.append([])
        messages[-1] += block
    return [panel(*items, accent=accent) for items in messages]


def field(
    name: str, label: str, limit: int, *, value: str = "", hint: str | None = None, required: bool = True
) -> Item:
    style = discord.TextStyle.paragraph if limit > 100 else discord.TextStyle.short
    box: ui.TextInput[Any] = ui.TextInput(
        custom_id=name, style=style, max_length=limit, default=value or None, placeholder=hint, required=required
    )
    return ui.Label(text=label, component=box)


def choice(name: str, label: str, choices: Mapping[str, str], chosen: str | None = None) -> Item:
    """A form's menu. Choices that may be too many for one go through `Context.narrow` first."""
    chosen = next(iter(choices)) if len(choices) == 1 else chosen
    select: ui.Select[Any] = ui.Select(custom_id=name, options=options(choices, chosen))
    return ui.Label(text=label, component=select)


def form(title: str, route: Route, *fields: Item) -> ui.Modal:
    modal = ui.Modal(title=markup.clip(title, _LONGEST_TITLE), custom_id=str(route))
    for each in fields:
        modal.add_item(each)
    modal.stop()
    return modal
