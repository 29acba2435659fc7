"""How a game looks in its channel."""

from collections.abc import Sequence

from discord import ButtonStyle, ui

from bot.game.game import Ballot, Game, PendingTurn
from bot.game.turn import Option, Plan, Turn
from bot.table.table import ShownTurn, Table
from bot.view import captions, journal
from bot.view.meter_bars import Colour, Gauge, gauges
from cogs.ui import labels, markup
from cogs.ui.markup import plain
from cogs.ui.widgets import Item, Route, button, menu, options, pages, row, small, text

Card = list[ui.LayoutView]
_CELLS: dict[Colour, str] = {"green": "🟩", "amber": "🟨", "red": "🟥", "blue": "🟦"}
_BAR = 5
# With more than this, a card would pass Discord's 40 components.
_VOTE_BUTTONS = 10
_A_ROW = 5
_MOST_FULL_BARS = 2
_TURNS_TO_LEARN = 3


def _card(table: Table, heading: Sequence[str | None], body: str, tail: Sequence[Item] = ()) -> Card:
    return pages("\n".join(filter(None, heading)), body, tail, int(table.scenario.accent[1:], 16))


def _notes(game: Game) -> list[str | None]:
    return [small(plain(note)) for note in game.notes]


def lobby(table: Table) -> Card:
    game, scenario, route = table.game, table.scenario, Route("", table.game.id)
    heading, pitch = [f"## {plain(scenario.title)}"], markup.prose(scenario.description or "")
    seats = [
        f"**{plain(seat.player.name)}**"
        + (f" as {plain(seat.hero.name)}, {plain(seat.hero.role)}" if seat.hero else "")
        for seat in game.seats
    ]
    if game.status != "lobby":
        return _card(table, heading, pitch, [text(*seats, *([] if table.head else _notes(game)), small("Closed"))])
    buttons = [button("Join", route.to("join"), ButtonStyle.primary)]
    buttons += [button("Choose hero", route.to("heroes"))] if scenario.heroes else []
    buttons.append(button("More", route.to("more")))
    remote = table.services.queue.server.remote
    tail = [
        ui.Separator(),
        text(*seats or ["Nobody has joined yet."]),
        text(
            small(labels.summary(game.settings, scenario)),
            small("The story, and what you type into it, is sent to a model server off this bot's machine.")
            if remote
            else None,
            small(f"{plain(game.host.name)} hosts, and presses Begin. Friends can join later too."),
        ),
        row(*buttons),
        row(button("Begin", route.to("begin"), ButtonStyle.success), button("Settings", route.to("settings"))),
    ]
    return _card(table, heading, pitch, tail)


def _heading(table: Table, number: int, plan: Plan) -> list[str | None]:
    title = plain(table.scenario.title)
    lines = [small(f"Turn {number} · {title}") if number else f"## {title}"]
    lines += [f"> **{plain(said.hero or said.author.name)}:** “{plain(said.text)}”" for said in plan.said]
    # Heroes who try the same thing share its line, and each roll says whose it is.
    for option in dict.fromkeys(act.option for act in plan.acts):
        acts = [act for act in plan.acts if act.option == option]
        heroes = ", ".join(act.hero for act in acts if act.hero)
        by = f" · from {plain(option.author.name)}" if option.author else ""
        lines.append(f"> **{plain(captions.deed(acts[0].but(hero=heroes)))}**{by}")
        for act in (act for act in acts if act.roll):
            whose = f"{plain(act.hero)}: " if act.hero and len(acts) > 1 else ""
            lines.append(f"> 🎲 {whose}{captions.roll(act)}")
    return lines


def _recap(game: Game) -> list[str | None]:
    return [f"**Previously**\n{markup.prose(game.recap)}\n"] if game.recap else []


def telling(table: Table, pending: PendingTurn, *, hidden: bool, stalled: bool = False) -> Card:
    game, route = table.game, Route("", table.game.id, pending.id)
    heading = [*_recap(game), *_heading(table, table.turn.number + (pending.reason == "vote"), pending.plan)]
    streamed, tail = "" if hidden else table.streamed, []
    if game.paused:
        status, tail = "⏸️ Paused.", [row(button("Resume", route.to("pause", 0)), button("More", route.to("more")))]
    elif pending.error and not (table.turn_writer.job and table.turn_writer.job.running):
        hope = ", and the story carries on by itself once that is mended" if pending.retries_itself else ""
        status = f"⚠️ {plain(pending.error)}\n-# Your choice is kept{hope}."
        tail = [row(button("Try again", route.to("try_again"), ButtonStyle.primary), button("More", route.to("more")))]
    elif stalled and table.turn_writer.job and table.turn_writer.job.running:
        status = "-# The model server has gone quiet. Still waiting for it."
    else:
        status = "" if streamed else f"-# {captions.waiting(table.turn_writer.job)}"
    footer = [text(status, *_notes(game))] if status or game.notes else []
    return _card(table, heading, f"{markup.prose(streamed)} ▌" if streamed else "", [*footer, *tail])


def _bar(gauge: Gauge) -> str:
    cells, change = gauge.cells(_BAR), f" ({gauge.change:+})" if gauge.change else ""
    value = "down" if gauge.hero and gauge.value == 0 else gauge.value
    name = plain(gauge.name[0].upper() + gauge.name[1:])
    return f"{_CELLS[gauge.colour] * cells}{'⬛' * (_BAR - cells)} {name} **{value}**{change}"


def _bars(shown: list[Gauge]) -> list[str]:
    """A large party's unhurt heroes share a line, so that a phone shows the story and the options together."""
    unhurt = [gauge for gauge in shown if gauge.hero and gauge.fill == 1 and not gauge.change]
    if len(unhurt) <= _MOST_FULL_BARS:
        return [*map(_bar, shown)]
    names = ", ".join(gauge.name for gauge in unhurt)
    return [*(_bar(gauge) for gauge in shown if gauge not in unhurt), _bar(unhurt[0]._replace(name=names))]


def _gauges(table: Table, scene: ShownTurn, *, current: bool) -> list[Gauge]:
    party = table.game.party if current else scene.turn.plan.party
    return gauges(table.scenario, table.game.settings, scene.turn.state, scene.before, party)


def _status(table: Table, scene: ShownTurn) -> list[Item]:
    state, finds = scene.turn.state, captions.finds(scene.turn.claims)
    whereabouts = [f"📍 {plain(state.location)}"] if state.location else []
    whereabouts += [f"🎒 {plain(', '.join(state.inventory))}"] if state.inventory else []
    corrected = f"Narration corrected by {plain(editor.name)}" if (editor := scene.turn.corrected_by) else None
    lines = [*_bars(_gauges(table, scene, current=True)), finds and f"✨ {plain(finds)}"]
    if scene.turn.number == 0:
        lines.append(small(plain(captions.stakes(table.scenario, table.game.settings))) or "")
    lines += [small("  ".join(whereabouts)) or "", small(corrected) or ""]
    return [ui.Separator(), text(*lines)] if any(lines) else []


def _option(game: Game, scene: ShownTurn, ballot: Ballot, number: int, option: Option) -> str:
    voters = [seat.player.name for seat in game.seats if ballot.votes.get(seat.player.id) == option.place]
    about = [captions.odds(game, scene.turn.state, option)]
    if option.author:
        hero = captions.at_risk(game, scene.turn.state, option)
        about += [f"from {option.author.name}", f"{hero} takes the risk" if hero not in (None, ballot.lead) else ""]
    about.append((voters and f"✓ {', '.join(voters)}") or "")
    lines = f"**{number}** · {plain(option.text)}", small(plain(" · ".join(filter(None, about))))
    return "\n".join(filter(None, lines))


def _vote_button(ballot: Ballot, route: Route, number: int, option: Option) -> Item:
    """In a row of their own: on a phone, a button beside its option drops below it and seems to belong to the next."""
    count = ballot.count(option.place)
    label = f"{option.text if option.kind == 'finale' else number} {'✓' * count}".strip()
    return button(label, route.to("vote", option.place), ButtonStyle.primary if count else ButtonStyle.secondary)


def _countdown(game: Game, turn: Turn, ballot: Ballot) -> str:
    if ballot.deadline is None:
        then = " The countdown starts with the first vote." if len(game.active) > 1 else ""
        return f"Press a number to choose.{then}" if turn.number < _TURNS_TO_LEARN and ballot.options else ""
    waiting = ", ".join(seat.player.name for seat in game.active if seat.player.id not in ballot.votes)
    return f"Waiting for {plain(waiting)} · closes <t:{round(ballot.deadline)}:R>"


def open_vote(table: Table, scene: ShownTurn, ballot: Ballot) -> Card:
    game, scenario, turn = table.game, table.scenario, scene.turn
    route = Route("", game.id, turn.id)
    heading, body = [*_recap(game), *_heading(table, turn.number, turn.plan)], markup.prose(turn.narration)
    more = [button("Journal", route.to("journal")), button("More", route.to("more"))]
    if game.paused:
        resume = button("Resume", route.to("pause", 0), ButtonStyle.primary)
        return _card(
            table, heading, body, [*_status(table, scene), text("⏸️ Paused.", *_notes(game)), row(resume, *more)]
        )
    everyone = game.settings.mode == "everyone"
    aim = journal.goal(scenario, game, turn.state)
    whose = "Everyone chooses their own action" if everyone else "What do you do?"
    if ballot.lead and not everyone:
        whose = f"What does {plain(ballot.lead)} do?"
    player = next((seat.player.name for seat in game.seats if seat.hero and seat.hero.name == ballot.lead), None)
    at_risk = f"{plain(player)}'s hero takes the risk" if player and scenario.dice and not everyone else None
    tail = [*_status(table, scene), ui.Separator()]
    tail.append(text(aim and f"🎯 {plain(aim)}", f"**{whose}**", small(at_risk if len(game.party) > 1 else None)))
    numbered = list(enumerate(ballot.options, 1))
    tail += [text(_option(game, scene, ballot, *each)) for each in numbered[:_VOTE_BUTTONS]]
    votes = [_vote_button(ballot, route, *each) for each in numbered[:_VOTE_BUTTONS]]
    tail += [row(*votes[start : start + _A_ROW]) for start in range(0, len(votes), _A_ROW)]
    rest = {option.place: f"{number} · {option.text}" for number, option in numbered[_VOTE_BUTTONS:]}
    footer = [_option(game, scene, ballot, *each) for each in numbered[_VOTE_BUTTONS:]]
    footer += [f"💬 **{plain(said.hero or said.author.name)}:** “{plain(said.text)}”" for said in ballot.said]
    # Apart, so that the countdown stays with the buttons when a crowded card runs on to another message.
    tail += [text(*lines) for lines in (footer, [small(_countdown(game, turn, ballot)), *_notes(game)]) if any(lines)]
    if rest:
        tail.append(menu("Vote for one of these…", route.to("vote"), options(rest)))
    if any(option.kind == "finale" for option in ballot.options):
        return _card(table, heading, body, [*tail, row(*more)])
    tail.append(row(button("Something else…", route.to("write")), *more))
    if controls := {str(index): control.label for index, control in enumerate(scenario.controls)}:
        tail.append(menu("Steer the story…", route.to("direct"), options(controls)))
    return _card(table, heading, body, tail)


def closed(table: Table, scene: ShownTurn, then: Turn | PendingTurn | None) -> Card:
    turn = scene.turn
    changes = [f"{g.name} {g.change:+}" for g in _gauges(table, scene, current=False) if g.change]
    lines = [small(plain(" · ".join(filter(None, [turn.state.location, *changes, captions.finds(turn.claims)]))))]
    # When several act, no option won, and the next card opens with them all.
    if then and len(then.plan.acts) == 1:
        how = captions.verdict(then.verdict)
        lines.append(f"➜ **{plain(then.plan.acts[0].option.text)}**" + (f" ({how})" if how else ""))
    tail = [text(*lines)] if any(lines) else []
    return _card(table, _heading(table, turn.number, turn.plan), markup.prose(turn.narration), tail)


def last(table: Table, scene: ShownTurn, run: Sequence[str]) -> Card:
    game, turn = table.game, scene.turn
    route = Route("", game.id, turn.id)
    again = button("Play Again", route.to("again"), ButtonStyle.primary)
    if ending := turn.plan.ending:
        verdict = [f"## {'🏆 Victory' if ending.outcome == 'win' else '💀 Defeat'}: {plain(ending.title)}"]
    else:
        verdict = [f"**{plain(game.notes[-1])}**"]
    if game.status == "shelved":
        again = button("Pick it up again", route.to("pick_up"), ButtonStyle.primary)
    tail = [
        *_status(table, scene),
        ui.Separator(),
        text(*verdict, *map(plain, run)),
        row(again, button("Export", route.to("export")), *([button("More", route.to("finale"))] if ending else [])),
    ]
    return _card(table, _heading(table, turn.number, turn.plan), markup.prose(turn.narration), tail)
