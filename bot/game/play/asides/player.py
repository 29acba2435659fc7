"""What one player may do between turns. Each free move is checked here, and comes out as an aside."""

from collections.abc import Sequence

from bot.game.errors import Refused
from bot.game.game import Actor, Game
from bot.game.matching import COMMON_WORDS, terms
from bot.game.play import seating, voting
from bot.game.rules import company, rulings, signatures
from bot.game.rules.goals import Course, is_plot_item
from bot.game.scenario import Scenario, Usable
from bot.game.story import items
from bot.game.story.effects import Cure, Effect, Give, Heal, Lose, Meet, Regard
from bot.game.story.heroes import FULL_HEALTH, Hero
from bot.game.story.items import Item
from bot.game.story.people import Acquaintance
from bot.game.story.state import State, Support
from bot.game.turn import Aside, Speech

EXCHANGES = 3
"""For each player, in a scene."""


class Player:
    def __init__(self, game: Game, scenario: Scenario, state: State, actor: Actor) -> None:
        self.hero = seating.seat_for(game, actor.person).hero
        self.course = Course(scenario, game.settings)
        self.state = state
        self._game = game
        self._scenario = scenario
        self._actor = actor
        self._name = self.hero.name if self.hero else None

    @property
    def friends(self) -> list[Hero]:
        return [hero for hero in self._game.party if hero != self.hero]

    @property
    def at_hand(self) -> list[Item]:
        """Their own things. The pack is everyone's, so only the host takes from it without a vote."""
        owners = [*filter(None, [self._name]), *([None] if self._game.hosted_by(self._actor) else [])]
        held = self.state.items([self.hero] if self.hero else [])
        mine = [item for item in held if item.owner in owners and not is_plot_item(self._scenario, item.label)]
        return sorted(mine, key=lambda item: item.owner is None)

    @property
    def exchanges_left(self) -> int:
        allowed = EXCHANGES * (1 if self.hero else max(1, len(self._game.active)))
        own = sum(aside.kind == "talk" and aside.by.id == self._actor.person.id for aside in self._game.asides)
        return max(0, min(EXCHANGES - own, allowed - self.state.exchanges.get(self._name or "", 0)))

    def usable(self, label: str) -> Usable | None:
        return next((each for each in self._scenario.usable if items.is_same(each.item, label)), None)

    def give(self, label: str | Item, number: int | None, to: str) -> Aside:
        item, hero = self._item(label), _named(to, self._game.party, "give it to")
        if item.owner == hero.name:
            raise Refused(f"{hero.name} has it already.")
        given = _share(item, number or items.count(item.label))
        shown = items.with_count(item.label, items.count(given))
        deed = f"{item.owner} gave {hero.name} {shown}." if item.owner else f"{hero.name} took {shown} from the pack."
        return Aside(
            kind="give", by=self._actor.person, hero=item.owner, deed=deed, effects=(Give(give=given, to=hero.name),)
        )

    def use(self, label: str | Item, on: str = "") -> Aside:
        """An item that the author gave no effect is only told of. A written action is how it improves a roll."""
        item, friend = self._item(label), _named(on, self._game.party, "use it on").name if on else self._name
        deed = (
            f"{self._subject} used {items.with_count(item.label, 1)}{f' on {friend}' if friend != self._name else ''}."
        )
        aside = Aside(kind="use", by=self._actor.person, hero=item.owner, deed=deed)
        if (usable := self.usable(item.label)) is None:
            return aside
        effects = [each.but(hero=friend) if getattr(each, "hero", "") is None else each for each in usable.effects]
        if all(isinstance(each, Heal) and self.state.health_of(each.hero or "") == FULL_HEALTH for each in effects):
            raise Refused(f"{friend or 'The party'} is not hurt, so that would be wasted.")
        return aside.but(effects=(Lose(lose=_share(item, 1)), *effects))

    def spend(self, label: str | Item, number: int | None, purpose: str = "") -> Aside:
        item = self._item(label)
        spent = _share(item, number or 1)
        return Aside(
            kind="spend",
            by=self._actor.person,
            hero=item.owner,
            deed=f"{self._subject} spent {items.with_count(item.label, items.count(spent))}.",
            effects=(Lose(lose=spent),),
            said=self._words(purpose) if purpose.strip() else (),
        )

    def why_not_help(self) -> str | None:
        hero, game = self.hero, self._game
        if not (hero and self._scenario.dice and self.friends and self.state.health_of(hero.name)):
            return "There is no other hero's roll to help with."
        if hero.name in self.state.helped:
            return f"{hero.name} has already helped in this scene."
        if other := next((each.hero for each in self.state.support if each.kind == "help"), None):
            return f"{other} is already helping with the next roll."
        if game.settings.mode == "vote" and game.ballot and game.ballot.lead == hero.name:
            return f"It is {hero.name}'s own turn to act."
        return None

    def help(self, friend: str = "") -> Aside:
        hero = self._standing()
        if why := self.why_not_help():
            raise Refused(why)
        helped = _named(friend, self.friends, "help").name if self._game.settings.mode == "everyone" else None
        return Aside(
            kind="help",
            by=self._actor.person,
            hero=hero.name,
            deed=f"{hero.name} stepped up to help{f' {helped}' if helped else ''}.",
            support=Support(hero=hero.name, kind="help", friend=helped),
        )

    def signature(self, friend: str = "") -> Aside:
        hero = self._standing()
        if (move := signatures.of(self._scenario, hero)) is None:
            raise Refused(f"{hero.name} has no signature move in this story.")
        if not signatures.uses_left(self.course, self.state, hero):
            raise Refused(f"{hero.name} has no uses of {move.name} left.")
        aside = Aside(kind="signature", by=self._actor.person, hero=hero.name, deed=f"{hero.name} used {move.name}.")
        if move.does == "reveal":
            if (clue := signatures.hidden_clue(self.course, self.state)) is None:
                raise Refused("There is nothing more to find here. The move is not spent.")
            return aside.but(effects=(clue,))
        if move.does == "heal":
            name = self._patient(friend)
            effects = Heal(heal=signatures.HEALING, hero=name), Cure(cure=name)
            return aside.but(effects=effects, deed=f"{hero.name} used {move.name} on {name}.")
        if any(each.kind == move.does for each in self.state.support):
            raise Refused("That is in force already. The move is not spent.")
        own_roll = move.does == "reroll" and self._game.settings.mode == "everyone"
        return aside.but(support=Support(hero=hero.name, kind=move.does, friend=hero.name if own_roll else None))

    def listener(self, name: str, narration: str) -> Acquaintance:
        """Someone on record as being here, or else anyone whom the last scene names."""
        if self.hero:
            self._standing()
        if not self.exchanges_left:
            raise Refused("You have had your exchanges for now. The next scene brings more.")
        here, name = company.present(self.course, self.state), " ".join(name.split())
        found = [each for each in here if each.name.casefold() == name.casefold()]
        # "Loame" is Mr Loame, and not Mr Loame's butler.
        found = found or [each for each in here if name and each.name.casefold().endswith(f" {name.casefold()}")]
        if len(found := found or [each for each in here if name and rulings.has_word(each.name, name)]) == 1:
            return found[0]
        is_hero, known = any(hero.is_named_in(name) for hero in self._game.party), self.state.person(name)
        if (
            not (found or is_hero or (known and known.gone))
            and 1 < len(name) <= 32
            and not COMMON_WORDS.issuperset(terms(name))
            and rulings.has_word(narration, name)
        ):
            return known or Acquaintance(name=name[0].upper() + name[1:])
        others = f" You can talk to {', '.join(each.name for each in here)}." if here else ""
        raise Refused(
            f"{'Several people' if found else 'Nobody'} here {'go' if found else 'goes'} by that name.{others}"
        )

    def talk(self, listener: Acquaintance, words: str, answer: str, regard: int) -> Aside:
        """It can change what someone thinks of the party, and nothing else."""
        effects: tuple[Effect, ...] = Meet(meet=listener.name), Regard(regard=listener.name, by=regard)
        aside = Aside(kind="talk", by=self._actor.person, hero=self._name, effects=effects, said=self._words(words))
        return aside.but(listener=listener.name, answer=answer)

    @property
    def _subject(self) -> str:
        return self._name or "The party"

    def _words(self, text: str) -> tuple[Speech, ...]:
        return (Speech(author=self._actor.person, hero=self._name, text=voting.tidy(text)),)

    def _standing(self) -> Hero:
        if self.hero is None:
            raise Refused("This story has no heroes, so it has no such move.")
        if not self.state.health_of(self.hero.name):
            raise Refused(f"{self.hero.name} is down, and needs help first.")
        return self.hero

    def _item(self, label: str | Item) -> Item:
        """One picked from a list must be just as it was listed, so that a form sent twice counts once."""
        if isinstance(label, Item):
            if label not in self.at_hand:
                raise Refused("That has changed since. Open your sheet again.")
            return label
        if found := items.meant(label, self.at_hand):
            return found
        if (other := items.meant(label, self.state.items(self._game.party))) is None:
            raise Refused(f"You have no one thing called {label}. Your sheet lists what you carry.")
        if is_plot_item(self._scenario, other.label):
            raise Refused(f"The story rests on {other.label}, so it takes an action on the ballot.")
        whose = f"{other.owner}'s" if other.owner else "in the pack, which only the host takes from without a vote"
        raise Refused(f"That is {whose}.")

    def _patient(self, name: str) -> str:
        """By default, whoever is worst off."""
        state, party = self.state, self._game.party
        worst = min(party, key=lambda hero: (state.health_of(hero.name), hero.name not in state.conditions))
        hero = _named(name, party, "heal") if name else worst
        if state.health_of(hero.name) == FULL_HEALTH and hero.name not in state.conditions:
            raise Refused(f"{f'{hero.name} is not' if name else 'Nobody is'} hurt. The move is not spent.")
        return hero.name


def _share(item: Item, number: int) -> str:
    if number > items.count(item.label):
        raise Refused(f"There is not that much, only {item.label}.")
    return items.exactly(item.label, number)


def _named(name: str, heroes: Sequence[Hero], purpose: str) -> Hero:
    if hero := next((each for each in heroes if each.name.casefold() == name.strip().casefold()), None):
        return hero
    raise Refused(f"Say whom to {purpose}: {', '.join(each.name for each in heroes) or 'there is nobody'}.")
