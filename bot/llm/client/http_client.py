"""HTTP to one model server. Whatever goes wrong leaves here as a ModelError."""

import ipaddress
import json
import re
import ssl
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager
from time import perf_counter
from typing import Any

import httpx
from httpx_sse import aconnect_sse

from bot.llm.client.refusals import BusyError, classify
from bot.llm.errors import ModelError

Json = dict[str, Any]

_QUICK_SECONDS = 15.0
_CONNECT_SECONDS = 5.0
_THIS_MACHINE = ("localhost", "host.docker.internal", "host.containers.internal")
_PRIVATE_NAME = re.compile(r"^[^.]+$|\.(local|lan|internal|home\.arpa|ts\.net)$")


class LocalhostTransport(httpx.AsyncHTTPTransport):
    """Tries IPv4 first, and keeps to whichever address answers.

    Left alone, each connection tries IPv6 first. Windows is slow to refuse it, which costs a quarter of a second.
    """

    def __init__(self) -> None:
        super().__init__(trust_env=False)
        self._addresses = ("127.0.0.1", "::1")

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        first, second = self._addresses
        try:
            return await self._send_to(first, request)
        except httpx.ConnectError as error:
            try:
                response = await self._send_to(second, request)
            except httpx.ConnectError:
                # The first failure may be the more telling one, such as a certificate's.
                raise error from error.__cause__
        self._addresses = second, first
        return response

    async def _send_to(self, address: str, request: httpx.Request) -> httpx.Response:
        request.url = request.url.copy_with(host=address)
        request.extensions["sni_hostname"] = "localhost"
        return await super().handle_async_request(request)


class HttpClient:
    def __init__(self, url: str, api_key: str | None) -> None:
        address = parse_address(url)
        base = str(address).rstrip("/").removesuffix("/chat/completions")
        self.root = base.removesuffix("/v1")
        self.api = base if re.search(r"/v\d", address.path) else f"{base}/v1"
        try:
            host = ipaddress.ip_address(address.host)
            self.loopback, self.public = host.is_loopback or host.is_unspecified, host.is_global
        except ValueError:
            self.loopback, self.public = address.host in _THIS_MACHINE, not _PRIVATE_NAME.search(address.host)
        self._client = httpx.AsyncClient(
            headers={b"Authorization": f"Bearer {api_key.strip()}".encode()} if api_key else None,
            # A proxy from the environment would carry a private server's stories off the network.
            trust_env=self.public,
            transport=LocalhostTransport() if address.host == "localhost" else None,
        )
        self._busy_until = 0.0

    async def get(self, url: str) -> Json:
        with understood():
            return dict((await self._request("GET", url, None, _QUICK_SECONDS)).json())

    async def post(self, url: str, body: Json, seconds: float = _QUICK_SECONDS) -> Json:
        with understood():
            return dict((await self._request("POST", url, body, seconds)).json())

    async def post_for_bytes(self, url: str, body: Json, seconds: float) -> bytes:
        return (await self._request("POST", url, body, seconds)).content

    async def _request(self, method: str, url: str, body: Json | None, seconds: float) -> httpx.Response:
        with self._calling():
            response = await self._client.request(method, url, json=body, timeout=_timeout(seconds))
            await _require_success(response)
            return response

    async def events(self, url: str, body: Json) -> AsyncGenerator[Json | None]:
        """Each chunk of a stream, and None for its `[DONE]`. The caller decides how long a silence may last."""
        with self._calling():
            async with aconnect_sse(self._client, "POST", url, json=body, timeout=_timeout(None)) as source:
                await _require_success(source.response)
                async with aclosing(source.aiter_sse()) as events:
                    async for event in events:
                        if event.data:
                            yield None if event.data == "[DONE]" else json.loads(event.data)

    async def close(self) -> None:
        await self._client.aclose()

    @contextmanager
    def _calling(self) -> Iterator[None]:
        """A server that has sent `Retry-After` is not called again, by any table, until that time."""
        if (left := self._busy_until - perf_counter()) > 0:
            raise BusyError(left)
        try:
            with understood():
                yield
        except BusyError as busy:
            self._busy_until = max(self._busy_until, perf_counter() + (busy.seconds or 0))
            raise
        # httpx's errors can quote the address or a header, so they are not chained into tracebacks.
        except httpx.ReadTimeout:
            raise stalled() from None
        except (httpx.ReadError, httpx.RemoteProtocolError):
            raise cut_short() from None
        except httpx.HTTPError as error:
            if _is_untrusted(error):
                raise ModelError("The model server's certificate is not trusted.", transient=True) from None
            raise ModelError("The model server is not answering. It may be switched off.", transient=True) from None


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


def parse_address(url: str) -> httpx.URL:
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


def _is_untrusted(error: BaseException) -> bool:
    cause = error.__cause__ or error.__context__
    return isinstance(error, ssl.SSLCertVerificationError) or (cause is not None and _is_untrusted(cause))


async def _require_success(response: httpx.Response) -> None:
    if not response.is_success:
        await response.aread()
        raise classify(response.status_code, response.text, response.headers.get("Retry-After"))
