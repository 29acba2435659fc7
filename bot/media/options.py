"""What the host has set up for pictures and speech."""

from pathlib import Path
from typing import NamedTuple


class Address(NamedTuple):
    url: str
    key: str | None = None
    model: str | None = None


class MediaOptions(NamedTuple):
    """With no address, the narrator's KoboldCpp is used if it has a model of that kind. No other server ever is."""

    pictures: bool = True
    picture_server: Address | None = None
    speech_server: Address | None = None
    voice: str | None = None
    most_bytes: int = 200_000_000
    """For all stored pictures together."""
    models: Path | None = None
    """Where the local voice is kept. Without it there is none."""


NO_PICTURES = MediaOptions(pictures=False)
