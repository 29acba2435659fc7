import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", ["ctranslate2", "sentencepiece", "tokenizers"])
@pytest.mark.parametrize(
    ("system", "machine", "version", "wheel"),
    [
        *(("linux", chip, "#1 SMP", ("manylinux", chip)) for chip in ("x86_64", "aarch64", "armv7l", "riscv64")),
        *(("win32", chip, "10.0.26100", (f"win_{chip.lower()}",)) for chip in ("AMD64", "ARM64")),
        *(("darwin", chip, "Darwin Kernel Version 20.1.0", ("macosx", chip)) for chip in ("arm64", "x86_64")),
        ("darwin", "x86_64", "Darwin Kernel Version 19.6.0", ("macosx_10", "x86_64")),
        ("freebsd14", "amd64", "FreeBSD 14.1-RELEASE", ("freebsd",)),
    ],
)
def test_an_embedding_library_is_never_installed_without_a_wheel(name, system, machine, version, wheel):
    project, lock = (tomllib.loads((ROOT / file).read_text("utf-8")) for file in ("pyproject.toml", "uv.lock"))
    [library] = [Requirement(line) for line in project["project"]["dependencies"] if line.startswith(name)]
    [wheels] = [package["wheels"] for package in lock["package"] if package["name"] == name]
    installed = library.marker.evaluate(
        {"sys_platform": system, "platform_machine": machine, "platform_version": version}
    )
    assert not installed or any(all(part in each["url"] for part in wheel) for each in wheels)
