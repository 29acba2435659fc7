import sqlite3
import struct
import sys

import huggingface_hub
import pytest
from platformdirs import user_cache_path

from bot.llm.embeddings import REPO, WIDTH, EmbeddingModel
from bot.memory.vectors import VectorIndex
from bot.narrator.recall import PASSAGES_PER_TURN
from bot.store.database import migrations
from tests.support.table_fixture import ANN, QUIET

CURE = "Ansa slides the antidote into the neck of her lute."
QUESTION = "Where is the cure for poison?"
GERMAN = [
    "Edda versteckt die Pistole im Gewächshaus.",
    "Der Regen fällt den ganzen Tag auf die Straße.",
    "Die Gruppe singt am Abend ein altes Lied.",
]
FILLER = [f"The party {deed} beside the road." for deed in ("sleeps", "argues", "eats", "sings", "waits")]


@pytest.fixture(scope="session")
def model():
    model = EmbeddingModel(user_cache_path("hearthtale") / "test-models")
    if not model.ready:
        model.fetch()
    return model


def use(table_fixture, model):
    table_fixture.services.vector_index = VectorIndex(model, table_fixture.services.store.passages)


async def indexed(table_fixture, table):
    await table_fixture.services.vector_index.index_turns(table.game.id)
    return table


async def test_like_meanings_have_like_vectors(model):
    texts = ("A man is rowing a boat.", "Someone paddles a canoe.", "The invoice is overdue.")
    rowing, paddling, invoice = [struct.unpack(f"{WIDTH}b", await model.embed(text)) for text in texts]
    cosines = [sum(a * b for a, b in zip(rowing, other, strict=True)) / 254**2 for other in (rowing, paddling, invoice)]
    assert cosines[0] == pytest.approx(1, abs=0.01) and cosines[1] > 0.4 and cosines[2] < 0.15


async def test_a_paraphrase_is_found_by_meaning_and_only_in_its_own_game(table_fixture, model):
    table = await table_fixture.with_a_past(CURE, *FILLER)
    assert CURE not in await table_fixture.asked(table, QUESTION)
    use(table_fixture, model)
    table, other = await table_fixture.with_a_past(CURE, *FILLER), await table_fixture.with_a_past(*FILLER)
    assert CURE in await table_fixture.asked(await indexed(table_fixture, table), QUESTION)
    assert CURE not in await table_fixture.asked(await indexed(table_fixture, other), QUESTION)


@pytest.mark.parametrize("undone", [3, 12])
async def test_vectors_follow_an_undo(table_fixture, model, undone):
    use(table_fixture, model)
    table = await indexed(
        table_fixture, await table_fixture.with_a_past(*FILLER, "The moon is up.", *[QUIET] * (undone - 1))
    )
    assert CURE not in await table_fixture.asked(table, QUESTION)
    for _ in range(undone):
        await table.undo(ANN)
    for scene in (CURE, QUIET, QUIET):
        await table_fixture.play(table, scene=scene)
    assert f"(scene 6) {CURE}" in await table_fixture.asked(await indexed(table_fixture, table), QUESTION)


@pytest.fixture
def both(model):
    model.multilingual.fetch()
    return model


@pytest.mark.parametrize(
    ("scenes", "question"),
    [
        (["花子が拳銃を井戸に隠した。", "雨が降っている。", "皆で歌を歌う。"], "ピストルはどこ？"),
        (GERMAN, "Wo ist unsere Schusswaffe?"),
    ],
)
async def test_a_story_in_another_language_is_recalled_by_meaning(table_fixture, both, scenes, question):
    table = await table_fixture.with_a_past(*scenes, *scenes[1:] * 2)
    assert scenes[0] not in await table_fixture.asked(table, question)
    use(table_fixture, both)
    table = await table_fixture.with_a_past(*scenes, *scenes[1:] * 2)
    assert scenes[0] in await table_fixture.asked(await indexed(table_fixture, table), question)


async def test_vectors_of_two_models_are_never_compared(table_fixture, both):
    use(table_fixture, both)
    table = await indexed(table_fixture, await table_fixture.with_a_past(*FILLER[:3]))

    async def compared():
        await indexed(table_fixture, table)
        near = await table_fixture.services.vector_index.near(table.game.id, "road", range(1, 99), [], 99)
        return {place // PASSAGES_PER_TURN for place in near}

    assert await compared() == {1, 2, 3}
    for scene in GERMAN:
        await table_fixture.play(table, scene=scene)
    assert await compared() == {5, 6}
    for _ in GERMAN:
        await table.undo(ANN)
    assert await compared() == {1, 2, 3}


async def test_one_odd_turn_does_not_fetch_the_multilingual_model(table_fixture, model, monkeypatch):
    monkeypatch.setattr(EmbeddingModel, "multilingual", property(lambda _: pytest.fail("It was asked for.")))
    use(table_fixture, model)
    table = await indexed(table_fixture, await table_fixture.with_a_past(CURE, QUIET, GERMAN[0], *FILLER))
    assert CURE in await table_fixture.asked(table, QUESTION)


def test_an_upgrade_keeps_english_vectors_and_has_the_missing_ones_made():
    database = sqlite3.connect(":memory:")
    database.executescript("".join(migrations()[:3]))
    rows = [(1, 0, b"v"), (1, 1, b"v"), (2, 0, b"v"), (2, 1, b""), (2, 2, b"v"), (3, 0, b"")]
    database.executemany("INSERT INTO vectors (game, number, body) VALUES (?, ?, ?)", rows)
    database.executescript(migrations()[3])
    assert database.execute("SELECT game, number, body FROM vectors ORDER BY id").fetchall() == rows[:3]
    database.close()


def test_without_its_libraries_no_model_is_fetched(tmp_path, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "ctranslate2", None)
    model = EmbeddingModel(tmp_path)
    model.fetch()
    assert not model.ready and "words alone" in caplog.text and not list(tmp_path.iterdir())


@pytest.mark.parametrize("fault", ["unreachable", "damaged"])
async def test_without_its_model_recall_goes_by_words(table_fixture, tmp_path, monkeypatch, caplog, fault):
    def download(repo, name, local_dir):
        if fault == "unreachable":
            raise ConnectionError
        local_dir.mkdir(exist_ok=True)
        (local_dir / name).write_text("<html>Sign in to this network</html>")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    model = EmbeddingModel(tmp_path)
    model.fetch()
    use(table_fixture, model)
    table = await indexed(table_fixture, await table_fixture.with_a_past(CURE, *FILLER))
    assert CURE in await table_fixture.asked(table, "Where is the antidote?")
    assert not model.ready and "words alone" in caplog.text and REPO.partition("/")[2] in caplog.text
    assert await table_fixture.services.store.passages.vectors(table.game.id, 0) == []
