"""How a table's views look in its channel."""

from collections.abc import Sequence
from itertools import groupby

from discord import ButtonStyle, ui

from bot.game.scenario import PROGRESS
from bot.game.story.world import FIRST_PURSUIT
from bot.view.gauges import Colour, Gauge
from bot.view.views import (
    AimView,
    AsideView,
    ClosedView,
    Frame,
    GoalView,
    Heading,
    LastView,
    LobbyView,
    OptionView,
    Said,
    TellingView,
    TurnView,
    VoteView,
)
from cogs.ui import campaign_cards, labels, markup
from cogs.ui.markup import plain
from cogs.ui.widgets import Item, Route, button, menu, options, pages, row, small, text, vote_button

Card = list[ui.LayoutView]
_CELLS: dict[Colour, str] = {"green": "🟩", "amber": "🟨", "red": "🟥", "blue": "🟦"}
_BAR = 5
_MOST_BARS = 3
_MOST_PIPS = 10
# With more than this, a card would pass Discord's 40 components.
_VOTE_BUTTONS = 10
_A_ROW = 5


def _card(frame: Frame, heading: Sequence[str | None], body: str, tail: Sequence[Item] = ()) -> Card:
    return pages("\n".join(filter(None, heading)), body, tail, int(frame.accent[1:], 16))


def _notes(frame: Frame) -> list[str | None]:
    return [small(plain(note)) for note in frame.notes]


def lobby(view: LobbyView) -> Card:
    frame, route = view.frame, Route("", view.frame.game)
    heading, pitch = [f"## {plain(frame.title)}"], markup.prose(view.description)
    seats = [
        f"**{plain(seat.player)}**" + (f" as {plain(seat.hero.name)}, {plain(seat.hero.role)}" if seat.hero else "")
        for seat in view.seats
    ]
    if campaign := view.campaign:
        if campaign.interlude:
            return campaign_cards.interlude(view, campaign, campaign.interlude, seats)
        heading.append(f"-# {campaign_cards.place(campaign)}")
    if not view.open:
        return _card(frame, heading, pitch, [text(*seats, *_notes(frame), small("Closed"))])
    buttons = [button("Join", route.to("join"), ButtonStyle.primary)]
    buttons += [button("Choose hero", route.to("heroes"))] if view.has_heroes else []
    buttons += campaign_cards.advance_button(campaign, route) if campaign else []
    begin = button("Begin", route.to("begin"), ButtonStyle.success)
    tail = [
        ui.Separator(),
        text(*seats or ["Nobody has joined yet."], campaign and campaign_cards.waiting(campaign)),
        text(
            small(labels.summary(view.settings, locked=view.locked)),
            small("The story, and what you type into it, is sent to a model server off this bot's machine.")
            if view.remote
            else None,
            small("The narrator is setting the scene…")
            if view.beginning
            else small(f"{campaign_cards.hosting(view)}, and presses Begin. Friends can join later too."),
        ),
        row(*buttons),
        row(begin, button("Settings", route.to("settings")), button("More", route.to("more"))),
    ]
    return _card(frame, heading, pitch, tail)


def _speech(said: Said) -> str:
    return f"**{plain(said.hero or said.player)}:** “{plain(said.text)}”"


def _heading(frame: Frame, heading: Heading) -> list[str | None]:
    title = plain(frame.title)
    lines = [small(f"Turn {heading.number} · {title}") if heading.number else f"## {title}"]
    lines += [f"> {_speech(said)}" for said in heading.said]
    for action in heading.actions:
        by = f" · from {plain(action.author)}" if action.author else ""
        lines.append(f"> **{plain(action.caption)}**{by}")
        if aim := action.attempts[0].ruling.caption:
            lines.append(f"> {small(plain(aim))}")
        for attempt in (attempt for attempt in action.attempts if attempt.roll):
            whose = f"{plain(attempt.hero)}: " if attempt.hero and len(action.attempts) > 1 else ""
            lines.append(f"> 🎲 {whose}{attempt.roll}")
    return lines


def _recap(frame: Frame) -> list[str | None]:
    return [f"**Previously**\n{markup.prose(frame.recap)}\n"] if frame.recap else []


def telling(view: TellingView, *, stalled: bool = False) -> Card:
    frame, route = view.frame, Route("", view.frame.game, view.turn)
    heading = [*_recap(frame), *_heading(frame, view.heading)]
    streamed, tail = view.streamed, []
    if frame.paused:
        status, tail = "⏸️ Paused.", [row(button("Resume", route.to("pause", 0)), button("More", route.to("more")))]
    elif view.error and not view.running:
        hope = ", and the story carries on by itself once that is mended" if view.retries_itself else ""
        status = f"⚠️ {plain(view.error)}\n-# Your choice is kept{hope}."
        tail = [row(button("Try again", route.to("try_again"), ButtonStyle.primary), button("More", route.to("more")))]
    elif stalled and view.running:
        status = "-# The model server has gone quiet. Still waiting for it."
    else:
        status = "" if streamed else f"-# {view.waiting}"
    footer = [text(status, *_notes(frame))] if status or frame.notes else []
    return _card(frame, heading, f"{markup.prose(streamed)} ▌" if streamed else "", [*footer, *tail])


def _reading(gauge: Gauge) -> str:
    name, change = plain(gauge.name[0].upper() + gauge.name[1:]), f" ({gauge.change:+})" if gauge.change else ""
    if gauge.hero:
        return f"{name} ❤️ **{gauge.value or 'down'}**{change}"
    # Its change would be taken for the steps that a goal has just gained.
    if gauge.name == PROGRESS:
        return f"{name} **{gauge.value}%**"
    return f"{name} **{gauge.value}**{'/100' * gauge.clock}{change}"


def _bar(gauge: Gauge) -> str:
    cells = gauge.cells(_BAR)
    return f"{_CELLS[gauge.colour] * cells}{'⬛' * (_BAR - cells)} {_reading(gauge)}"


def _bars(turn: TurnView) -> list[str | None]:
    """Whatever did not change shares one small line, so that a phone shows the story and the options together."""
    first = turn.heading.number == 0
    news = [g for g in turn.gauges if g.change or (first and not g.hero) or (g.hero and not g.value)]
    # The goals show the progress.
    drawn = sorted((g for g in news if g.name != PROGRESS), key=lambda g: g.hero and g.change > 0)[:_MOST_BARS]
    rest = [g for g in turn.gauges if g not in drawn and (g in news or not (g.hero and g.fill == 1))]
    rest = [g for g in rest if g.value or g.name != PROGRESS]
    return [*map(_bar, drawn), small(" · ".join(map(_reading, rest)))]


def _aside(aside: AsideView) -> str:
    if aside.listener is None:
        return f"{aside.mark} " + "\n".join(map(plain, aside.lines))
    lines = [aside.said and _speech(aside.said), f"**{plain(aside.listener)}:** {markup.prose(aside.quoted)}"]
    return "\n".join(f"> {line}" for line in [*lines, small(plain(aside.caption))] if line)


def _story(turn: TurnView) -> str:
    """What is done between turns carries the scene on, so it goes with the narration."""
    runs = ((aside, len(list(run))) for aside, run in groupby(map(_aside, turn.asides)))
    asides = (f"{aside} ({times} times)" if times > 1 else aside for aside, times in runs)
    return "\n\n".join([markup.prose(turn.narration), *asides])


def _discoveries(turn: TurnView) -> list[str]:
    return [*(f"✅ **{plain(goal)}**" for goal in turn.achieved), *(f"🔎 {plain(clue)}" for clue in turn.clues)]


def _goal(place: int, goal: GoalView, *, opening: bool) -> str:
    left = goal.steps - goal.done
    pips = "●" * goal.done + "○" * left if goal.steps <= _MOST_PIPS else f"{goal.done}/{goal.steps}"
    change = f" ({goal.change:+})" if goal.change else ""
    line = f"{goal.mark} {plain(goal.text)} {pips}{change}"
    if goal.elsewhere:
        return f"-# {line} · at {plain(goal.elsewhere)}"
    if goal.kind != "side":
        line += f"\n🚧 **{plain(goal.obstacle)}**" if goal.obstacle else ""
        # Main goals come first, and any one of them closes the scene.
        return f"*or* {line}" if place else line
    line += f" · {plain(goal.obstacle)}" if goal.obstacle and (goal.done or goal.number >= FIRST_PURSUIT) else ""
    if opening:
        return f"{line} · optional"
    return line if goal.change else f"-# {line}"


def _goals(view: VoteView) -> list[str]:
    opening = view.turn.heading.number == 0
    lines = [f"-# To win: {plain(view.distant_aim)}"] if view.distant_aim else []
    lines += [_goal(place, goal, opening=opening) for place, goal in enumerate(view.goals)]
    if opening and view.goals:
        lines.append("-# Each circle is something in the way, and one success clears it.")
    return lines


def _block(*lines: str | None) -> list[Item]:
    return [ui.Separator(), text(*lines)] if any(lines) else []


def _status(turn: TurnView) -> list[Item]:
    opening = turn.heading.number == 0
    return _block(
        *_discoveries(turn),
        turn.finds and f"📝 {plain(turn.finds)}",
        small(f"📍 {plain(turn.location)}" if turn.location and turn.moved else None),
        small(f"🎒 {plain(', '.join(turn.pack))}" if turn.pack and opening else None),
        *_bars(turn),
        small(plain(turn.stakes) if opening else None),
        small(turn.corrected_by and f"Narration corrected by {plain(turn.corrected_by)}"),
    )


def _option(option: OptionView) -> str:
    about = [
        option.ruling.brief if option.ruling else option.odds,
        option.author and (f"{option.author} can reword it" if option.is_impossible else f"from {option.author}"),
        option.at_risk and f"{option.at_risk} takes the risk",
        f"✓ {', '.join(option.voters)}" if option.voters else None,
    ]
    words = f"~~{plain(option.text)}~~" if option.is_impossible else plain(option.text)
    lines = f"**{option.number}** · {words}", small(plain(" · ".join(filter(None, about))))
    return "\n".join(filter(None, lines))


def _vote_button(route: Route, option: OptionView) -> Item:
    """In a row of their own: on a phone, a button beside its option drops below it and seems to belong to the next."""
    return vote_button(option.text if option.finale else str(option.number), option.votes, route.to("vote", option.id))


def _tip(view: VoteView) -> str:
    """Each of the first turns explains one more button."""
    press = "Press" if view.alone or view.everyone_acts else "Everyone votes: press"
    tips = [
        f"{press} a number, or write your own with Something else…",
        *(["Sheet shows your hero and what they carry, to you alone."] if view.party else []),
        "Talk… speaks to anyone in the scene, and takes no turn.",
    ]
    is_ordinary = view.options and not view.options[0].finale
    return tips[number] if is_ordinary and (number := view.turn.heading.number) < len(tips) else ""


def _countdown(view: VoteView) -> str:
    if view.deadline is None:
        return _tip(view)
    if not view.waiting_for:
        return "Waiting for the narrator's ruling…"
    return f"Waiting for {plain(', '.join(view.waiting_for))} · closes <t:{round(view.deadline)}:R>"


def open_vote(view: VoteView) -> Card:
    frame, turn = view.frame, view.turn
    route = Route("", frame.game, turn.id)
    heading, body = [*_recap(frame), *_heading(frame, turn.heading)], _story(turn)
    more = [
        button("Sheet", Route("sheet", frame.game)),
        button("Journal", route.to("journal")),
        button("More", route.to("more")),
    ]
    if frame.paused:
        resume = button("Resume", route.to("pause", 0), ButtonStyle.primary)
        return _card(frame, heading, body, [*_status(turn), text("⏸️ Paused.", *_notes(frame)), row(resume, *more)])
    whose = "Everyone chooses their own action" if view.everyone_acts else "What do you do?"
    if view.lead and not view.everyone_acts:
        player = f" ({view.player_at_risk})" if view.player_at_risk else ""
        whose = f"What does {plain(view.lead + player)} do?"
    first, rest = view.options[:_VOTE_BUTTONS], view.options[_VOTE_BUTTONS:]
    tail = [*_status(turn), *_block(*_goals(view)), *_block(f"**{whose}**", *map(_option, first))]
    votes = [_vote_button(route, option) for option in first if not option.is_impossible]
    finale = any(option.finale for option in view.options)
    # These share a row with the numbers that the first has no room for, which saves a line on a phone.
    own = [] if finale else [button("Something else…", route.to("write")), button("Talk…", route.to("talk_form"))]
    later = [*votes[_A_ROW:], *own]
    tail += [row(*each) for each in (votes[:_A_ROW], later[:_A_ROW], later[_A_ROW:]) if each]
    footer = [*map(_option, rest), *(f"💬 {_speech(said)}" for said in view.said)]
    # Apart, so that the countdown stays with the buttons when a crowded card runs on to another message.
    tail += [text(*lines) for lines in (footer, [small(_countdown(view)), *_notes(frame)]) if any(lines)]
    if names := {option.id: f"{option.number} · {option.text}" for option in rest if not option.is_impossible}:
        tail.append(menu("Vote for one of these…", route.to("vote"), options(names)))
    tail.append(row(*more, *([] if finale else [button("Look around", Route("look", frame.game))])))
    if not finale and (controls := {str(index): label for index, label in view.controls.items()}):
        tail.append(menu("Steer the story…", route.to("direct"), options(controls)))
    return _card(frame, heading, body, tail)


def closed(view: ClosedView) -> Card:
    turn = view.turn
    changes = [f"{gauge.name} {gauge.change:+}" for gauge in turn.gauges if gauge.change]
    lines = [*_discoveries(turn), small(plain(" · ".join(filter(None, [turn.location, *changes, turn.finds]))))]
    if view.chosen is not None:
        lines.append(f"➜ **{plain(view.chosen)}**" + (f" ({view.result})" if view.result else ""))
    tail = [text(*lines)] if any(lines) else []
    return _card(view.frame, _heading(view.frame, turn.heading), _story(turn), tail)


def _aim(aim: AimView) -> str:
    return f"{'✅' if aim.met else '-# ✗'} **{plain(aim.hero)}:** {plain(aim.text)}"


def last(view: LastView) -> Card:
    frame, turn = view.frame, view.turn
    route = Route("", frame.game, turn.id)
    onward = [button("Next adventure", route.to("next"), ButtonStyle.primary)] if view.can_go_on else []
    again = button("Play Again", route.to("again"), ButtonStyle.secondary if onward else ButtonStyle.primary)
    if ending := turn.ending:
        how_it_ended = f"## {'🏆' if ending.outcome == 'win' else '💀'} {plain(ending.caption)}"
    else:
        how_it_ended = f"**{plain(frame.notes[-1])}**"
    if view.shelved:
        again = button("Pick it up again", route.to("pick_up"), ButtonStyle.primary)
    tail = [
        *_status(turn),
        *_block(how_it_ended, ending and ending.epilogue and markup.prose(ending.epilogue)),
        *(_block("**Secret aims**", *map(_aim, ending.aims)) if ending and ending.aims else ()),
        *_block(*(small(plain(line)) for line in view.run_summary)),
        row(
            *onward,
            again,
            button("Export", route.to("export")),
            *([button("More", route.to("finale"))] if ending else []),
        ),
    ]
    return _card(frame, _heading(frame, turn.heading), _story(turn), tail)
