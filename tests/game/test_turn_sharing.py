from bot.game.story.items import Item
from bot.game.story.state import State
from bot.game.turn import Plan, Turn
from tests.stories import CRYPT


def read_back(number, planned, told):
    plan = Plan(state=planned, party=CRYPT.heroes)
    turn = Turn(id=number, parent=None, number=number, plan=plan, narration="Rain.", choices=(), state=told)
    return Turn.model_validate_json(turn.model_dump_json())


def test_a_turn_shares_only_what_has_not_changed():
    first = State(luck="1", inventory=("rope",), clues=("The door is new.",))
    planned = first.but(luck="2", inventory=())
    before, turn = read_back(1, first, first), read_back(2, planned, planned.but(inventory=(Item(name="key"),)))
    shared = turn.sharing_with(before)
    assert shared.model_dump_json() == turn.model_dump_json()
    assert shared.state.clues is before.state.clues
    assert shared.plan.party is before.plan.party
