"""A ballot, from opening to the options it picks."""

from collections import Counter

from bot.game import seating
from bot.game.errors import Refused
from bot.game.game import Ballot, Game, PendingTurn
from bot.game.matching import terms
from bot.game.rules import dice, resolution
from bot.game.rules.endings import ending_for
from bot.game.rules.resolution import Pick
from bot.game.scenario import Control, Hero, Scenario
from bot.game.settings import VOTING_SECONDS
from bot.game.state import State
from bot.game.turn import Option, Person, Plan, Speech, Turn, VoteResult

MAX_ACTION = 200
_CHARACTERS_READ_A_SECOND = 15
_STAGGERED_HEALTH = 10


def open_ballot(game: Game, scenario: Scenario, turn: Turn, now: float) -> Ballot | None:
    if turn.plan.ending:
        return None
    party = game.party
    state = with_someone_standing(turn.state, party)
    options = [
        Option(place=str(place), text=choice.text, risk=choice.risk, skill=choice.skill)
        if scenario.dice
        else Option(place=str(place), text=choice.text)
        for place, choice in enumerate(turn.choices, 1)
    ]
    if down := next((hero.name for hero in party if state.health_of(hero.name) == 0), None):
        options.append(Option(place="r", kind="rescue", text=f"Get {down} back up", risk="safe", rescues=down))
    if ending_for(scenario, game.settings, state, party):
        options = [Option(place="f", kind="finale", text="See how it ends")]
    reading = (len(turn.narration) + sum(len(option.text) for option in options)) / _CHARACTERS_READ_A_SECOND
    return Ballot(party=party, lead=next_lead(turn.plan, state, party), options=tuple(options), earliest=now + reading)


def with_someone_standing(state: State, party: tuple[Hero, ...]) -> State:
    """When the last hero standing leaves the table, another staggers up: an absence never loses the game."""
    if party and not state.standing(party):
        return state.but(health=state.health | {party[0].name: _STAGGERED_HEALTH})
    return state


def next_lead(plan: Plan, state: State, party: tuple[Hero, ...]) -> str | None:
    names = [hero.name for hero in party]
    start = 0
    if plan.lead in names:
        start = names.index(plan.lead) + any(act.hero for act in plan.acts)
    return next((name for name in names[start:] + names[:start] if state.health_of(name) > 0), None)


def open_to_votes(game: Game, turn: int | None = None) -> Ballot:
    if game.status == "lobby":
        raise Refused("The story has not begun yet.")
    if game.over or game.ballot is None:
        raise Refused("This game is over.")
    if game.telling or turn not in (None, game.head):
        raise Refused("That vote has closed. The story goes on below.")
    if game.paused:
        raise Refused(f"The game is paused until the host, {game.host.name}, resumes it.")
    return game.ballot


def vote(game: Game, person: Person, place: str, now: float) -> Game:
    ballot = open_to_votes(game)
    game = seating.wake(game, seating.seat_for(game, person))
    if ballot.option(place) is None:
        raise Refused("That option is no longer on the ballot.")
    deadline = ballot.deadline or max(now + VOTING_SECONDS[game.settings.pace], ballot.earliest)
    return game.but(ballot=ballot.but(votes=ballot.votes | {person.id: place}, deadline=deadline))


def tidy(text: str) -> str:
    text = " ".join("".join(c for c in text if c.isspace() or c >= " ").split())
    if not text:
        raise Refused("Write a few words first.")
    if len(text) > MAX_ACTION:
        raise Refused(f"That is {len(text)} characters; the most is {MAX_ACTION}.")
    return text


def write_in(game: Game, scenario: Scenario, person: Person, text: str, now: float) -> Game:
    """Put a player's own action on the ballot, with their vote. Typing an option, or its number, votes for it."""
    ballot, text = open_to_votes(game), tidy(text)
    if (number := text.rstrip(".")).isdecimal():
        if not 1 <= int(number) <= len(ballot.options):
            raise Refused(f"There is no option {number}.")
        return vote(game, person, ballot.options[int(number) - 1].place, now)
    place = f"w{person.id}"
    for option in ballot.options:
        # Its author may mend the punctuation of their own action.
        if text == option.text or (option.place != place and terms(text) == terms(option.text)):
            return vote(game, person, option.place, now)
    risk = "risky" if scenario.dice else None
    option = Option(place=place, kind="written", text=text, risk=risk, author=person)
    return vote(_propose(withdraw(game, place), option), person, place, now)


def direct(game: Game, person: Person, index: int, control: Control, now: float) -> Game:
    option = Option(place=f"c{index}", kind="control", text=control.label, author=person, control=control)
    if open_to_votes(game).option(option.place) is None:
        game = _propose(game, option)
    return vote(game, person, option.place, now)


def _propose(game: Game, option: Option) -> Game:
    ballot = open_to_votes(game)
    if any(listed.kind == "finale" for listed in ballot.options):
        raise Refused("All that is left is to see how it ends.")
    return game.but(ballot=ballot.but(options=(*ballot.options, option)))


def withdraw(game: Game, place: str) -> Game:
    """Votes for it go too: they were cast for those words."""
    if (ballot := game.ballot) is None:
        return game
    options = tuple(option for option in ballot.options if option.place != place)
    votes = {voter: chosen for voter, chosen in ballot.votes.items() if chosen != place}
    return game.but(ballot=ballot.but(options=options, votes=votes, deadline=ballot.deadline if votes else None))


def say(game: Game, person: Person, text: str) -> Game:
    """Each player has one line a turn, so that the fastest typist cannot drown the rest."""
    ballot, seat = open_to_votes(game), seating.seat_for(game, person)
    speech = Speech(author=person, hero=seat.hero.name if seat.hero else None, text=tidy(text))
    said = (*(old for old in ballot.said if old.author.id != person.id), speech)
    return seating.wake(game, seat).but(ballot=ballot.but(said=said))


def is_due(game: Game, now: float) -> bool:
    ballot = game.ballot
    if game.status != "playing" or game.paused or game.telling or ballot is None or not ballot.votes:
        return False
    everyone = all(seat.player.id in ballot.votes for seat in game.active)
    return everyone or (ballot.deadline is not None and now >= ballot.deadline)


def leaders(ballot: Ballot, state: State) -> list[Option]:
    """Options from most votes to fewest. Ties fall in an order that luck has already fixed."""
    return sorted(ballot.options, key=lambda o: (-ballot.count(o.place), dice.fork(state.luck, "tie", o.place)))


def pick_for(game: Game, state: State, option: Option, player: int | None = None) -> Pick:
    """Who would attempt an option: the given player's hero, else its author's, else the lead."""
    assert game.ballot
    seat = game.seat_of(player) if player is not None else option.author and game.seat_of(option.author.id)
    if seat and seat.hero and state.health_of(seat.hero.name) > 0:
        return Pick(option, seat.hero)
    return Pick(option, next((hero for hero in game.ballot.party if hero.name == game.ballot.lead), None))


def plan_for(game: Game, scenario: Scenario, head: Turn, winner: Option) -> Plan:
    """The turn that follows if the vote closes now with this option ahead."""
    ballot = game.ballot
    assert ballot
    state = with_someone_standing(head.state, ballot.party)
    picks = [pick_for(game, state, winner)]
    if game.settings.mode == "everyone" and winner.kind not in ("control", "finale"):
        picks = _everyone(game, ballot, state) or picks
    newcomers = tuple(pick.hero for pick in picks if pick.hero and pick.hero not in ballot.party)
    return resolution.resolve(scenario, game.settings, state, picks, ballot.party + newcomers, ballot.lead, ballot.said)


def _everyone(game: Game, ballot: Ballot, state: State) -> list[Pick]:
    picks = []
    for seat in game.seats:
        option = ballot.option(ballot.votes.get(seat.player.id, ""))
        if option and option.kind != "control" and not (seat.hero and state.health_of(seat.hero.name) == 0):
            picks.append(Pick(option, seat.hero))
    return picks if game.party else list({pick.option.place: pick for pick in picks}.values())


def close(game: Game, scenario: Scenario, head: Turn) -> Game:
    ballot = game.ballot
    assert ballot
    ranked = leaders(ballot, head.state)
    votes, everyone = ballot.count(ranked[0].place), game.settings.mode == "everyone"
    if everyone and 2 * votes <= len(ballot.votes):
        # A control sets aside every hero's action, so it needs a majority.
        ranked = [option for option in ranked if option.kind != "control" and ballot.count(option.place)] or ranked
    tie = not everyone and list(Counter(ballot.votes.values()).values()).count(votes) > 1
    telling = PendingTurn(
        id=game.last_id + 1,
        parent=head.id,
        plan=plan_for(game, scenario, head, ranked[0]),
        verdict=VoteResult(votes=votes, voters=len(ballot.votes), tie=tie),
        absent=tuple(seat.player.id for seat in game.active if seat.player.id not in ballot.votes),
    )
    return game.but(telling=telling, last_id=telling.id)
