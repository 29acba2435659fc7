"""Choosing a model for the embedded engine, and getting it onto the disk."""

import platform
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from filelock import FileLock

from bot.llm.engine.embedded import check_gguf
from bot.llm.errors import ModelError

_REFERENCE = re.compile(
    r"(?P<repo>\w[\w.-]*/\w[\w.-]*)(?<!\.gguf)(?::(?P<quant>[\w-]+)|/(?P<file>(?:\w[\w.+-]*/)*\w[\w.+-]*\.gguf))?",
    re.IGNORECASE | re.ASCII,
)
_CONVERTIBLE = re.compile(r"HuggingFaceTB/(?:SmolLM2-[\w.]+-Instruct|SmolLM3-3B)", re.IGNORECASE)
_PART = re.compile(r"-(\d{5})-of-(\d{5})(?=\.gguf$)")
_USUAL_QUANT = "Q4_K_M"
_GIB = 1 << 30


@dataclass(frozen=True)
class Download:
    name: str
    size_bytes: int
    """The size of the download."""
    repo: str
    file: str
    memory_bytes: int
    """The memory a machine needs to hold the model, its context and an operating system."""
    cores: int | None
    """The CPU cores that make it playable without a GPU. None if no number does."""

    @property
    def reference(self) -> str:
        return f"{self.repo}/{self.file}" if self.file.endswith(".gguf") else self.repo


DOWNLOADS = (
    Download(
        "Mistral Small 3.2 24B",
        14_300_000_000,
        "bartowski/mistralai_Mistral-Small-3.2-24B-Instruct-2506-GGUF",
        "mistralai_Mistral-Small-3.2-24B-Instruct-2506-Q4_K_M.gguf",
        memory_bytes=30 * _GIB,
        cores=None,
    ),
    Download(
        "Mistral Nemo 12B",
        7_477_208_192,
        "bartowski/Mistral-Nemo-Instruct-2407-GGUF",
        "Mistral-Nemo-Instruct-2407-Q4_K_M.gguf",
        memory_bytes=15 * _GIB,
        cores=None,
    ),
    Download(
        "Qwen3 4B",
        2_500_000_000,
        "unsloth/Qwen3-4B-Instruct-2507-GGUF",
        "Qwen3-4B-Instruct-2507-Q4_K_M.gguf",
        memory_bytes=7 * _GIB,
        cores=4,
    ),
    Download(
        "SmolLM3 3B",
        6_167_451_314,
        "HuggingFaceTB/SmolLM3-3B",
        "model-00001-of-00002.safetensors",
        memory_bytes=4 * _GIB,
        cores=1,
    ),
)


def suited(memory_bytes: int, cores: int, *, metal: bool) -> list[Download]:
    """The models that a machine can play with, best first."""
    return [
        offer
        for offer in DOWNLOADS
        if offer.memory_bytes <= memory_bytes and (metal or (offer.cores is not None and offer.cores <= cores))
    ]


def best_offer() -> Download:
    """The best model that suits this machine and that the Hub will serve."""
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    # The engine's wheels use no GPU but Apple's.
    metal = (platform.system(), platform.machine()) == ("Darwin", "arm64")
    offers = suited(psutil.virtual_memory().total, psutil.cpu_count(logical=False) or 1, metal=metal)
    if not offers:
        raise ModelError("This machine has too little memory to run a model. Set HEARTHTALE_SERVER_URL to use another.")
    for offer in offers:
        with suppress(ModelError), from_hub(offer.repo):
            get_hf_file_metadata(hf_hub_url(offer.repo, offer.file), timeout=10)
            return offer
    raise ModelError("No model can be downloaded. Check the connection, or set HEARTHTALE_MODEL to a GGUF file.")


def obtain(reference: str, folder: Path, *, download: bool = True) -> Path:
    """The GGUF file for a path or a Hub reference, downloaded into `folder` unless it is there already."""
    path = Path(reference).expanduser()
    if path.exists() or not (match := _REFERENCE.fullmatch(reference)):
        if not path.exists() and path.suffix.lower() != ".gguf":
            raise ModelError("The model must be a GGUF file, or a Hub reference such as owner/repo:Q4_K_M.")
        check_gguf(path)
        return path
    repo, quant, file = match.group("repo", "quant", "file")
    home = folder / repo.replace("/", "--")
    present = [found.relative_to(home).as_posix() for found in home.rglob("*.gguf")]
    if name := _pick(present, quant, file):
        return home / name
    if not download:
        raise ModelError(f"{reference} has not been downloaded yet. Run hearthtale to fetch it.")
    with from_hub(repo):
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / f"{home.name}.lock"):
            if _CONVERTIBLE.fullmatch(repo) and not (quant or file):
                return _convert(repo, home)
            return _download(repo, quant, file, home)


def _pick(names: list[str], quant: str | None, file: str | None) -> str | None:
    """The file that a reference means. For a model in several parts, that is the first."""
    if file:
        return file if file in names else None
    models = [name for name in names if name.endswith(".gguf") and "mmproj" not in name and _parts(name)[0] == name]
    endings = tuple(f"{mark}{quant or _USUAL_QUANT}.gguf".lower() for mark in "-./")
    matches = [name for name in models if f"/{_PART.sub('', name)}".lower().endswith(endings)]
    return min(matches, key=len, default=models[0] if len(models) == 1 and not quant else None)


def _parts(name: str) -> list[str]:
    if not (part := _PART.search(name)):
        return [name]
    return [_PART.sub(f"-{number:05}-of-{part[2]}", name) for number in range(1, int(part[2]) + 1)]


def _download(repo: str, quant: str | None, file: str | None, home: Path) -> Path:
    from huggingface_hub import hf_hub_download, list_repo_files

    if not (name := file or _pick(list_repo_files(repo), quant, None)):
        raise ModelError(f"{repo} has no {quant or _USUAL_QUANT} GGUF file. Name one as owner/repo/file.gguf.")
    # The first part comes last, so that finding it means the model is whole.
    for part in reversed(_parts(name)):
        hf_hub_download(repo, part, local_dir=home)
    return home / name


def _convert(repo: str, home: Path) -> Path:
    from huggingface_hub import hf_hub_download

    from bot.llm.engine.convert import convert, recipe_for

    name = repo.partition("/")[2]
    target, source = home / f"{name}-{recipe_for(name).quant.name}.gguf", home / "source"
    # Another process may have finished it while this one waited for the lock.
    if not target.exists():
        for file in recipe_for(name).sources:
            hf_hub_download(repo, file, local_dir=source)
        convert(source, name, source / "converted")
        (source / "converted").replace(target)
        shutil.rmtree(source)
    return target


@contextmanager
def from_hub(repo: str) -> Iterator[None]:
    from httpx2 import HTTPError
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError, HFValidationError

    try:
        yield
    except HFValidationError:
        raise ModelError(f"{repo} is not a valid Hub name.") from None
    except (EntryNotFoundError, HTTPError, ConnectionError) as error:
        cause = error if isinstance(error, HfHubHTTPError) else error.__cause__
        if isinstance(cause, HfHubHTTPError) and cause.response.status_code in (401, 403, 404):
            raise ModelError(f"The Hub has no such file in {repo}, or it needs a login (HF_TOKEN).") from None
        raise ModelError(f"{repo} could not be downloaded. Check the connection.", transient=True) from None
    except OSError as error:
        reason = error.strerror or "the download was damaged"
        raise ModelError(f"{repo} could not be saved: {reason}.") from None
