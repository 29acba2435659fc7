"""What the host has set up for pictures and speech."""

from pathlib import Path
from typing import NamedTuple


class Address(NamedTuple):
    url: str
    key: str | None = None
    model: str | None = None


class MediaOptions(NamedTuple):
    """Where pictures and speech are made. With no address, only the narrator's KoboldCpp is ever used."""

    pictures: bool = True
    picture_server: Address | None = None
    speech_server: Address | None = None
    voice: str | None = None
    most_bytes: int = 200_000_000
    """For all stored pictures together."""
    models: Path | None = None
    """Where the local voice is kept. Without it there is none."""


NO_PICTURES = MediaOptions(pictures=False)
