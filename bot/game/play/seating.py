"""Who is at the table, and as whom."""

from collections.abc import Collection

from bot.game.errors import Refused
from bot.game.game import Game, Seat
from bot.game.play import extras
from bot.game.scenario import Scenario
from bot.game.story.heroes import Hero
from bot.game.turn import Person

_MISSES_TO_BENCH = 2
# One for each seat. A digit would run into the health beside the name.
_NAMESAKES = ("II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII", "XIII")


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
    if game.settings.locked and game.seats:
        raise Refused("The host has locked this table.")
    if len(game.seats) >= game.settings.seats:
        raise Refused("Every seat at this table is taken.")


def free_heroes(game: Game, scenario: Scenario) -> list[Hero]:
    taken = _taken(game, scenario)
    return [hero for hero in scenario.heroes if hero.name.casefold() not in taken]


def _taken(game: Game, scenario: Scenario, apart_from: int | None = None) -> set[str]:
    """Names in use, or kept for a player who is away. An unchanged ready-made hero is kept for nobody."""
    heroes = [(own.player, own.hero) for own in game.roster if own.hero not in scenario.heroes]
    heroes += [(seat.player, seat.hero) for seat in game.seats if seat.hero]
    return {hero.name.casefold() for player, hero in heroes if player.id != apart_from}


def ready_made(game: Game, scenario: Scenario) -> Hero | None:
    return next(iter(free_heroes(game, scenario)), None) or _extra_hero(game, scenario, _taken(game, scenario))


def join(game: Game, scenario: Scenario, person: Person, hero: Hero | None = None) -> Game:
    """Seat a player, with a ready-made hero unless they bring one. In the lobby, also swaps heroes."""
    seat = game.seat_of(person.id)
    if seat is None:
        require_room(game, person)
    elif hero is None:
        return wake(game, seat)
    elif game.status != "lobby" and seat.hero in (game.ballot.party if game.ballot else game.party):
        raise Refused("Your hero is already in the story, so it is too late to swap.")
    others, own = _taken(game, scenario, person.id), game.own_hero(person.id)
    if hero is None and own and own.hero.name.casefold() not in others:
        hero = own.hero
    elif not extras.may_choose_a_hero(scenario, game.settings):
        hero = None
    elif hero is None:
        hero = ready_made(game, scenario)
    elif hero.name.casefold() in others:
        raise Refused(f"There is already a hero called {hero.name}.")
    if seat:
        return extras.with_heroes(game.with_seat(seat.but(hero=hero)), scenario)
    game = game.but(host=game.host if game.seats else person, seats=(*game.seats, Seat(player=person, hero=hero)))
    game = extras.with_heroes(game, scenario)
    hero = game.seats[-1].hero
    return game if game.status == "lobby" else game.noting("{} joined{}.", person, f" as {hero.name}" if hero else "")


def _extra_hero(game: Game, scenario: Scenario, taken: Collection[str]) -> Hero | None:
    if game.settings.heroes == "on":
        return extras.plain_hero(game, scenario)
    if not scenario.heroes:
        return None
    model = scenario.heroes[len(taken) % len(scenario.heroes)]
    names = (f"{model.name[:27]} {n}" for n in (*_NAMESAKES, *range(len(_NAMESAKES) + 2, len(taken) + 3)))
    name = next(name for name in names if name.casefold() not in taken)
    return model.but(name=name, about=None, belongings=(), career=None)


def wake(game: Game, seat: Seat) -> Game:
    return game.with_seat(seat.but(benched=False, missed=0))


def leave(game: Game, player: int) -> Game:
    game = game.but(seats=tuple(seat for seat in game.seats if seat.player.id != player))
    if ballot := game.ballot:
        votes = {voter: place for voter, place in ballot.votes.items() if voter != player}
        game = game.but(ballot=ballot.but(votes=votes, deadline=ballot.deadline if votes else None))
    return _keep_a_host(game)


def mark_attendance(game: Game, absent: Collection[int]) -> Game:
    for seat in game.active:
        missed = seat.missed + 1 if seat.player.id in absent else 0
        game = game.with_seat(seat.but(missed=missed, benched=missed >= _MISSES_TO_BENCH))
        if missed >= _MISSES_TO_BENCH:
            game = game.noting("{} is sitting out until their next click.", seat.player)
    return _keep_a_host(game)


def _keep_a_host(game: Game) -> Game:
    present = [seat.player for seat in game.active or game.seats]
    if not present or any(player.id == game.host.id for player in present):
        return game
    return game.but(host=present[0]).noting("{} is now the host.", present[0])
