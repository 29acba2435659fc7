"""Working out each view from a game."""

from collections.abc import Sequence
from typing import NamedTuple

from bot.game.asides.aside import Aside
from bot.game.course import presence
from bot.game.course.course import Course
from bot.game.errors import accepts
from bot.game.game import Actor, Ballot, Game, PendingTurn
from bot.game.person import Speech
from bot.game.play import dice_and_heroes, lessons, lifecycle, replay, revision, seating, voting
from bot.game.play.campaign import carrying
from bot.game.rules import rulings
from bot.game.scenario import Scenario
from bot.game.settings import Settings
from bot.game.story.characters import REGARD
from bot.game.story.heroes import Hero
from bot.game.story.items import labels
from bot.game.story.state import State
from bot.game.turn import Act, Option, Plan, Ruling, Turn, VoteResult
from bot.view import captions, goals
from bot.view.gauges import gauges
from bot.view.views import (
    Action,
    AimView,
    Allowed,
    AttemptView,
    CharacterView,
    ClosedView,
    EndingView,
    Frame,
    Heading,
    LastView,
    LobbyView,
    OptionView,
    RulingView,
    Said,
    SeatView,
    TellingView,
    TurnView,
    VoteView,
)

_ANY_WORDS = "a"
_SETTINGS = ("mode", "pace", "length", "difficulty", "rating", "reply")


class ShownTurn(NamedTuple):
    turn: Turn
    before: State | None
    """The state that the turn began from."""


class Progress(NamedTuple):
    """How far the model has got with the turn being told."""

    streamed: str = ""
    running: bool = False
    ahead: int = 0
    seconds: float | None = None


def settings(scenario: Scenario, chosen: Settings) -> dict[str, str]:
    """The settings that are picked from a list and apply to the scenario."""
    return {name: getattr(chosen, name) for name in _SETTINGS if scenario.dice or name != "difficulty"}


def extra_settings(scenario: Scenario, chosen: Settings) -> dict[str, str]:
    """The settings that only a lobby can change."""
    offered = {"dice": chosen.dice or "off"} if dice_and_heroes.offers_dice(scenario, chosen) else {}
    return offered | ({"heroes": chosen.heroes} if dice_and_heroes.offers_heroes(scenario) else {})


def lobby(scenario: Scenario, game: Game, *, begun: bool, remote: bool) -> LobbyView:
    return LobbyView(
        frame=_frame(scenario, game)._replace(notes=() if begun else game.notes),
        description=scenario.description or "",
        seats=tuple(SeatView(seat.player.name, seat.hero) for seat in game.seats),
        host=game.host.name,
        stand_in=game.stand_in.name if game.stand_in else None,
        open=game.status == "lobby",
        has_heroes=dice_and_heroes.may_choose_a_hero(scenario, game.settings),
        settings=settings(scenario, game.settings) | extra_settings(scenario, game.settings),
        locked=game.settings.locked,
        remote=remote,
    )


def telling(scenario: Scenario, game: Game, head: Turn, pending: PendingTurn, progress: Progress) -> TellingView:
    return TellingView(
        frame=_frame(scenario, game),
        turn=pending.id,
        heading=_heading(head.number + (pending.reason == "vote"), pending.plan, pending.verdict),
        streamed=progress.streamed,
        running=progress.running,
        waiting=captions.waiting(progress.ahead, progress.seconds),
        error=pending.error,
        retries_itself=pending.retries_itself,
    )


def vote(scenario: Scenario, game: Game, head: ShownTurn, ballot: Ballot) -> VoteView:
    state, course = head.turn.state, Course(scenario, game.settings)
    return VoteView(
        frame=_frame(scenario, game),
        turn=_turn(scenario, game, head, game.party, game.asides),
        goals=goals.open_goals(course, state),
        party=game.party,
        people=tuple(each.name for each in presence.present(course, state) if each.is_up),
        everyone_acts=game.everyone_acts,
        lead=ballot.lead,
        foes=goals.foes(course, state),
        lesson=lessons.LINES.get(ballot.lesson or "", "").format(clock=scenario.clock.capitalize()),
        options=tuple(_option(course, game, state, ballot, *each) for each in enumerate(ballot.options, 1)),
        controls={
            n: each.label for n, each in enumerate(scenario.controls) if voting.is_available(each, course, state)
        },
        said=_said(ballot.said),
        deadline=ballot.closes_at,
        waiting_for=tuple(seat.player.name for seat in game.active if seat.player.id in game.undecided),
        alone=len(game.active) <= 1,
        aim=course.aim(state),
    )


def closed(scenario: Scenario, game: Game, shown: ShownTurn, then: Turn | PendingTurn | None) -> ClosedView:
    turn = _turn(scenario, game, shown, shown.turn.plan.party, then.plan.asides if then else ())
    return ClosedView(_frame(scenario, game), turn)


def last(scenario: Scenario, game: Game, head: ShownTurn) -> LastView:
    return LastView(
        _frame(scenario, game),
        _turn(scenario, game, head, game.party, game.asides),
        game.status == "shelved",
        can_go_on=carrying.can_go_on(game, head.turn),
    )


def allowed(game: Game, head: Turn | None, actor: Actor) -> Allowed:
    """Each is the answer of the rule that the move would apply."""
    person, seat = actor.person, game.seat_of(actor.person.id)
    options = game.ballot.options if game.ballot else ()
    undo = head is not None and accepts(revision.to_undo, game, actor, head)
    return Allowed(
        seated=seat is not None,
        pinged=seat is not None and seat.ping,
        join=seat is not None or accepts(seating.require_room, game, person),
        swap=accepts(seating.require_choice, game, person),
        speak=accepts(voting.say, game, person, _ANY_WORDS),
        hint=accepts(voting.open_to_the_host, game),
        strike=head is not None and accepts(revision.strike, game, person, head),
        avoid=accepts(lifecycle.avoid, game, person, _ANY_WORDS),
        host=game.hosted_by(actor),
        pause=accepts(lifecycle.pause, game, actor, not game.paused, 0),
        retell=head is not None and accepts(revision.retry, game, actor, head),
        undo=undo,
        uncorrect=undo and replay.last_correction(game) is not None,
        correct=head is not None and accepts(revision.correct, game, actor, head, _ANY_WORDS),
        reread=any(option.kind == "written" and option.author == person for option in options),
        overrulable={
            option.id: f"{number} · {option.text}"
            for number, option in enumerate(options, 1)
            if accepts(voting.to_overrule, game, actor, option.id)
        },
        removable_players={
            each.player.id: each.player.name
            for each in (*game.seats, *game.former)
            if accepts(lifecycle.remove_player, game, actor, each.player.id)
        },
        removable_actions={
            option.id: option.text for option in options if accepts(lifecycle.remove_action, game, actor, option.id)
        },
    )


def voters(game: Game, option: Option) -> tuple[str, ...]:
    votes = game.ballot.votes if game.ballot else {}
    return tuple(seat.player.name for seat in game.seats if votes.get(seat.player.id) == option.id)


def _frame(scenario: Scenario, game: Game) -> Frame:
    return Frame(game.id, scenario.title, scenario.accent, game.notes, game.recap, game.paused)


def _said(speeches: Sequence[Speech]) -> tuple[Said, ...]:
    return tuple(Said(speech.hero, speech.author.name, speech.text) for speech in speeches)


def _heading(number: int, plan: Plan, verdict: VoteResult) -> Heading:
    actions = []
    for option in dict.fromkeys(act.option for act in plan.acts):
        acts = [act for act in plan.acts if act.option == option]
        attempts = tuple(
            AttemptView(act.hero, captions.action(act), captions.roll(act), captions.outcome(act), _ruling(act))
            for act in acts
        )
        actions.append(Action(option.text, option.author.name if option.author else None, attempts))
    return Heading(number, _said(plan.said), tuple(actions), verdict.tie)


def _ruling(act: Act) -> RulingView:
    ruling = act.option.ruling or Ruling()
    return RulingView(act.aim, ruling.risk, ruling.skill, ruling.uses.label if ruling.uses else None, captions.aim(act))


def _turn(scenario: Scenario, game: Game, shown: ShownTurn, party: Sequence[Hero], since: Sequence[Aside]) -> TurnView:
    course = Course(scenario, game.settings)
    turn, state = shown.turn, presence.introduced(course, shown.turn.state)
    here = presence.present(course, state)
    struck = game.is_struck and turn.id == game.head
    return TurnView(
        id=turn.id,
        heading=_heading(turn.number, turn.plan, turn.verdict),
        narration=revision.STRUCK if struck else turn.narration,
        struck=struck,
        gauges=tuple(gauges(scenario, game.settings, state, shown.before, party)),
        location=state.location,
        moved=shown.before is None or shown.before.location != state.location,
        pack=tuple(labels(state.inventory)),
        carried=tuple(labels(state.held(party))),
        achieved=turn.plan.achieved,
        clues=captions.clues(turn),
        finds=captions.finds(turn, time=False),
        stakes=captions.stakes(scenario, game.settings),
        corrected_by=turn.corrected_by.name if turn.corrected_by else None,
        things=tuple(labels(state.things)),
        exits=tuple(place.name for place in state.destinations),
        characters=tuple(
            CharacterView(each.name, REGARD[each.regard], captions.status(each, here)) for each in state.characters
        ),
        asides=tuple(map(captions.aside_view, since)),
        ending=_ending(turn.plan),
    )


def _ending(plan: Plan) -> EndingView | None:
    if (ending := plan.ending) is None:
        return None
    aims = tuple(AimView(aim.hero, aim.text, aim.met) for aim in plan.aims)
    return EndingView(ending.outcome, f"{captions.victory(ending)}: {ending.title}", ending.epilogue, aims)


def _option(course: Course, game: Game, state: State, ballot: Ballot, number: int, option: Option) -> OptionView:
    hero = voting.pick_for(game, state, option).hero if option.kind == "written" else None
    return OptionView(
        id=option.id,
        number=number,
        text=option.text,
        finale=option.kind == "finale",
        is_a_journey=option.kind == "go",
        fingerprint=rulings.fingerprint(option.text),
        ruling=goals.ruling(course, game, state, option),
        author=option.author.name if option.author else None,
        hero=hero.name if hero else None,
        voters=voters(game, option),
        votes=ballot.count(option.id),
    )
