"""How a table's views look in its channel."""

from collections.abc import Sequence
from itertools import accumulate, groupby
from math import ceil

from discord import ButtonStyle, ui

from bot.game.matching import capitalised
from bot.game.scenario import PROGRESS
from bot.game.story.heroes import FULL_HEALTH
from bot.narrator.text import sentences
from bot.view.gauges import Gauge
from bot.view.views import (
    Action,
    AimView,
    AsideView,
    ClosedView,
    FoeView,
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
_BAR = 5
_A_ROW = 5
# In characters. Earlier free moves and talk are left out until the vote closes, so that nobody can bury the options.
_ASIDES_SHOWN = 420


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


def _action(action: Action) -> str:
    """Heroes who did the same thing share a line."""
    first, *others = action.attempts
    if others:
        each = (": ".join(filter(None, [plain(one.hero or ""), one.outcome.lower()])) for one in action.attempts)
        return f"> **{plain(action.text)}**\n> -# {'🎲 ' * bool(first.outcome)}{' · '.join(each)}"
    by = f"from {action.author}" if action.author and not first.hero else ""
    notes = " · ".join(filter(None, [first.outcome and f"🎲 {first.outcome}", first.ruling.caption, by]))
    return f"> **{plain(first.caption)}**" + (f"\n> {small(plain(notes))}" if notes else "")


def _heading(frame: Frame, heading: Heading, place: str | None = None) -> list[str | None]:
    title = small(f"Turn {heading.number} · {plain(place or frame.title)}{' · the vote was a tie' * heading.tie}")
    lines = [title if heading.number else f"## {plain(frame.title)}"]
    return [*lines, *(f"> {_speech(said)}" for said in heading.said), *map(_action, heading.actions)]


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
    name = plain(capitalised(gauge.name))
    if gauge.hero:
        return f"{name} is down" if not gauge.value else f"{name}'s health {gauge.value} ({gauge.change:+})"
    return f"{name} {gauge.value} (100 loses)" if gauge.clock else f"{name} {gauge.value} ({gauge.change:+})"


def _changes(turn: TurnView, *, health: bool = True) -> list[str | None]:
    """Only what has just changed. The rest is under Details."""
    changed = (each for each in turn.gauges if each.change and each.name != PROGRESS)
    readings = (_reading(each) for each in changed if health or not each.hero)
    corrected = turn.corrected_by and f"Narration corrected by {plain(turn.corrected_by)}"
    return [
        *(f"✅ **{plain(goal)}**" for goal in turn.achieved),
        *(f"🔎 {plain(clue)}" for clue in turn.clues),
        small(" · ".join(filter(None, [plain(turn.finds), *readings, corrected]))),
    ]


def _aside(aside: AsideView) -> str:
    if aside.listener is None:
        return f"{aside.mark} " + "\n".join(map(plain, aside.lines))
    lines = [aside.said and _speech(aside.said), f"**{plain(aside.listener)}:** {markup.prose(aside.quoted)}"]
    lines += [*(f"🔎 {plain(clue)}" for clue in aside.clues), small(plain(aside.caption))]
    return "\n".join(f"> {line}" for line in lines if line)


def _story(turn: TurnView, *, whole: bool = True) -> str:
    """What is done between turns carries the scene on, so it goes with the narration."""
    runs = ((aside, len(list(run))) for aside, run in groupby(map(_aside, turn.asides)))
    asides = [f"{aside} ({times} times)" if times > 1 else aside for aside, times in runs]
    sizes = accumulate(map(len, reversed(asides)))
    hidden = 0 if whole else len(asides) - max(1, sum(size <= _ASIDES_SHOWN for size in sizes))
    earlier = ["-# Earlier talk and moves are under More, in Details."] * (hidden > 0)
    return "\n\n".join([markup.prose(turn.narration), *earlier, *asides[max(0, hidden) :]])


def _block(*lines: str | None) -> list[Item]:
    return [ui.Separator(), text(*lines)] if any(lines) else []


def _goal(goal: GoalView) -> str:
    if goal.elsewhere:
        return f"-# Waiting at {plain(goal.elsewhere)}: {plain(goal.text)}"
    if goal.is_optional:
        return f"-# Optional: {plain(goal.text)}"
    return f"-# 🎯 **{plain(goal.text)}**" + (f"\n-# In the way: {plain(goal.obstacle)}" if goal.obstacle else "")


def _foe(foe: FoeView) -> str:
    cells = ceil(foe.health * _BAR / FULL_HEALTH)
    return f"{'❤️' * cells}{'🖤' * (_BAR - cells)} **{plain(foe.name)}** {plain(foe.intent)}"


def _option(option: OptionView) -> str:
    ruling, words = option.ruling, plain(f"{option.hero}: {option.text}" if option.hero else option.text)
    about = [
        ruling.note if ruling else option.odds,
        f"{option.author} can reword it" if option.is_impossible else None,
        f"from {option.author}" if option.author and not (option.hero or option.is_impossible) else None,
        f"Voted: {', '.join(option.voters)}" if option.voters else None,
    ]
    line = f"**{option.number}** {'🚶 ' * option.is_a_journey}{f'~~{words}~~' if option.is_impossible else words}"
    line += f" · {ruling.figure}" if ruling and ruling.figure else ""
    return "\n".join(filter(None, [line, small(plain(" · ".join(filter(None, about))))]))


def _choices(view: VoteView) -> list[str]:
    """Each option stands under the goal that it is for. In a fight, they stand under the foes."""
    if view.foes:
        heroes = (f"{each.name} {each.value or 'is down'}" for each in view.turn.gauges if each.hero)
        health = small(plain(f"Health, of 100: {' · '.join(heroes)}"))
        return [*map(_foe, view.foes), health or "", *map(_option, view.options)]
    by_goal: dict[int | None, list[str]] = {goal.number: [] for goal in view.goals} | {None: []}
    for option in view.options:
        by_goal[option.ruling and option.ruling.goal_number].append(_option(option))
    lines = [f"-# To win: {plain(view.distant_aim)}"] if view.distant_aim else []
    for goal in view.goals:
        heading = f"{_goal(goal).rstrip('.')}. {plain(_whose(view))}." if _asks_under(view) is goal else _goal(goal)
        lines += [heading, *by_goal[goal.number]] if by_goal[goal.number] or not goal.is_optional else []
    return [*lines, *by_goal[None]]


def _whose(view: VoteView) -> str:
    whose = "" if view.alone else "Each picks their own" if view.everyone_acts else "Everyone votes"
    return f"Vote on what {view.lead} does" if view.lead and not (view.everyone_acts or view.alone) else whose


def _asks_under(view: VoteView) -> GoalView | None:
    """Until the countdown begins, the call to vote follows the first obstacle, where it seldom needs a line."""
    first = next(iter(view.goals), None)
    has_room = first and first.obstacle and not (first.elsewhere or first.is_optional or view.foes)
    return first if has_room and view.deadline is None and _whose(view) else None


def _footer(view: VoteView) -> str:
    whose = "" if _asks_under(view) else _whose(view)
    if view.deadline is None:
        return " ".join(filter(None, [whose and f"{plain(whose)}.", plain(view.lesson)]))
    if not view.waiting_for:
        return "Waiting for the narrator's ruling…"
    return f"{plain(whose)}. Waiting for {plain(', '.join(view.waiting_for))}, closes <t:{round(view.deadline)}:R>"


def _controls(view: VoteView, route: Route) -> list[Item]:
    """The numbers are in a row of their own: on a phone, a button beside its option drops below it."""
    open_options, more = [each for each in view.options if not each.is_impossible], button("More", route.to("more"))
    if finale := next((each for each in open_options if each.finale), None):
        return [row(vote_button(finale.text, finale.votes, route.to("vote", finale.id)), more)]
    own = [button("My idea…", route.to("write")), button("Talk to…", route.to("talk_form"))]
    votes = [vote_button(str(each.number), each.votes, route.to("vote", each.id)) for each in open_options[:_A_ROW]]
    rest = {each.id: f"{each.number} · {each.text}" for each in open_options[_A_ROW:]}
    others = [menu("Vote for another…", route.to("vote"), options(rest))] if rest else []
    # Two rows fit a phone's width, and hold eight buttons at most.
    if len(votes) < _A_ROW:
        return [row(*votes, more), row(*own, button("Look", Route("look", route.game)))]
    return [row(*votes), *others, row(*own, more)]


def open_vote(view: VoteView) -> Card:
    frame, turn = view.frame, view.turn
    route = Route("", frame.game, turn.id)
    heading, body = [*_recap(frame), *_heading(frame, turn.heading, turn.location)], _story(turn, whole=False)
    if frame.paused:
        buttons = row(button("Resume", route.to("pause", 0), ButtonStyle.primary), button("More", route.to("more")))
        return _card(frame, heading, body, [text(*_changes(turn), "⏸️ Paused.", *_notes(frame)), buttons])
    spoken = (f"💬 {_speech(said)}" for said in view.said)
    # Apart, so that the countdown stays with the buttons when a crowded card runs on to another message.
    footer = text(small(_footer(view)), *_notes(frame))
    tail = [
        text(*_changes(turn, health=not view.foes), *spoken, *_choices(view)),
        *([footer] if _footer(view) or frame.notes else []),
        *_controls(view, route),
    ]
    return _card(frame, heading, body, tail)


def closed(view: ClosedView) -> Card:
    turn = view.turn
    return _card(view.frame, _heading(view.frame, turn.heading, turn.location), _story(turn), [text(*_changes(turn))])


def _aim(aim: AimView) -> str:
    return f"-# **{plain(aim.hero)}** {'met' if aim.met else 'missed'} a secret aim: {plain(sentences(aim.text)[0])}"


def last(view: LastView) -> Card:
    frame, turn = view.frame, view.turn
    route = Route("", frame.game, turn.id)
    onward = [button("Next adventure", route.to("next"), ButtonStyle.primary)] if view.can_go_on else []
    again = button("Play Again", route.to("again"), ButtonStyle.secondary if onward else ButtonStyle.primary)
    if ending := turn.ending:
        how_it_ended = f"### {'🏆' if ending.outcome == 'win' else '💀'} {plain(ending.caption)}"
    else:
        how_it_ended = f"**{plain(frame.notes[-1])}**"
    if view.shelved:
        again = button("Pick it up again", route.to("pick_up"), ButtonStyle.primary)
    tail = [
        text(*(f"🔎 {plain(clue)}" for clue in turn.clues) if ending else _changes(turn)),
        *_block(how_it_ended, ending and ending.epilogue and markup.prose(ending.epilogue)),
        text(*(small(plain(line)) for line in view.run_summary), *(map(_aim, ending.aims) if ending else ())),
        row(
            *onward,
            again,
            button("Export", route.to("export")),
            *([button("More", route.to("finale"))] if ending else []),
        ),
    ]
    return _card(frame, _heading(frame, turn.heading), _story(turn), tail)
