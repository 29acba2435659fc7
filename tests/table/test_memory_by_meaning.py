import struct

import huggingface_hub
import pytest
from platformdirs import user_cache_path

from bot.llm.embeddings import REPO, WIDTH, EmbeddingModel
from bot.memory.vectors import VectorIndex
from tests.support.table_fixture import ANN, QUIET

CURE = "Ansa slides the antidote into the neck of her lute."
QUESTION = "Where is the cure for poison?"
FILLER = [f"The party {deed} beside the road." for deed in ("sleeps", "argues", "eats", "sings", "waits")]


@pytest.fixture(scope="session")
def model():
    model = EmbeddingModel(user_cache_path("hearthtale") / "test-models")
    if not model.ready:
        model.fetch()
    return model


def use(table_fixture, model):
    table_fixture.services.vector_index = VectorIndex(model, table_fixture.services.store.passages)


async def studied(table_fixture, table):
    await table_fixture.services.vector_index.index_turns(table.game.id)
    return table


async def test_like_meanings_have_like_vectors(model):
    texts = ("A man is rowing a boat.", "Someone paddles a canoe.", "The invoice is overdue.")
    rowing, paddling, invoice = [struct.unpack(f"{WIDTH}b", await model.embed(text)) for text in texts]
    cosines = [sum(a * b for a, b in zip(rowing, other, strict=True)) / 254**2 for other in (rowing, paddling, invoice)]
    assert cosines[0] == pytest.approx(1, abs=0.01) and cosines[1] > 0.4 and cosines[2] < 0.15


async def test_a_paraphrase_is_found_by_meaning_and_only_in_its_own_game(table_fixture, model):
    table, other = await table_fixture.with_a_past(CURE, *FILLER), await table_fixture.with_a_past(*FILLER)
    assert CURE not in await table_fixture.asked(table, QUESTION)
    use(table_fixture, model)
    assert CURE in await table_fixture.asked(await studied(table_fixture, table), QUESTION)
    assert CURE not in await table_fixture.asked(await studied(table_fixture, other), QUESTION)


@pytest.mark.parametrize("undone", [3, 12])
async def test_vectors_follow_an_undo(table_fixture, model, undone):
    use(table_fixture, model)
    table = await studied(
        table_fixture, await table_fixture.with_a_past(*FILLER, "The moon is up.", *[QUIET] * (undone - 1))
    )
    assert CURE not in await table_fixture.asked(table, QUESTION)
    for _ in range(undone):
        await table.undo(ANN)
    for scene in (CURE, QUIET, QUIET):
        await table_fixture.play(table, scene=scene)
    assert f"(scene 6) {CURE}" in await table_fixture.asked(await studied(table_fixture, table), QUESTION)


async def test_a_story_in_another_language_gets_no_vectors(table_fixture, model):
    use(table_fixture, model)
    table = await studied(
        table_fixture, await table_fixture.with_a_past("ハルは鍵を井戸に隠した。", "雨が降る。", "雨がやむ。")
    )
    assert [row.body for row in await table_fixture.services.store.passages.vectors(table.game.id, 1)] == [b""] * 3
    assert "井戸" in await table_fixture.asked(table, "鍵はどこ？")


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
    table = await studied(table_fixture, await table_fixture.with_a_past(CURE, *FILLER))
    assert CURE in await table_fixture.asked(table, "Where is the antidote?")
    assert not model.ready and "words alone" in caplog.text and REPO.partition("/")[2] in caplog.text
    assert await table_fixture.services.store.passages.vectors(table.game.id, 0) == []
