import pytest
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from bot.narrator import detector

TEXTS = (
    "The ferry leaves at dusk, and nobody will say where it goes.",
    "Die Fähre legt in der Dämmerung ab.",
    "Паром отходит в сумерках.",
    "Трајект полази у сумрак. Trajekt polazi u sumrak.",
    "渡し船は夕暮れに出る。",
    "تغادر العبارة عند الغسق",
    "".join(map(chr, range(0x900))),
    "🎲",
    "",
)


def test_it_scores_each_language_as_the_library_does():
    whole = LanguageIdentifier.from_model_file(MODEL_FILE)
    for text in TEXTS:
        expected = {code: score for code, score in whole.rank(text) if len(code) == 2}
        assert dict(detector.identifier().rank(text)) == pytest.approx(expected, rel=1e-5)


def test_it_loads_on_a_full_disk(monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", "/nowhere")
    assert detector.identifier.__wrapped__().classify("Der Hund schläft unter dem alten Tisch.")[0] == "de"
