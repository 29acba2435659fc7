import errno
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest
from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

from bot.llm.engine import models
from bot.llm.engine.models import DOWNLOADS, best_offer, obtain, suited
from bot.llm.errors import ModelError

GIB = 1 << 30
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def refusal(status):
    return HfHubHTTPError("Refused", response=httpx.Response(status, request=httpx.Request("GET", "/")))


@pytest.fixture
def hub(monkeypatch):
    """Stands in for the Hub. It fails with `error` on any file whose address holds `failing`."""
    hub = SimpleNamespace(calls=[], error=None, failing="")
    hub.files = ["README.md", "m-Q4_K_M.gguf", "m-IQ4_K_M.gguf", "m-Q8_0.gguf", "mmproj-Q8_0.gguf"]
    hub.files += [f"F16/m-F16-0000{part}-of-00002.gguf" for part in (1, 2)]

    def call(name, **_):
        hub.calls.append(name)
        if hub.error and hub.failing in name:
            raise hub.error
        return hub.files

    def download(repo, name, local_dir):
        call(name)
        (local_dir / name).parent.mkdir(parents=True, exist_ok=True)
        (local_dir / name).write_bytes(b"GGUF")

    monkeypatch.setattr("huggingface_hub.list_repo_files", call)
    monkeypatch.setattr("huggingface_hub.get_hf_file_metadata", call)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    return hub


@pytest.mark.parametrize(
    ("memory", "cores", "metal", "best"),
    [
        (32, 10, True, ["Mistral Small 3.2 24B"]),
        (16, 8, True, ["Mistral Nemo 12B"]),
        (8, 8, True, ["Qwen3 4B"]),
        (128, 16, False, ["Qwen3 4B"]),
        (16, 2, False, ["SmolLM3 3B"]),
        (2, 4, False, []),
    ],
)
def test_the_offer_suits_the_machine(memory, cores, metal, best):
    assert [offer.name for offer in suited(memory * GIB, cores, metal=metal)[:1]] == best


def test_only_a_model_that_can_be_downloaded_is_offered(hub, monkeypatch):
    monkeypatch.setattr(models, "suited", lambda *_, metal: DOWNLOADS)
    assert best_offer() is DOWNLOADS[0]
    hub.error, hub.failing = refusal(403), ".gguf"
    assert best_offer().reference == "HuggingFaceTB/SmolLM3-3B"
    hub.failing = ""
    with pytest.raises(ModelError, match="No model can be downloaded"):
        best_offer()


@pytest.mark.parametrize(
    ("reference", "name"),
    [
        ("owner/repo", "m-Q4_K_M.gguf"),
        ("owner/repo:q8_0", "m-Q8_0.gguf"),
        ("owner/repo:F16", "m-F16-00001-of-00002.gguf"),
        ("owner/repo/m-IQ4_K_M.gguf", "m-IQ4_K_M.gguf"),
        (DOWNLOADS[0].reference, DOWNLOADS[0].file),
    ],
)
def test_a_reference_is_downloaded_once(hub, tmp_path, reference, name):
    file = obtain(reference, tmp_path)
    assert file.name == name and file.is_file()
    hub.calls.clear()
    assert obtain(reference, tmp_path) == file and hub.calls == []


def test_half_of_a_split_model_is_not_taken_for_the_whole(hub, tmp_path):
    hub.error, hub.failing = LocalEntryNotFoundError("Offline"), "00002-of"
    with pytest.raises(ModelError, match="connection"):
        obtain("owner/repo:F16", tmp_path)
    hub.error = None
    assert len(list(obtain("owner/repo:F16", tmp_path).parent.iterdir())) == 2


def test_a_conversion_that_fails_leaves_no_model(hub, tmp_path, monkeypatch):
    def fill_disk(source, name, target):
        target.write_bytes(b"GGUF")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("bot.llm.engine.convert.convert", fill_disk)
    with pytest.raises(ModelError, match="No space left"):
        obtain(SMOL, tmp_path)
    assert list(tmp_path.rglob("*.gguf")) == []


@pytest.mark.parametrize(
    ("reference", "name", "weights"),
    [
        (DOWNLOADS[-1].reference, "SmolLM3-3B-Q4_0.gguf", [DOWNLOADS[-1].file, "model-00002-of-00002.safetensors"]),
        ("HuggingFaceTB/SmolLM2-1.7B-Instruct", "SmolLM2-1.7B-Instruct-Q8_0.gguf", ["model.safetensors"]),
    ],
)
def test_published_weights_are_converted_once_and_then_removed(hub, tmp_path, monkeypatch, reference, name, weights):
    monkeypatch.setattr("bot.llm.engine.convert.convert", lambda source, name, target: target.write_bytes(b"GGUF"))
    file = obtain(reference, tmp_path)
    assert [each.name for each in file.parent.iterdir()] == [name]
    assert [call for call in hub.calls if call.endswith(".safetensors")] == weights
    hub.calls.clear()
    assert obtain(reference, tmp_path) == file and hub.calls == []


def test_a_model_on_the_disk_needs_no_network(small_model, hub):
    assert obtain(SMOL, small_model.parent.parent) == small_model
    assert obtain(str(small_model), Path("unused")) == small_model
    assert hub.calls == []


@pytest.mark.parametrize(
    ("reference", "message"),
    [
        ("models/missing.gguf", "cannot be opened"),
        ("owner/repo/../../outside.gguf", "cannot be opened"),
        ("mistral", "owner/repo"),
        ("owner/repo:Q2_K", "has no Q2_K"),
        ("owner/gated", "needs a login"),
    ],
)
def test_a_bad_reference_is_explained(hub, tmp_path, reference, message):
    hub.error, hub.failing = refusal(401), "gated"
    with pytest.raises(ModelError, match=message):
        obtain(reference, tmp_path)
