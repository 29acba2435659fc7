import pytest

from bot.game import matching


@pytest.mark.parametrize(
    ("text", "key", "found"),
    [
        ("Я замечаю дверь", "меч", False),
        ("Это моя мечта", "меч", False),
        ("Я бью мечом", "меч", True),
        ("Выходит Татьяна", "Ян", False),
        ("Вы находите Ольгу", "Ольга", True),
        ("Παίρνω τα σπαθιά", "σπαθί", True),
        ("Je prends l'épée", "épée", True),
        ("Ich öffne die Türen", "Tür", True),
        ("Ich übertreibe", "bert", False),
        ("آخذ السيف", "سيف", True),
        ("אני לוקח את החרב", "חרב", True),
        ("मैं कितारा देखता हूँ", "तारा", False),
        ("剣を抜く", "剣", True),
        ("I call Renee", "Renée", True),
        ("A single blow", "sing", False),
        ("I try singing", "sing", True),
        ("I bribed him", "bribe", True),
        ("I keep digging", "dig", True),
        ("A distraction", "distract", True),
        ("I ring the great bell", "great bell", True),
        ("The bell is great", "great bell", False),
    ],
)
def test_a_key_is_found_as_a_word_in_any_script(text, key, found):
    assert matching.has_key(text, key) is found


def test_a_name_is_not_the_beginning_of_a_longer_one():
    assert [matching.names(text, "Maria") for text in ("I ask Marianne", "I take Maria's hat")] == [False, True]


@pytest.mark.parametrize(
    ("again", "same"),
    [
        ("I lever the gate open now", True),
        ("Now, quickly and with all my strength, I really do lever open that gate", True),
        ("lever gate", True),
        ("I climb the gate", False),
        ("I lever the gate shut", False),
        ("I open the gate, lever up the paving, dig a pit, cover it with reeds and wait for the guard", False),
        ("I lever the coffin open", False),
    ],
)
def test_padding_does_not_make_an_action_new(again, same):
    assert matching.is_rewording(again, "I lever the gate open") is same
