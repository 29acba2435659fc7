"""What `doctor` says of pictures and speech. It makes neither, since that could cost money or hold up a game."""

from collections.abc import AsyncIterator
from contextlib import suppress

from bot.llm.client.http_client import HttpClient
from bot.llm.errors import ModelError, RequestRejected
from bot.media.local_voice import LocalVoice
from bot.media.makers import Makers

_NO_PICTURES = "None. To add them, start KoboldCpp with --sdmodel, or set HEARTHTALE_PICTURE_URL."
_NO_VOICE = "None. Use uv run --extra voice, start KoboldCpp with --ttsmodel, or set HEARTHTALE_SPEECH_URL."
_SHARED = "On the narrator's KoboldCpp, when no table is about to need it"
Report = tuple[bool, str, str, str]
"""Whether all is well, the subject, what was found, and what to do."""


async def examine(makers: Makers) -> AsyncIterator[Report]:
    if (painter := makers.painter) is None:
        yield True, "Pictures", _NO_PICTURES if makers.options.pictures else "Turned off", ""
    else:
        shared = makers.holds_up_the_narrator(painter)
        yield await _server("Pictures", painter.source.http, "txt2img", "--sdmodel", "PICTURE", shared=shared)
    if (speaker := makers.speaker) is None:
        yield True, "Voice", _NO_VOICE, ""
    elif isinstance(speaker.source, LocalVoice):
        yield True, "Voice", f"Piper's {speaker.source.name}, on this machine's CPU", ""
    else:
        shared = makers.holds_up_the_narrator(speaker)
        yield await _server("Voice", speaker.source.http, "tts", "--ttsmodel", "SPEECH", shared=shared)


async def _server(subject: str, http: HttpClient, ability: str, flag: str, setting: str, *, shared: bool) -> Report:
    try:
        with suppress(RequestRejected):
            models = (await http.get(f"{http.api}/models")).get("data") or [{}]
            is_kobold = isinstance(models, list) and isinstance(models[0], dict) and "koboldcpp" in models[0].values()
            if is_kobold and not (await http.get(f"{http.root}/api/extra/version")).get(ability):
                return False, subject, "That KoboldCpp has no model for this.", f"Start it with {flag}."
    except ModelError as error:
        found = str(error) if error.transient else "The server refused the request."
        return False, subject, found, f"Check HEARTHTALE_{setting}_URL and HEARTHTALE_{setting}_KEY."
    return True, subject, _SHARED if shared else f"A server answers at HEARTHTALE_{setting}_URL", ""
