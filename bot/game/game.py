"""One table's game: who sits at it and where its vote stands. Undo rewinds the story, never this."""

from typing import Literal, NamedTuple

from bot.game.base import Frozen
from bot.game.campaign_records import MAX_ROSTER, Campaign, Interlude, OwnHero
from bot.game.errors import Refused
from bot.game.notes import Note, Piece, StoredNote
from bot.game.person import Person, Speech
from bot.game.settings import VOTING_SECONDS, Settings
from bot.game.story.heroes import Hero
from bot.game.turn import AnyAside, Option, Plan, VoteResult

LOBBY = 0
"""Stands where a turn's id would, before there is a turn."""
NOBODY = Person(id=0, name="A former player")
"""Takes the place of a forgotten player. Its id is also that of every author in a save."""
_MAX_NOTES = 3
# There is a finale to read, and friends have to notice that the vote has begun.
_FEWEST_SECONDS_FOR_A_SEQUEL = 120


class Actor(NamedTuple):
    """Whoever is asking for something."""

    person: Person
    moderator: bool = False


class Seat(Frozen):
    player: Person
    hero: Hero | None = None
    missed: int = 0
    benched: bool = False
    ping: bool = False
    new: bool = False
    """Taken since the last turn, by someone who had not played in this game."""
    reminded_in: int | None = None
    """The scene in which they were last reminded of their secret aim."""


class Ballot(Frozen):
    """The vote on a turn, or on what a sequel is about."""

    party: tuple[Hero, ...] = ()
    lead: str | None = None
    options: tuple[Option, ...] = ()
    expected: tuple[int, ...] = ()
    """Players who are waited for even without a seat."""
    earliest: float = 0
    """The deadline never comes before this, so that everyone has time to read."""
    deadline: float | None = None
    early: float | None = None
    """An earlier deadline, while those who have not voted could not change the result."""
    reminded: bool = False
    reminder_sent: bool = False
    """Recorded after the sending, so a kill can repeat a reminder but never lose one."""
    votes: dict[int, str] = {}
    said: tuple[Speech, ...] = ()
    is_a_round: bool = False
    """It is for a round of a fight."""
    down: tuple[str, ...] = ()
    """The heroes who cannot act in that round, and so are not waited for."""
    lesson: str | None = None
    """The mechanic that its card explains."""

    @property
    def closes_at(self) -> float | None:
        return self.deadline and min(self.deadline, self.early or self.deadline)

    def option(self, option_id: str) -> Option | None:
        return next((option for option in self.options if option.id == option_id), None)

    def count(self, option_id: str) -> int:
        return sum(vote == option_id for vote in self.votes.values())

    def closing_at(self, deadline: float | None) -> "Ballot":
        """The countdown starts afresh, so it has a reminder of its own."""
        return self.but(deadline=deadline, early=None, reminded=False, reminder_sent=False)

    def without_voter(self, player: int) -> "Ballot":
        ballot = self.with_votes({voter: chosen for voter, chosen in self.votes.items() if voter != player})
        return ballot.but(expected=tuple(other for other in self.expected if other != player))

    def with_votes(self, votes: dict[int, str]) -> "Ballot":
        """The countdown stops when there are none."""
        return (self if votes else self.closing_at(None)).but(votes=votes)


class PendingTurn(Frozen):
    """A turn that has been decided and not yet told. It survives restarts and failures."""

    id: int
    parent: int
    plan: Plan
    verdict: VoteResult
    absent: tuple[int, ...] = ()
    """Players who did not vote."""
    reason: Literal["vote", "retry", "strike"] = "vote"
    error: str | None = None
    retries_itself: bool = False


class Game(Frozen):
    id: int = 0
    guild: int | None = None
    channel: int | None = None
    host: Person
    """Whose game it is, whether or not they are at the table."""
    seed: str
    settings: Settings
    status: Literal["lobby", "playing", "ended", "shelved"] = "lobby"
    paused: bool = False
    seats: tuple[Seat, ...] = ()
    former: tuple[Seat, ...] = ()
    """The seats of those who were in the story, and have left or been removed."""
    barred: tuple[int, ...] = ()
    head: int = LOBBY
    last_id: int = LOBBY
    ballot: Ballot | None = None
    asides: tuple[AnyAside, ...] = ()
    """Since the head. They become part of the next turn."""
    telling: PendingTurn | None = None
    strikes: int = 0
    notes: tuple[StoredNote, ...] = ()
    """Who did what to the table since the last turn."""
    taught: tuple[str, ...] = ()
    """The mechanics that have been explained since the newest player joined."""
    recap: str | None = None
    """Shown until the next turn, when play resumes after a long break."""
    played_at: float = 0
    roster: tuple[OwnHero, ...] = ()
    """The heroes that came from an earlier game."""
    dealt_aims: dict[str, int] = {}
    """By hero, as places in the scenario's list: the secret aims that came with a save. Others follow from the seed."""
    campaign: Campaign | None = None
    interlude: Interlude | None = None

    @property
    def over(self) -> bool:
        return self.status in ("ended", "shelved")

    @property
    def is_struck(self) -> bool:
        """Whether its last scene was struck, and has not been retold."""
        return self.telling is not None and self.telling.reason == "strike"

    @property
    def community(self) -> int:
        """Who shares a turn at the queue. Each direct message counts as a guild of its own."""
        return self.guild or self.channel or 0

    @property
    def active(self) -> list[Seat]:
        return [seat for seat in self.seats if not seat.benched]

    @property
    def party(self) -> tuple[Hero, ...]:
        return tuple(seat.hero for seat in self.active if seat.hero)

    @property
    def heroes(self) -> tuple[Hero, ...]:
        """Every hero who is or was at the table in this game."""
        heroes = [seat.hero for seat in (*self.seats, *self.former) if seat.hero]
        return tuple({hero.name: hero for hero in heroes}.values())

    @property
    def waiting(self) -> list[OwnHero]:
        """The heroes kept for players who have no seat, and may take one."""
        left = [OwnHero(player=seat.player, hero=seat.hero) for seat in self.former if seat.hero]
        kept = {own.player.id: own for own in (*self.roster, *left)}.values()
        return [own for own in kept if self.admits(own.player) and not self.seat_of(own.player.id)][:MAX_ROSTER]

    @property
    def stand_in(self) -> Person | None:
        """Whoever keeps play going while the host is away."""
        present = [seat.player for seat in self.active or self.seats]
        return present[0] if present and all(player.id != self.host.id for player in present) else None

    @property
    def is_voting(self) -> bool:
        if self.interlude:
            return self.status == "lobby" and self.interlude.chosen is None
        return self.status == "playing" and not self.paused and self.telling is None

    @property
    def everyone_acts(self) -> bool:
        return self.settings.mode == "everyone" or bool(self.ballot and self.ballot.is_a_round)

    @property
    def voting_seconds(self) -> int:
        return max(VOTING_SECONDS[self.settings.pace], _FEWEST_SECONDS_FOR_A_SEQUEL if self.interlude else 0)

    @property
    def undecided(self) -> list[int]:
        """The players whom the vote is waiting for."""
        if (ballot := self.ballot) is None:
            return []
        able = (seat for seat in self.active if not (seat.hero and seat.hero.name in ballot.down))
        players = dict.fromkeys([*(seat.player.id for seat in able), *ballot.expected])
        return [player for player in players if player not in ballot.votes]

    def admits(self, person: Person) -> bool:
        return person.id not in (NOBODY.id, *self.barred)

    def former_seat(self, player: int) -> Seat | None:
        return next((seat for seat in self.former if seat.player.id == player), None)

    def seat_of(self, player: int) -> Seat | None:
        return next((seat for seat in self.seats if seat.player.id == player), None)

    def own_hero(self, player: int) -> OwnHero | None:
        return next((each for each in self.roster if each.player.id == player), None)

    def with_seat(self, seat: Seat) -> "Game":
        seats, former = (
            tuple(seat if old.player.id == seat.player.id else old for old in each)
            for each in (self.seats, self.former)
        )
        return self.but(seats=seats, former=former)

    def with_hero_changed(self, old: Hero, new: Hero) -> "Game":
        """The same hero in a new form, wherever the game holds them."""
        game = self.but(roster=tuple(each.but(hero=new) if each.hero == old else each for each in self.roster))
        for seat in (each for each in (*self.seats, *self.former) if each.hero == old):
            game = game.with_seat(seat.but(hero=new))
        ballot = self.ballot
        return game.but(
            ballot=ballot and ballot.but(party=tuple(new if each == old else each for each in ballot.party))
        )

    def noting(self, wording: str, *blanks: Piece) -> "Game":
        """People, and any text that they chose, go in `blanks`: `noting("{} left.", person)`."""
        note = Note.filled(wording, *blanks)
        return self.but(notes=(*(old for old in self.notes if old != note), note)[-_MAX_NOTES:])

    def hosted_by(self, actor: Actor) -> bool:
        return actor.moderator or actor.person.id == self.host.id

    def require_host(self, actor: Actor) -> None:
        if not self.hosted_by(actor):
            raise Refused(f"Only the host, {self.host.name}, or a moderator can do that.")

    def run_by(self, actor: Actor) -> bool:
        return self.hosted_by(actor) or (self.stand_in is not None and actor.person.id == self.stand_in.id)

    def require_host_or_stand_in(self, actor: Actor) -> None:
        """Guards what keeps play going, and can be taken back."""
        if not self.run_by(actor):
            self.require_host(actor)

    def require_current(self, turn: int | None) -> None:
        if turn not in (None, self.head, self.telling and self.telling.id):
            raise Refused("The story has moved on since then.")


def has_rights(game: Game, actor: Actor) -> bool:
    """`actor.moderator` must speak of the game's own channel, wherever they are asking from."""
    return game.hosted_by(actor) or game.seat_of(actor.person.id) is not None
