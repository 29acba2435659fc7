"""What a person is offered is exactly what the table accepts from them."""

import pytest

from bot.game.errors import Refused
from bot.game.game import Actor
from bot.game.play import lifecycle, replay, revision, seating, voting
from bot.table.facades.views import Views
from bot.table.moves import Moves
from bot.table.state import TableState
from tests.stories import CRYPT, narrator
from tests.support.game_states import CY, DEE
from tests.support.table_fixture import ANN, BOB, table_fixture  # noqa: F401
from tests.table.campaigns.playing import take

PEOPLE = ANN, BOB, Actor(CY), Actor(DEE), Actor(DEE, moderator=True)
MOVES = {
    "join": lambda moves: moves.join(),
    "swap": lambda moves: moves.join(CRYPT.heroes[0].but(name="Zed")),
    "speak": lambda moves: moves.say("Hello"),
    "strike": Moves.strike,
    "avoid": lambda moves: moves.avoid("Spiders"),
    "retell": Moves.retry,
    "undo": Moves.undo,
    "correct": lambda moves: moves.correct("It rained."),
    "pause": lambda moves: moves.pause(not moves.table.game.paused),
    "host": lambda moves: moves.configure(reply="rich"),
}


class StillTable(TableState):
    """Nothing goes on in the background, and nothing is kept."""

    set_aside = None

    def _schedule_work(self, *, idle):
        pass


def situations(table):
    game, head = table.game, table.stored_turn
    yield game
    yield lifecycle.pause(game, ANN, True, 0)
    yield seating.leave(game, ANN.person.id)
    yield lifecycle.remove_player(game, ANN, CY.id)
    yield lifecycle.configure(game, ANN, locked=True)
    if game.status == "playing":
        yield seating.join(game, CRYPT, DEE)
        yield replay.correct(game, CRYPT, head, ANN, "place", "The roof")
        yield (voted := voting.write_in(voting.direct(game, CRYPT, head, CY, 0, 9e9), BOB.person, "Sing", 9e9))
        yield voting.close(voting.vote(voting.withdraw(voted, "w2"), ANN.person, "1", 9e9), CRYPT, head)
    if head.parent:
        yield revision.strike(game, CY, head)


async def accepts(table, game, actor, move):
    still = StillTable(table.services, game, table.scenario)
    still.head = table.head
    try:
        await move(Moves(still, actor))
    except Refused:
        return False
    return True


@pytest.mark.parametrize("turns", [0, 1])
async def test_a_move_is_offered_exactly_when_it_is_accepted(table_fixture, script, monkeypatch, turns):  # noqa: F811
    script.answer = narrator()
    table = await table_fixture.start(CRYPT)
    for player in (BOB, Actor(CY)):
        await Moves(table, player).join()
    for _ in range(turns):
        await take(table)

    async def unsaved(*_):
        pass

    for name in ("save", "commit", "undo"):
        monkeypatch.setattr(table.services.store.games, name, unsaved)
    for number, game in enumerate(list(situations(table))):
        for actor in PEOPLE:
            table.game, options = game, [option.id for option in game.ballot.options]
            may = Views(table).allowed(actor)
            offered = {name: getattr(may, name) for name in MOVES}
            moves = dict(MOVES)
            for name, subjects, chosen, move in (
                ("player", range(1, 5), may.removable_players, Moves.remove_player),
                ("action", options, may.removable_actions, Moves.remove_action),
                ("ruling", options, may.overrulable, lambda moves, option: moves.overrule(option, "safe", None)),
            ):
                for subject in subjects:
                    offered[name, subject] = subject in chosen
                    moves[name, subject] = lambda moves, move=move, subject=subject: move(moves, subject)
            accepted = {name: await accepts(table, game, actor, move) for name, move in moves.items()}
            assert offered == accepted, (number, actor)
