"""Ollama and LM Studio are asked what they have."""

import pytest

from bot.cli import startup
from bot.llm.client.info import advice
from bot.llm.client.server import ModelServer
from bot.llm.errors import ModelError, PromptTooLongError
from tests.llm.stand_ins import STORY, Download, LmStudio, Ollama


class OldLmStudio(LmStudio):
    version = 0


each_server = pytest.mark.parametrize("server", [Ollama, LmStudio, OldLmStudio])
DOWNLOADS = Download("all-minilm", embeds=True), Download("gemma"), Download("nemo"), Download("zephyr")
CLOUD = Download("gpt-oss:120b-cloud", cloud=True), Download("renamed:latest", cloud=True)


@each_server
async def test_the_loaded_chat_model_is_taken_with_the_context_that_it_runs_with(serve, server):
    rig = serve(server(*DOWNLOADS, loaded=["all-minilm", "nemo"], context=12000))
    info = await rig.server.connect()
    assert (info.kind, info.model, info.context) == ("ollama" if server is Ollama else "lmstudio", "nemo", 12000)
    assert await rig.server.models() == ["gemma", "nemo", "zephyr"]
    assert not rig.server.remote and rig.script.warmups == []


@each_server
async def test_neither_idleness_nor_a_new_download_changes_the_narrator(serve, server):
    rig = serve(server(*DOWNLOADS, context=16000))
    info = await rig.server.connect()
    assert (info.model, info.context) == ("gemma", 16000)
    assert any("HEARTHTALE_MODEL" in tip for tip in advice(info))
    rig.script.loaded.clear()
    rig.script.downloads.append(Download("aya"))
    assert await rig.server.connect() == info and not rig.script.loaded
    assert await rig.ask().result() == STORY and list(rig.script.loaded) == ["gemma"]


@pytest.mark.parametrize(("server", "model"), [(Ollama, "nemo"), (LmStudio, "zephyr")])
async def test_loading_another_model_changes_the_narrator_only_in_lm_studio(serve, server, model):
    rig = serve(server(*DOWNLOADS, loaded=["nemo"]))
    await rig.server.connect()
    rig.script.loaded = {"zephyr": 4096}
    assert (await rig.server.connect()).model == model


@each_server
async def test_a_prompt_is_never_cut_whatever_context_the_host_claims(serve, server):
    rig = serve(server(*DOWNLOADS), {"context": 32000})
    with pytest.raises(PromptTooLongError):
        await rig.ask(length=20000).result()
    assert rig.server.info.context == 4096 and not rig.script.truncated
    assert any("context length" in tip for tip in advice(rig.server.info))


async def test_a_context_that_shrank_while_the_model_was_unloaded_cuts_nothing(serve):
    rig = serve(Ollama(*DOWNLOADS, context=16000))
    await rig.server.connect()
    rig.script.loaded, rig.script.context = {}, 4096
    with pytest.raises(ModelError, match="smaller context"):
        await rig.ask(length=20000).result()
    assert (await rig.server.connect()).context == 4096 and not rig.script.truncated


@each_server
@pytest.mark.parametrize(("model", "message"), [("all-minilm", "cannot write"), ("missing", "could not load")])
async def test_a_model_that_cannot_narrate_is_explained(serve, server, model, message):
    with pytest.raises(ModelError, match=message) as caught:
        await serve(server(*DOWNLOADS), {"model": model}).server.connect()
    assert not caught.value.transient


async def test_ollama_is_known_without_its_library_and_a_name_needs_no_tag(serve):
    info = await serve(Ollama(Download("me/tale:latest"), context=9000), {"model": "me/tale"}).server.connect()
    assert (info.kind, info.model, info.context) == ("ollama", "me/tale:latest", 9000)


async def test_a_cloud_model_is_never_taken_unasked(serve):
    with pytest.raises(ModelError, match="HEARTHTALE_MODEL"):
        await serve(Ollama(*CLOUD)).server.connect()


@pytest.mark.parametrize("model", [each.name for each in CLOUD])
async def test_a_cloud_model_is_off_this_machine_from_the_moment_it_is_chosen(serve, model):
    rig = serve(Ollama(*DOWNLOADS, *CLOUD), {"same_machine": True})
    await rig.server.connect()
    assert not rig.server.remote
    rig.server.choose(model)
    assert rig.server.remote
    assert "stories leave this machine" in await startup.describe(rig.server)
    assert rig.server.remote and rig.server.info.metered and rig.server.info.context == 131072
    rig.server.choose("nemo")
    await rig.server.connect()
    assert not rig.server.remote


@pytest.mark.parametrize(("model", "remote"), [("glm:cloud", True), ("oss:20b-cloud", True), ("cloud:7b", False)])
def test_a_cloud_name_is_known_while_the_server_is_down(model, remote):
    assert ModelServer("http://127.0.0.1:5101", model=model).remote is remote
