import json

from bot.game.game import Game
from bot.game.person import Person
from tests.support.game_states import ANN, BOB, at_the_opening


def test_a_note_reads_as_text_and_still_knows_its_people_once_stored():
    game = at_the_opening(ANN)[0].noting("{} removed {}.", ANN, BOB)
    [note] = Game.model_validate_json(game.model_dump_json()).notes
    assert note == f"{ANN.name} removed {BOB.name}."
    assert note.parts == (ANN, " removed ", BOB, ".")


def test_names_and_other_text_are_never_a_format():
    odd = Person(id=9, name="{} {0.id} %s {")
    game = at_the_opening(ANN)[0].noting("{} joined as {}.", odd, "{}").noting("Just {} and {x.")
    assert game.notes == ("{} {0.id} %s { joined as {}.", "Just {} and {x.")


def test_notes_stored_as_bare_text_open_unchanged():
    stored = json.loads(at_the_opening(ANN)[0].model_dump_json()) | {"notes": ["{} left."]}
    game = Game.model_validate_json(json.dumps(stored))
    assert game.notes == ("{} left.",)
    assert json.loads(game.model_dump_json()) == stored
