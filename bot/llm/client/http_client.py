"""HTTP to one model server. Whatever goes wrong leaves here as a ModelError."""

import ipaddress
import json
import re
import ssl
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from typing import Any

import httpx
from httpx_sse import aconnect_sse

from bot.llm.errors import ModelError, PromptTooLongError, RequestRejected

Json = dict[str, Any]

_QUICK_SECONDS = 15.0
_CONNECT_SECONDS = 5.0
_TOO_LONG = re.compile(r"exceed_context_size|context_length_exceeded|maximum context length")
_PRIVATE_NAME = re.compile(r"^[^.]+$|\.(local|lan|internal|home\.arpa|ts\.net)$")


class HttpClient:
    def __init__(self, url: str, api_key: str | None) -> None:
        address = _parse(url)
        base = str(address).rstrip("/").removesuffix("/chat/completions")
        self.root = base.removesuffix("/v1")
        self.api = base if re.search(r"/v\d", address.path) else f"{base}/v1"
        try:
            host = ipaddress.ip_address(address.host)
            self.loopback, self.public = host.is_loopback or host.is_unspecified, host.is_global
        except ValueError:
            self.loopback, self.public = address.host == "localhost", not _PRIVATE_NAME.search(address.host)
        self._client = httpx.AsyncClient(
            headers={b"Authorization": f"Bearer {api_key.strip()}".encode()} if api_key else None,
            # A proxy from the environment would carry a private server's stories off the network.
            trust_env=self.public,
        )

    async def get(self, url: str) -> Json:
        with _translated():
            return _decode(await self._client.get(url, timeout=_timeout(_QUICK_SECONDS)))

    async def post(self, url: str, body: Json, seconds: float = _QUICK_SECONDS) -> Json:
        with _translated():
            return _decode(await self._client.post(url, json=body, timeout=_timeout(seconds)))

    async def events(self, url: str, body: Json) -> AsyncGenerator[Json | None]:
        """Each chunk of a stream, and None for its `[DONE]`. The caller decides how long a silence may last."""
        with _translated():
            async with aconnect_sse(self._client, "POST", url, json=body, timeout=_timeout(None)) as source:
                if not source.response.is_success:
                    await source.response.aread()
                    raise _refusal(source.response)
                async with aclosing(source.aiter_sse()) as events:
                    async for event in events:
                        if event.data:
                            yield None if event.data == "[DONE]" else json.loads(event.data)

    async def close(self) -> None:
        await self._client.aclose()


@contextmanager
def understood() -> Iterator[None]:
    """Wraps the reading of a server's answer, which can have any shape at all."""
    try:
        yield
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise ModelError("The model server sent an answer that the bot cannot read.", transient=True) from error


def stalled() -> ModelError:
    return ModelError("The model server has stalled.", transient=True)


def cut_short() -> ModelError:
    return ModelError("The model server broke off in the middle of its reply.", transient=True)


def _parse(url: str) -> httpx.URL:
    problem = ModelError("The model server's address is not valid. Check HEARTHTALE_SERVER_URL.")
    try:
        address = httpx.URL(url.strip() if "://" in url else f"http://{url.strip()}", query=None, fragment=None)
    except httpx.InvalidURL:
        raise problem from None
    if address.scheme not in ("http", "https") or not address.host or not 0 <= (address.port or 0) <= 65535:
        raise problem
    return address


def _timeout(seconds: float | None) -> httpx.Timeout:
    return httpx.Timeout(seconds, connect=_CONNECT_SECONDS)


@contextmanager
def _translated() -> Iterator[None]:
    # httpx's errors can quote the address or a header, so they are not chained into tracebacks.
    try:
        with understood():
            yield
    except httpx.ReadTimeout:
        raise stalled() from None
    except (httpx.ReadError, httpx.RemoteProtocolError):
        raise cut_short() from None
    except httpx.HTTPError as error:
        if _is_untrusted(error):
            raise ModelError("The model server's certificate is not trusted.", transient=True) from None
        raise ModelError("The model server is not answering. It may be switched off.", transient=True) from None


def _is_untrusted(error: BaseException) -> bool:
    cause = error.__cause__ or error.__context__
    return isinstance(error, ssl.SSLCertVerificationError) or (cause is not None and _is_untrusted(cause))


def _decode(response: httpx.Response) -> Json:
    if not response.is_success:
        raise _refusal(response)
    return dict(response.json())


def _refusal(response: httpx.Response) -> ModelError:
    """The server's own explanation may quote the prompt, so it is classified and never repeated."""
    status = response.status_code
    if status in (401, 403):
        return ModelError("The model server did not accept the bot's password. Its owner can set HEARTHTALE_API_KEY.")
    if status == 402 or "insufficient_quota" in response.text:
        return ModelError("The account with the model's provider is out of credit.")
    if _TOO_LONG.search(response.text):
        return PromptTooLongError()
    if status in (408, 429, 503):
        return ModelError("The model server is busy.", transient=True)
    if status >= 500:
        return ModelError(f"The model server failed (HTTP {status}).", transient=True)
    field = re.search(r'"param":\s*"(\w+)"', response.text)
    return RequestRejected(status, field[1] if field else None)
