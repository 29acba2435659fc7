"""Who is at the table, and as whom."""

from collections.abc import Collection

from bot.game.errors import Refused
from bot.game.game import NOBODY, Game, Seat
from bot.game.person import MAX_ACTION, Person, tidy
from bot.game.play import dice_and_heroes
from bot.game.scenario import Scenario
from bot.game.story.heroes import Hero

_MISSES_TO_BENCH = 2


class NotSeated(Refused):
    """An onlooker tried to play, and can be offered a seat."""


def seat_for(game: Game, person: Person) -> Seat:
    if seat := game.seat_of(person.id):
        return seat
    require_room(game, person)
    raise NotSeated("You are watching this game. Take a seat to play.")


def require_room(game: Game, person: Person) -> None:
    if person.id in game.barred:
        raise Refused("The host removed you from this game.")
    if game.settings.locked and game.seats and not game.former_seat(person.id):
        raise Refused("The host has locked this table.")
    if len(game.seats) >= game.settings.seats:
        raise Refused("Every seat at this table is taken.")


def free_heroes(game: Game, scenario: Scenario) -> list[Hero]:
    taken = _taken(game, scenario)
    return [hero for hero in scenario.heroes if hero.name.casefold() not in taken]


def _taken(game: Game, scenario: Scenario, apart_from: int | None = None) -> set[str]:
    """Names in use, or kept for a player who is away. An unchanged ready-made hero is kept for nobody."""
    heroes = [(own.player, own.hero) for own in game.roster if own.hero not in scenario.heroes]
    heroes += [(seat.player, seat.hero) for seat in (*game.seats, *game.former) if seat.hero]
    return {hero.name.casefold() for player, hero in heroes if player.id != apart_from}


def ready_made(game: Game, scenario: Scenario) -> Hero | None:
    if free := free_heroes(game, scenario):
        return free[0]
    return dice_and_heroes.plain_hero(game, scenario) if dice_and_heroes.has_heroes(scenario, game.settings) else None


def may_swap(game: Game, seat: Seat) -> bool:
    """Whether a player may still take another hero, which is until theirs has any part in the story."""
    parties = [each.party for each in (game.ballot, game.telling and game.telling.plan) if each]
    has_a_part = any(seat.hero in party for party in parties) or any(a.by.id == seat.player.id for a in game.asides)
    return game.status == "lobby" or (seat.new and not has_a_part)


def require_choice(game: Game, person: Person) -> None:
    """Refuses unless a player could now take a hero of their choosing."""
    if (seat := game.seat_of(person.id)) is None:
        require_room(game, person)
    if (held := seat or game.former_seat(person.id)) and not may_swap(game, held):
        raise Refused("Your hero is already in the story, so it is too late to swap.")


def join(game: Game, scenario: Scenario, person: Person, hero: Hero | None = None) -> Game:
    """Seat a player, with their own or a ready-made hero unless they bring one. It also swaps heroes."""
    seat, former = game.seat_of(person.id), game.former_seat(person.id)
    if hero:
        require_choice(game, person)
    elif seat:
        return wake(game, seat)
    else:
        require_room(game, person)
    others, own = _taken(game, scenario, person.id), former or game.own_hero(person.id)
    if hero is None and own and own.hero and own.hero.name.casefold() not in others:
        hero = own.hero
    elif not dice_and_heroes.may_choose_a_hero(scenario, game.settings):
        hero = None
    elif hero is None:
        hero = ready_made(game, scenario)
    elif hero.name.casefold() in others:
        raise Refused(f"There is already a hero called {hero.name}.")
    if seat:
        return dice_and_heroes.with_heroes(game.with_seat(seat.but(hero=hero)), scenario)
    if game.status == "lobby" and (game.host.id == NOBODY.id or (_is_blank(game) and not game.seats)):
        game = game.but(host=person)
    seat = Seat(player=person, hero=hero, new=game.status != "lobby" and not former)
    game = game.but(seats=(*game.seats, seat), former=tuple(each for each in game.former if each is not former))
    game = dice_and_heroes.with_heroes(game.but(taught=()) if seat.new else game, scenario)
    hero = game.seats[-1].hero
    return game if game.status == "lobby" else game.noting("{} joined{}.", person, f" as {hero.name}" if hero else "")


def describe(game: Game, person: Person, pronouns: str, look: str) -> Game:
    """Either may be blank, to say nothing of it."""
    if (hero := seat_for(game, person).hero) is None:
        raise Refused("This story has no heroes to describe.")
    pronouns, look = (tidy(text, most) if text.strip() else "" for text, most in ((pronouns, 32), (look, MAX_ACTION)))
    return game.with_hero_changed(hero, hero.but(pronouns=pronouns or None, look=look or None))


def wake(game: Game, seat: Seat) -> Game:
    return game.with_seat(seat.but(benched=False, missed=0))


def leave(game: Game, player: int) -> Game:
    """Their hero is kept for them, and a host stays the host."""
    if player == game.host.id and _is_blank(game) and len(game.seats) > 1:
        return leave_for_good(game, player)
    return _announce(game, _unseat(game, player))


def leave_for_good(game: Game, player: int) -> Game:
    """A host is followed by whoever has played longest, even if they are away."""
    after = _unseat(game, player)
    if player == game.host.id:
        known = [*(seat.player for seat in (*after.seats, *after.former)), *(own.player for own in after.roster)]
        heirs = [each for each in known if each.id != player and after.admits(each)]
        heirs = [each.player for each in after.seats] if _is_blank(game) else heirs
        after = after.but(host=min(heirs, key=lambda each: after.own_hero(each.id) is None, default=NOBODY))
    return _announce(game, after)


def _is_blank(game: Game) -> bool:
    """Nothing has been played that anyone could lose, so the game belongs to whoever is in it."""
    return game.status == "lobby" and game.campaign is None


def _unseat(game: Game, player: int) -> Game:
    if (seat := game.seat_of(player)) and not may_swap(game, seat):
        game = game.but(former=(*game.former, seat.but(new=False)))
    game = game.but(ballot=game.ballot and game.ballot.without_voter(player))
    return game.but(seats=tuple(each for each in game.seats if each is not seat))


def mark_attendance(game: Game, absent: Collection[int]) -> Game:
    before = game
    for seat in game.active:
        missed = seat.missed + 1 if seat.player.id in absent else 0
        game = game.with_seat(seat.but(missed=missed, benched=missed >= _MISSES_TO_BENCH, new=False))
        if missed >= _MISSES_TO_BENCH:
            game = game.noting("{} is sitting out until their next click.", seat.player)
    return _announce(before, game)


def _announce(before: Game, game: Game) -> Game:
    if game.host.id not in (before.host.id, NOBODY.id):
        return game.noting("{} is now the host.", game.host)
    if game.stand_in and game.stand_in != before.stand_in:
        return game.noting("{} stands in for the host.", game.stand_in)
    return game
