"""What a server's error means. Its own explanation may quote the prompt, so it is classified and never repeated."""

import json
import re
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from time import time

from bot.llm.errors import ModelError, PromptTooLongError, RequestRejected

_LONGEST_WAIT = 3600.0
_MODERATED = re.compile(r"(?i)moderation|flagged|content.?(policy|filter)|guardrail|refusal|request blocked")
_TOO_LONG = re.compile(r"exceed_context_size|context_length_exceeded|maximum context length|context overflows")
# Only OpenAI says which field it refuses. The others give it away in their wording.
_FIELDS = {
    "chat_template_kwargs": r"chat_template",
    "reasoning_effort": r"(?i)reasoning|support thinking|thinking.(budget|level)",
    "stream_options": r"stream_options",
}


class BusyError(ModelError):
    def __init__(self, seconds: float | None = None) -> None:
        super().__init__("The model server is busy.", transient=True)
        self.seconds = seconds
        """How long the server has asked to be left alone."""


class ServerFailedError(ModelError):
    """It broke on this request, and may serve a simpler one."""


class SharedContextError(ModelError):
    def __init__(self) -> None:
        super().__init__("The model server has no room for so many requests at once.", transient=True)


def moderated() -> ModelError:
    return ModelError("The model's provider refused to write this scene.")


def classify(status: int, text: str, retry_after: str | None = None) -> ModelError:
    if status in (400, 403) and _MODERATED.search(text):
        return moderated()
    if status == 402 or "insufficient_quota" in text or (status == 403 and "limit exceeded" in text):
        return ModelError("The account with the model's provider is out of credit.")
    if status == 401 and "signin_url" in text:
        return ModelError("Ollama's cloud models need an account. The bot's owner can run: ollama signin")
    if status == 401:
        return ModelError("The model server did not accept the bot's password. Its owner can set HEARTHTALE_API_KEY.")
    if status == 403:
        return ModelError("The model server forbids this request. The bot's owner can check HEARTHTALE_API_KEY.")
    if _TOO_LONG.search(text):
        return PromptTooLongError()
    if "Context size has been exceeded" in text:
        return SharedContextError()
    if status in (408, 429, 503):
        return BusyError(_seconds(retry_after))
    if status >= 500:
        # The others come from a gateway, and say nothing of the request.
        failure = ServerFailedError if status == 500 else ModelError
        return failure(f"The model server failed (HTTP {status}).", transient=True)
    if named := re.search(r'"param":\s*"(\w+)"', text):
        return RequestRejected(status, "reasoning_effort" if named[1] == "reasoning" else named[1])
    return RequestRejected(status, next((field for field, sign in _FIELDS.items() if re.search(sign, text)), None))


def in_stream(error: object) -> ModelError:
    """Once a stream has begun its status is 200, and an error carries the status that it would have had."""
    code = error.get("code") if isinstance(error, dict) else None
    if isinstance(code, int) and code >= 400:
        return classify(code, json.dumps(error))
    if _TOO_LONG.search(json.dumps(error)):
        return PromptTooLongError()
    return ModelError("The model server failed while it was writing.", transient=True)


def _seconds(retry_after: str | None) -> float | None:
    """The header holds a number of seconds or a date."""
    with suppress(ValueError, OverflowError):
        date = parsedate_tz(retry_after)
        seconds = mktime_tz(date) - time() if date else float(retry_after or "")
        if seconds >= 0:
            return min(seconds, _LONGEST_WAIT)
    return None
