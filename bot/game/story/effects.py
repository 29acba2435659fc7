"""Every kind of change to a story's state, each defined once.

An author's reward, a failure's cost and the narrator's claim are all effects. A kind is known by its first field, so
`{"gain": "crown"}` is a `Gain`. To add one, write its class here.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self, Union

from pydantic import Discriminator, Field, Tag
from pydantic.json_schema import SkipJsonSchema

from bot.game.base import Amount, Conditional, Label, Line, Name, Paragraph
from bot.game.story import items
from bot.game.story.characters import REGARD, Character
from bot.game.story.heroes import FULL_HEALTH, Hero
from bot.game.story.items import Count, Held, Item, ItemText
from bot.game.story.meters import Meter
from bot.game.story.state import State
from bot.game.story.world import Place

_HARD_BLOW = 20
_MOST_CLUES = 50
SOMEONE_NEW = "someone new"
SAME_AS = "same as "
_Taken = SkipJsonSchema[Annotated[Count | None, Field(exclude_if=lambda number: number is None)]]
"""How many go, where the rules have settled it. One of three torches is "torch", which alone would mean them all."""
_Id = SkipJsonSchema[Annotated[str | None, Field(max_length=100, exclude_if=lambda who: who is None)]]
"""The character's id, where the rules have settled it. An author refers to them by name."""


class Context(NamedTuple):
    """What an effect needs to know beside the state."""

    party: Sequence[Hero] = ()
    hero: str | None = None
    """Who acted, and so whom it befalls."""
    meters: Sequence[Meter] = ()
    tick: float = 0
    """What one turn adds to the clock."""
    dice: bool = True

    def has(self, name: str | None) -> bool:
        return any(hero.name == name for hero in self.party)

    def victim(self, named: str | None) -> str | None:
        """Whom a wound or a condition befalls. Without dice there is no health to show, so nobody can be hurt."""
        hero = named or self.hero
        return hero if self.dice and self.has(hero) else None


class Effect(Conditional):
    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        """The new state and the effect exactly as it happened, or None if it could not happen."""
        return state, self

    def scaled(self, factor: float) -> Self:
        """A lighter or heavier cost."""
        return self

    def cue(self, state: State) -> str:
        """What the narrator is asked to tell. `state` is the one after the turn."""
        return ""

    @property
    def caption(self) -> str:
        """What the card and the book print. Empty where a bar shows it already."""
        return ""

    @property
    def stats_line(self) -> str:
        """How the narrator reports it, for the kinds that it may claim."""
        return ""

    @property
    def names(self) -> Mapping[str, str]:
        """What it refers to, by kind, which its scenario must define."""
        return {}

    @property
    def item(self) -> Item | None:
        """The item that it moves."""
        return None


class Tell(Effect):
    tell: Paragraph
    """Something that the narrator is to tell."""

    def cue(self, state: State) -> str:
        return self.tell


class Gain(Effect):
    gain: ItemText
    """An item, such as "crown" or "3 coins"."""
    hero: Name | None = None
    """Who keeps it. Default: the party's pack."""

    def apply(self, state: State, context: Context) -> tuple[State, Self]:
        owner = self.hero if context.has(self.hero) else None
        return state.with_more(Held(self.gain, owner), self.gain.count, context.party), self.but(hero=owner)

    def cue(self, state: State) -> str:
        return f"{self.hero or 'The party'} now has: {self.gain}."

    @property
    def caption(self) -> str:
        return f"{self.hero} gained {self.gain}" if self.hero else f"Gained {self.gain}"

    @property
    def stats_line(self) -> str:
        return f"gained: {self.gain}"

    @property
    def item(self) -> Item:
        return self.gain


class Lose(Effect):
    lose: ItemText
    """An item that is spent or lost: all of it, unless a number is given."""
    taken: _Taken = None

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        if (held := state.find(self.lose, context.party, context.hero)) is None:
            return None
        count = min(self.taken or (self.lose if self.lose.is_counted else held.item).count, held.item.count)
        return state.with_more(held, -count, context.party), self.but(lose=held.item.with_count(count), taken=count)

    def cue(self, state: State) -> str:
        return f"This is now gone for good: {self.lose}."

    @property
    def caption(self) -> str:
        return f"Parted with {self.lose}"

    @property
    def stats_line(self) -> str:
        return f"lost: {self.lose}"

    @property
    def item(self) -> Item:
        return self.lose


class Give(Effect):
    give: ItemText
    """An item that changes hands within the party."""
    to: Name
    taken: _Taken = None

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        result = Lose(lose=self.give, taken=self.taken).apply(state, context)
        if result is None or not context.has(self.to):
            return None
        state, lost = result
        return Gain(gain=lost.lose, hero=self.to).apply(state, context)[0], self.but(give=lost.lose, taken=lost.taken)

    def cue(self, state: State) -> str:
        return f"{self.to} now has: {self.give}."

    @property
    def caption(self) -> str:
        return f"{self.to} now has {self.give}"

    @property
    def item(self) -> Item:
        return self.give


class Take(Effect):
    take: ItemText
    """An item that whoever acted picks up. If it lies here, it no longer does."""
    owner: Name | None = None
    """The character whom it is had from."""

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        owner = state.character(self.owner) if self.owner else None
        item = next((each for each in (owner.has if owner else state.things) if each.is_like(self.take)), None)
        if item:
            item = item.with_count(min(item.count, self.take.count)) if self.take.is_counted else item
            state = (
                state.knowing(owner.but(has=items.added(owner.has, item, -item.count)))
                if owner
                else state.with_things(item, -item.count)
            )
        return Gain(gain=item or self.take, hero=context.hero).apply(state, context)[0], self.but(
            take=item or self.take
        )

    def cue(self, state: State) -> str:
        return f"They now have: {self.take}."

    @property
    def caption(self) -> str:
        return f"Got {self.take} from {self.owner}" if self.owner else f"Took {self.take}"

    @property
    def item(self) -> Item:
        return self.take


class Drop(Effect):
    drop: ItemText
    """An item that the party leaves here: all of it, unless a number is given."""
    owner: Name | None = None
    """The character who gets it."""
    taken: _Taken = None

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        owner = state.character(self.owner) if self.owner else None
        if (result := Lose(lose=self.drop, taken=self.taken).apply(state, context)) is None or not (
            owner or state.here
        ):
            return None
        state, item = result[0], result[1].lose
        if owner:
            state = state.knowing(owner.but(has=items.added(owner.has, item, item.count)))
        return state if owner else state.with_things(item, item.count), self.but(drop=item, taken=item.count)

    def cue(self, state: State) -> str:
        return f"{self.owner} now has: {self.drop}." if self.owner else f"They leave this lying here: {self.drop}."

    @property
    def caption(self) -> str:
        return f"{self.owner} now has {self.drop}" if self.owner else f"Left {self.drop} here"

    @property
    def item(self) -> Item:
        return self.drop


class Thing(Effect):
    thing: ItemText
    """An item that now lies here, for anyone to take."""

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        if state.here is None or any(map(self.thing.is_like, state.things)):
            return None
        return state.with_things(self.thing, self.thing.count), self

    def cue(self, state: State) -> str:
        return f"This lies here: {self.thing}."

    @property
    def stats_line(self) -> str:
        return f"thing: {self.thing}"

    @property
    def item(self) -> Item:
        return self.thing


class Exit(Effect):
    exit: Label
    """A place that the party can now go to from here."""

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        return None if state.here is None or state.place(self.exit) else (state.with_exit(self.exit), self)

    def cue(self, state: State) -> str:
        return f"A way leads from here to: {self.exit}."

    @property
    def stats_line(self) -> str:
        return f"exit: {self.exit}"

    @property
    def names(self) -> Mapping[str, str]:
        return {"place": self.exit}


class Go(Effect):
    go: Label
    """A place that the party goes to, leaving the scene's goals where they are."""

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        return None if Place.id_of(self.go) == Place.id_of(state.location) else (state.went_to(self.go), self)

    def cue(self, state: State) -> str:
        return f"They arrive at: {self.go}."


class Kill(Effect):
    kill: Name
    """Someone who dies. What they had lies where they fell."""

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        if (victim := state.character(self.kill)) is None or victim.dead:
            return None
        for item in victim.has if state.here else ():
            state = state.with_things(item, item.count)
        return state.knowing(victim.but(dead=True, has=())), self.but(kill=victim.name)

    def cue(self, state: State) -> str:
        return f"{self.caption}."

    @property
    def caption(self) -> str:
        return f"{self.kill} is dead"


class Ruin(Effect):
    ruin: Label
    """A place that is destroyed. The party can still stand in what is left."""

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        place = state.place(self.ruin)
        return (state.with_place(place.but(ruined=True)), self) if place and not place.ruined else None

    def cue(self, state: State) -> str:
        return f"{self.caption}."

    @property
    def caption(self) -> str:
        return f"{self.ruin} is in ruins"


class Harm(Effect):
    harm: int = Field(ge=0, le=FULL_HEALTH)
    """Health lost, out of 100. It is lighter in a small party."""
    hero: Name | None = None
    """Default: whoever acted."""

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        if (hero := context.victim(self.hero)) is None or not (harm := min(self.harm, state.health_of(hero))):
            return None
        return state.but(health=state.health | {hero: state.health_of(hero) - harm}), self.but(harm=harm, hero=hero)

    def scaled(self, factor: float) -> Self:
        return self.but(harm=min(FULL_HEALTH, round(self.harm * factor)))

    def cue(self, state: State) -> str:
        if not state.health_of(self.hero or ""):
            return f"{self.hero} is struck down and cannot go on."
        return f"{self.hero} is {'badly hurt' if self.harm >= _HARD_BLOW else 'hurt'}."


class Heal(Effect):
    heal: int = Field(ge=1, le=FULL_HEALTH)
    """Health regained, out of 100."""
    hero: Name | None = None
    """Default: everyone who is standing."""

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        heroes = [self.hero] if self.hero else [hero.name for hero in state.standing(context.party)]
        hurt = {hero: health for hero in heroes if (health := state.health_of(hero)) < FULL_HEALTH}
        healed = {hero: min(FULL_HEALTH, health + self.heal) for hero, health in hurt.items()}
        return (state.but(health=state.health | healed), self) if healed else None

    def cue(self, state: State) -> str:
        return f"{self.hero} recovers." if self.hero else ""


class Condition(Effect):
    condition: Name
    """A word such as "soaked". The hero rolls worse until the scene ends."""
    hero: Name | None = None
    """Default: whoever acted."""

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        if (hero := context.victim(self.hero)) is None or hero in state.conditions:
            return None
        return state.but(conditions=state.conditions | {hero: self.condition}), self.but(hero=hero)

    def cue(self, state: State) -> str:
        return f"{self.hero} is left {self.condition}."

    @property
    def caption(self) -> str:
        return f"{self.hero} is {self.condition}"


class Shielded(Effect):
    shielded: Name
    """A hero who was about to be hurt. It changes nothing, and is only told."""
    by: Name

    def cue(self, state: State) -> str:
        return f"{self.by} turns it aside in time, and {self.shielded} is unhurt."

    @property
    def caption(self) -> str:
        return f"{self.by} turned the harm aside"


class Cure(Effect):
    cure: Name
    """The hero whose condition ends."""

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        others = {hero: condition for hero, condition in state.conditions.items() if hero != self.cure}
        return (state.but(conditions=others), self) if self.cure in state.conditions else None

    def cue(self, state: State) -> str:
        return f"{self.caption}."

    @property
    def caption(self) -> str:
        return f"{self.cure} is steady again"


class Meet(Effect):
    meet: Name
    """Someone who is now in the scene."""
    about: Line | None = None
    who: _Id = None

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        """With the id of someone known, it gives them another name. That is no meeting if they are here already."""
        old = state.character(self.meet) or state.character(self.who or "")
        new = old or Character.called(self.meet).but(place=state.location)
        about = (new.about or self.about) if self.who else (self.about or new.about)
        after = state.meeting(new.also_called(self.meet).but(about=about))
        return None if after == state or new.dead else (after, self if self.who else self.but(meet=new.name))

    def cue(self, state: State) -> str:
        return f"{self.meet}{f' ({self.about})' if self.about else ''} is here."

    @property
    def caption(self) -> str:
        return "" if self.who else f"Met {self.meet}"

    @property
    def stats_line(self) -> str:
        return "" if self.who else f"met: {', '.join(filter(None, [self.meet, self.about]))} | {SOMEONE_NEW}"

    @property
    def names(self) -> Mapping[str, str]:
        return {"person": self.meet}


class Depart(Effect):
    depart: Name
    """Someone who leaves the scene."""

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        if (person := state.character(self.depart)) is None or not state.is_here(person):
            return None
        return state.knowing(person.but(gone=True)), self.but(depart=person.name)

    def cue(self, state: State) -> str:
        return f"{self.caption}."

    @property
    def caption(self) -> str:
        return f"{self.depart} is no longer here"


class Regard(Effect):
    regard: Name
    """Someone whom the party has met, and who now thinks better or worse of it."""
    by: int = Field(1, ge=-4, le=4)
    """Steps along hostile, wary, neutral, friendly and devoted."""

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        if (person := state.character(self.regard)) is None:
            return None
        if (after := max(min(REGARD), min(max(REGARD), person.regard + self.by))) == person.regard:
            return None
        return state.knowing(person.but(regard=after)), self.but(regard=person.name, by=after - person.regard)

    def cue(self, state: State) -> str:
        return f"{self.caption}."

    @property
    def caption(self) -> str:
        return f"{self.regard} thinks {'better' if self.by > 0 else 'worse'} of the party"


class Step(Effect):
    steps: int = Field(ge=-10_000, le=10_000)
    """Obstacles of one of this scene's goals that are cleared, or that come back."""
    goal: int = Field(1, ge=1)
    """The goal's place in the scene's list, from 1."""

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        before = state.steps.get(self.goal, 0)
        if (after := max(0, before + self.steps)) == before:
            return None
        return state.but(steps=state.steps | {self.goal: after}), self.but(steps=after - before)


class Clue(Effect):
    clue: Paragraph
    """A fact that the party learns. The card prints it as written, and the journal keeps it."""

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        return None if self.clue in state.clues else (state.but(clues=(*state.clues, self.clue)[-_MOST_CLUES:]), self)

    def cue(self, state: State) -> str:
        return f"They learn: {self.clue}"


class SetFlag(Effect):
    flag: Name
    """A flag that becomes true."""

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        return None if self.flag in state.flags else (state.but(flags=(*state.flags, self.flag)), self)

    @property
    def stats_line(self) -> str:
        return f"flag: {self.flag} = true"

    @property
    def names(self) -> Mapping[str, str]:
        return {"flag": self.flag}


class MeterChange(Effect):
    meter: Name
    by: Amount

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        meter, before = next(each for each in context.meters if each.name == self.meter), state.meters[self.meter]
        if (after := max(meter.min, min(meter.max, before + self.by))) == before:
            return None
        return state.but(meters=state.meters | {self.meter: after}), self.but(by=after - before)

    def scaled(self, factor: float) -> Self:
        return self.but(by=round(self.by * factor)) if factor < 1 else self

    @property
    def stats_line(self) -> str:
        return f"{self.meter}: {self.by:+}"

    @property
    def names(self) -> Mapping[str, str]:
        return {"meter": self.meter}


class Arrive(Effect):
    move: Label
    """The place where the party now is."""

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        return None if self.move == state.location else (state.moved_to(self.move), self)

    def cue(self, state: State) -> str:
        return f"They end up at: {self.move}."

    @property
    def stats_line(self) -> str:
        return f"location: {self.move}"


class Time(Effect):
    time: float = Field(ge=-1000, le=1000)
    """Turns that the clock loses. A negative number wins them back."""

    def apply(self, state: State, context: Context) -> tuple[State, Self] | None:
        clock = max(0, min(100, round(state.clock + self.time * context.tick, 3)))
        return None if clock == state.clock else (state.but(clock=clock), self)

    def scaled(self, factor: float) -> Self:
        return self.but(time=self.time * min(1, factor))

    def cue(self, state: State) -> str:
        return "It wastes precious time." if self.time > 0 else ""

    @property
    def caption(self) -> str:
        return "Lost time" if self.time > 0 else "Gained time"


KINDS: dict[str, type[Effect]] = {list(kind.model_fields)[1]: kind for kind in Effect.__subclasses__()}
"""By first field, after the `when` that they share."""
_NAMES = {kind: name for name, kind in KINDS.items()}


def _kind_of(effect: Any) -> str | None:
    if isinstance(effect, Effect):
        return _NAMES[type(effect)]
    return next((name for name in KINDS if isinstance(effect, dict) and name in effect), None)


if TYPE_CHECKING:
    AnyEffect = Effect
else:
    AnyEffect = Annotated[
        Union[tuple(Annotated[kind, Tag(name)] for name, kind in KINDS.items())],  # noqa: UP007
        Discriminator(
            _kind_of,
            custom_error_type="effect",
            custom_error_message=f"must be an effect: an object with one of {', '.join(KINDS)}",
        ),
    ]


def apply(effects: Iterable[Effect], state: State, context: Context) -> tuple[State, tuple[Effect, ...]]:
    """The state after them all, and those that happened."""
    happened = []
    for effect in effects:
        if state.meets(effect.when) and (result := effect.apply(state, context)):
            state = result[0]
            happened.append(result[1].but(when={}))
    return state, tuple(happened)
