"""What a table looks like, as frozen data in plain text. A front end only lays it out and escapes it."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from bot.game.story.heroes import Hero
from bot.game.story.items import Held
from bot.view.gauges import Gauge


class Frame(NamedTuple):
    """What every view of a table has."""

    game: int
    title: str
    accent: str
    notes: tuple[str, ...]
    recap: str | None
    paused: bool


class Said(NamedTuple):
    hero: str | None
    player: str
    text: str


class AsideView(NamedTuple):
    mark: str
    caption: str
    clues: tuple[str, ...]
    said: Said | None
    listener: str | None
    answer: str

    @property
    def quoted(self) -> str:
        """An answer that is part narration has its own quotation marks."""
        return self.answer if any(mark in self.answer for mark in '"“「«') else f"“{self.answer}”"

    @property
    def lines(self) -> list[str]:
        words = f": “{self.said.text}”" if self.said else ""
        clues = [f"Clue: {clue}" for clue in self.clues]
        if self.listener:
            asked = [f"{self.said.hero or self.said.player} to {self.listener}{words}"] if self.said else []
            return [*asked, f"{self.listener}: {self.quoted}", *filter(None, [self.caption]), *clues]
        if self.answer:
            return [*([f"{self.said.hero or self.said.player}{words}"] if self.said else []), self.answer]
        return [f"{self.caption.rstrip('.')}{words}" if words else self.caption, *clues]


class GoalView(NamedTuple):
    number: int
    text: str
    done: int
    steps: int
    is_optional: bool
    obstacle: str | None = None
    """What is in the way, where that has a name."""
    elsewhere: str | None = None
    """The place where it waits, while the party is away."""


class CharacterView(NamedTuple):
    name: str
    regard: str
    status: Literal["here", "away", "following", "down", "dead"]


class FoeView(NamedTuple):
    name: str
    health: int
    intent: str
    """Their next move, as what follows their name."""


class RulingView(NamedTuple):
    goal: str | None
    risk: str
    skill: str | None
    uses: str | None
    caption: str
    """All that there is to say of it."""
    figure: str = ""
    note: str = ""
    """What a card says beside the figure, where the option's words and its goal leave something out."""
    goal_number: int | None = None


class AttemptView(NamedTuple):
    hero: str | None
    caption: str
    roll: str
    """Empty if it took none."""
    outcome: str
    """The roll without its arithmetic."""
    ruling: RulingView


class Action(NamedTuple):
    """Heroes who try the same thing share one, with an attempt each."""

    text: str
    author: str | None
    attempts: tuple[AttemptView, ...]


class Heading(NamedTuple):
    """What is known of a turn before it is told."""

    number: int
    said: tuple[Said, ...]
    actions: tuple[Action, ...]
    tie: bool = False


class AimView(NamedTuple):
    hero: str
    text: str
    met: bool

    @property
    def line(self) -> str:
        return f"{'✓' if self.met else '✗'} {self.hero}'s secret aim: {self.text}"


class EndingView(NamedTuple):
    outcome: str
    caption: str
    epilogue: str | None
    aims: tuple[AimView, ...]


class TurnView(NamedTuple):
    id: int
    heading: Heading
    narration: str
    struck: bool
    gauges: tuple[Gauge, ...]
    location: str | None
    moved: bool
    pack: tuple[str, ...]
    carried: tuple[str, ...]
    """The pack, and each hero's own belongings."""
    achieved: tuple[str, ...]
    clues: tuple[str, ...]
    finds: str
    """The turn's other effects, where no gauge shows them."""
    stakes: str
    corrected_by: str | None
    things: tuple[str, ...]
    """The items that lie here."""
    exits: tuple[str, ...]
    """The places that the party can go to."""
    characters: tuple[CharacterView, ...]
    asides: tuple[AsideView, ...]
    """What was done between this turn and the next."""
    ending: EndingView | None


class SeatView(NamedTuple):
    player: str
    hero: Hero | None


class HookView(NamedTuple):
    key: str
    text: str
    author: str | None
    voters: tuple[str, ...]


class InterludeView(NamedTuple):
    stage: Literal["proposing", "voting", "writing", "failed"]
    hooks: tuple[HookView, ...]
    deadline: float | None
    chosen: str | None
    doing: str
    done: int
    parts: int
    error: str | None
    left_behind: tuple[str, ...]


class CampaignView(NamedTuple):
    title: str
    number: int
    waiting: tuple[tuple[str, str], ...]
    """Heroes whose players have not joined, each with that player."""
    has_advances: bool
    interlude: InterludeView | None
    """Until the adventure is written."""


class AdvanceView(NamedTuple):
    hero: str
    chosen: str
    choices: Mapping[str, str]
    """What each does, by name."""


class LobbyView(NamedTuple):
    frame: Frame
    description: str
    seats: tuple[SeatView, ...]
    host: str
    stand_in: str | None
    open: bool
    has_heroes: bool
    settings: Mapping[str, str]
    """Those that apply to the scenario, by name."""
    locked: bool
    remote: bool
    """Whether the model server is off the bot's machine."""
    beginning: bool = False
    """Begin waits for the narrator."""
    campaign: CampaignView | None = None


class TellingView(NamedTuple):
    frame: Frame
    turn: int
    heading: Heading
    streamed: str
    running: bool
    """Whether the model is at work on it."""
    waiting: str
    """What to show while there are no words."""
    error: str | None
    retries_itself: bool


class OptionView(NamedTuple):
    id: str
    number: int
    text: str
    finale: bool
    is_a_journey: bool
    fingerprint: str
    ruling: RulingView | None
    """None while it is awaited."""
    author: str | None
    hero: str | None
    """Its author's, who would do it."""
    voters: tuple[str, ...]
    votes: int

    @property
    def odds(self) -> str:
        return self.ruling.caption if self.ruling else "The narrator is weighing it up…"

    @property
    def is_impossible(self) -> bool:
        return self.ruling is not None and self.ruling.risk == "impossible"


class VoteView(NamedTuple):
    frame: Frame
    turn: TurnView
    goals: tuple[GoalView, ...]
    party: tuple[Hero, ...]
    people: tuple[str, ...]
    """Who is here to talk to."""
    everyone_acts: bool
    lead: str | None
    foes: tuple[FoeView, ...]
    lesson: str
    options: tuple[OptionView, ...]
    controls: Mapping[int, str]
    said: tuple[Said, ...]
    deadline: float | None
    waiting_for: tuple[str, ...]
    alone: bool
    aim: str | None = None
    """What wins the whole story, where its scenes are improvised."""

    @property
    def distant_aim(self) -> str | None:
        """Until it is a goal itself."""
        return None if any(goal.text == self.aim for goal in self.goals) else self.aim


class ClosedView(NamedTuple):
    frame: Frame
    turn: TurnView


class LastView(NamedTuple):
    frame: Frame
    turn: TurnView
    shelved: bool
    run_summary: tuple[str, ...] = ()
    can_go_on: bool = False
    """Whether it may have a sequel."""


TableView = LobbyView | TellingView | VoteView | LastView


class ItemView(NamedTuple):
    key: str
    """Short enough for a button's id."""
    held: Held
    has_an_effect: bool

    @property
    def label(self) -> str:
        return self.held.item.label

    @property
    def number(self) -> int:
        return self.held.item.count

    @property
    def in_the_pack(self) -> bool:
        return self.held.owner is None


class SheetView(NamedTuple):
    """One player's own, and the only view that holds their aim."""

    page: Mapping[str, Sequence[str]]
    items: tuple[ItemView, ...]
    """Those that they may give, use or spend."""
    party: tuple[str, ...]
    friends: tuple[str, ...]
    signature: str | None
    """Its name, while it can be used."""
    may_help: bool
    exchanges_left: int
    everyone_acts: bool


class Allowed(NamedTuple):
    """Which moves to offer one person. Each move checks again when it is made."""

    seated: bool
    pinged: bool
    join: bool
    swap: bool
    """Take a hero of their choosing."""
    speak: bool
    hint: bool
    strike: bool
    avoid: bool
    host: bool
    pause: bool
    retell: bool
    undo: bool
    correct: bool
    """The text, or the game."""
    uncorrect: bool
    """Whether Undo would take back a correction, and not a turn."""
    reread: bool
    """They have written an action, whose ruling they can ask to have changed."""
    overrulable: Mapping[str, str]
    removable_players: Mapping[int, str]
    removable_actions: Mapping[str, str]
    picture: bool = False
