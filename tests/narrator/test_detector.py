import subprocess
import sys
from pathlib import Path

import pytest

from bot.narrator.text import language_of

FULL_AND_THEN_NOT = """
import tempfile
from bot.narrator.text import language_of
for tempfile.tempdir in "/nowhere", None:
    print(language_of("Der Hund schl\\xe4ft unter dem alten Tisch."))
"""


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("The ferry leaves at dusk, and nobody will say where it goes.", "en"),
        ("Die Fähre legt in der Dämmerung ab.", "de"),
        ("Паром отходит в сумерках, и никто не скажет, куда он идёт.", "ru"),
        ("渡し船は夕暮れに出る。", "ja"),
        ("تغادر العبارة عند الغسق", "ar"),
        ("", "en"),
    ],
)
def test_a_language_is_named_by_its_two_letter_code(text, code):
    assert language_of(text) == code


def test_a_full_disk_stops_nothing_and_the_detector_loads_once_there_is_room():
    printed = subprocess.check_output([sys.executable, "-c", FULL_AND_THEN_NOT], cwd=Path(__file__).parents[2])
    assert printed.split() == [b"en", b"de"]
