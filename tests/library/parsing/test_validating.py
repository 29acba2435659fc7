import pytest
from pydantic import ValidationError

from bot.game.base import Frozen
from bot.library.parsing.validation import MOST_FAULTS, validate

MANY = 20_000


class Room(Frozen):
    size: int = 0
    rooms: tuple["Room", ...] = ()


class Services(Frozen):
    type: str = "dict"
    rooms: list[Room] = []
    by_floor: dict[int, tuple[Room, ...]] | None = None
    years: frozenset[int] = frozenset()
    doors: tuple[tuple[int, int], ...] = ()
    either: tuple[int, ...] | tuple[str, ...] = ()
    default: dict[str, str] = {"type": "list"}


@pytest.mark.parametrize(
    "value",
    [
        {"rooms": [0] * MANY},
        {"rooms": [{"rooms": [{"rooms": [0] * 30}] * 30}] * 30},
        {"by_floor": {f"x{n}": [] for n in range(MANY)}},
        {"by_floor": {str(n): 0 for n in range(MANY)}},
        {"by_floor": {"1": [{f"x{n}": 0 for n in range(MANY)}]}},
        {"years": ["x"] * MANY},
        {"doors": [[]] * MANY},
        {"either": [None] * MANY},
        {f"x{n}": 0 for n in range(MANY)},
    ],
)
def test_faults_do_not_pile_up_in_any_shape_of_field(value):
    with pytest.raises(ValidationError) as plain:
        Services.model_validate(value)
    with pytest.raises(ValidationError) as bounded:
        validate(Services, value)
    assert bounded.value.error_count() <= 3 * MOST_FAULTS
    first = [[(e["type"], e["loc"][-1]) for e in c.value.errors()[:MOST_FAULTS]] for c in (plain, bounded)]
    assert first[0] == first[1]


def test_a_good_value_is_kept_whole_though_one_branch_of_a_union_fails():
    value = {"either": ["x"] * MANY, "rooms": [{"rooms": [{"size": 2}]}] * 500, "by_floor": {"1": [{}]}}
    assert validate(Services, value) == Services.model_validate(value)
