"""A message that a player types to the table. The ruling decides what it is."""

from typing import Literal

from bot.game.errors import Refused
from bot.game.game import Game
from bot.game.person import tidy
from bot.game.play import replay, voting
from bot.table.free_moves import FreeMoves
from bot.table.moves import Moves

Taken = Literal["vote", "action", "impossible", "question", "talk", "chat"]


async def take(moves: Moves, text: str) -> Taken:
    """Only an action touches the ballot, so a question or a joke never costs a player their vote."""
    table, person = moves.table, moves.actor.person
    moves.check_write_in()
    ballot, text = voting.open_to_votes(table.game, moves.turn), tidy(text, voting.longest_action(table.game.settings))
    if (listed := voting.listed_as(ballot, person, text)) and not (listed.is_impossible and listed.text == text):
        await moves.vote(listed.id)
        return "vote"
    option = voting.written_by(person, text)
    table.referee.require_room(option)
    async with table.side_calls.turn_of(person.id):
        ruling = await table.referee.rule(option, is_a_message=True)
        answer = await table.referee.answer(option) if ruling.kind == "ask" else None
    if ruling.objection == "no ruling" or (ruling.kind == "ask" and not answer):
        raise Refused("The narrator could not weigh that up. Send it again.")
    if ruling.kind == "chat":
        return "chat"
    if ruling.kind == "talk":
        await FreeMoves(moves).talk(ruling.who or "", text)
        return "talk"
    if answer:

        def rule(game: Game) -> Game:
            voting.open_to_votes(game, moves.turn)
            return replay.answered(game, table.scenario, table.stored_turn, option, answer)

        await table.change(rule)
        return "question"
    await moves.write_in(text)
    return "impossible" if ruling.risk == "impossible" else "action"


async def take_back(moves: Moves, text: str) -> None:
    """Withdraws the action that a deleted or edited message put on the ballot, if it is still there."""

    def rule(game: Game) -> Game:
        option = voting.open_to_votes(game, moves.turn).option(voting.written_by(moves.actor.person, text).id)
        return voting.withdraw(game, option.id) if option and option.text == " ".join(text.split()) else game

    await moves.table.change(rule)
