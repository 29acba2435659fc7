"""Reaching `localhost` without a wait."""

import httpx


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
