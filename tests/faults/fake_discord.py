"""Discord on loopback, for a bot in another process: the gateway, and the few routes that the bot uses.

It enforces what SimCord does not: rate limits, nonces that expire, archived and locked threads, lost permissions, and
deleted messages and channels.
"""

import asyncio
import json
from collections import Counter, deque
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

from aiohttp import web
from discord.utils import time_snowflake, utcnow

BOT, GUILD, OWNER = 11, 12, 13
EPHEMERAL = 64
_NONCE_SECONDS = 180
_EVERY_PERMISSION = str(2**50 - 1)


def respond(body, status=200, **headers):
    # discord.py wants this content type with no charset, and takes a 429 without Via for Cloudflare's.
    headers = {"Content-Type": "application/json", "Via": "1.1 google"} | headers
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


def refuse(status, code, message):
    return respond({"code": code, "message": message}, status)


def slow_down(seconds, *, everywhere=False):
    return respond({"retry_after": seconds, "global": everywhere, "message": "You are being rate limited."}, 429)


def user(number):
    return {"id": str(number), "username": f"Player {number}", "discriminator": "0", "avatar": None}


@dataclass
class Channel:
    id: int
    listener: object
    """Hears of every message that the bot sends or edits here, privately or not."""
    messages: dict = field(default_factory=dict)
    nonces: dict = field(default_factory=dict)
    windows: dict = field(default_factory=dict)
    archived: bool = False
    locked: bool = False
    forbidden: bool = False
    deleted: bool = False
    refusals: int = 0

    def objection(self, method):
        if self.deleted:
            return refuse(404, 10003, "Unknown Channel")
        if self.forbidden:
            return refuse(403, 50001, "Missing Access")
        if self.locked and method == "POST":
            return refuse(403, 160005, "Thread is locked")
        if self.archived and method == "PATCH":
            return refuse(400, 50083, "Thread is archived")
        return None


class FakeDiscord:
    def __init__(self, now):
        self.channels = {}
        self.counts = Counter()
        self.requests = deque(maxlen=2000)
        """The latest, as evidence."""
        self.meddle = None
        """Called with (method, channel, done) before and after a request takes effect. It may return a response."""
        self.gateway_open = asyncio.Event()
        self.gateway_open.set()
        self.knocked = False
        self.socket = None
        self._now = now
        self._last_id = 0
        self._recent = deque(maxlen=50)
        self._interactions = {}

    @asynccontextmanager
    async def running(self):
        app = web.Application(middlewares=[self._record])
        app.router.add_get("/gateway{tail:/?}", self._gateway)
        app.router.add_route("*", r"/api/channels/{channel}/messages{message:(/\d+)?}", self._messages)
        app.router.add_get("/api/channels/{channel}", self._channel)
        app.router.add_post("/api/interactions/{id}/{token}/callback", self._answer)
        app.router.add_route("*", "/api/webhooks/{application}/{token}{original:(/messages/@original)?}", self._answer)
        app.router.add_route("*", "/api/{path:.*}", self._log_in)
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        try:
            yield
        finally:
            await runner.cleanup()

    @web.middleware
    async def _record(self, request, handler):
        self.requests.append(entry := {"time": self._now(), "method": request.method, "path": request.path})
        response = await handler(request)
        entry["status"] = response.status
        return response

    def new_id(self):
        self._last_id = max(self._last_id + 1, time_snowflake(utcnow()))
        return self._last_id

    def new_channel(self, listener):
        channel = Channel(self.new_id(), listener)
        self.channels[channel.id] = channel
        return channel

    def _message(self, channel, author=BOT, **body):
        blank = {"content": "", "components": [], "attachments": [], "embeds": [], "mentions": [], "type": 0}
        return blank | body | {"id": str(self.new_id()), "channel_id": str(channel.id), "author": user(author)}

    def chat(self, channel, lines):
        for _ in range(lines):
            message = self._message(channel, OWNER)
            channel.messages[message["id"]] = message

    async def _log_in(self, request):
        application = {"id": BOT, "name": "", "description": "", "icon": None, "verify_key": "", "owner": user(OWNER)}
        limit = {"total": 1000, "remaining": 1000, "reset_after": 0, "max_concurrency": 1}
        answers = {
            "users/@me": user(BOT),
            "oauth2/applications/@me": application | {"bot_public": False, "bot_require_code_grant": False},
            f"applications/{BOT}/commands": [],
            "gateway/bot": {"url": f"{self.url}/gateway", "shards": 1, "session_start_limit": limit},
        }
        return respond(answers[request.match_info["path"]])

    async def _channel(self, request):
        channel = self.channels[int(request.match_info["channel"])]
        found = {"id": channel.id, "guild_id": GUILD, "type": 0, "name": "table", "position": 0}
        return respond(found) if (refusal := channel.objection("GET")) is None else refusal

    async def _messages(self, request):
        try:
            body = await request.json() if request.can_read_body else {}
        except ConnectionError:
            return web.Response(status=400)
        channel, method, now = self.channels[int(request.match_info["channel"])], request.method, self._now()
        self.counts["requests"] += 1
        began, used = channel.windows.get(method, (0, 0))
        began, used = (now, 0) if now - began >= 5 else (began, used)
        everywhere = len(self._recent) == self._recent.maxlen and now - self._recent[0] < 1
        if used >= 5 or everywhere:
            self.counts["over the rate limit"] += 1
            return slow_down(1 if everywhere else began + 5 - now, everywhere=everywhere)
        channel.windows[method] = began, used + 1
        self._recent.append(now)
        if (response := channel.objection(method)) is not None:
            channel.refusals += 1
            return response
        if self.meddle and (response := self.meddle(method, channel, False)) is not None:
            return response
        response = self._apply(method, channel, request.match_info["message"][1:], body, request.query)
        limits = {"Bucket": method, "Limit": 5, "Remaining": 4 - used, "Reset-After": began + 5 - now}
        response.headers.update({f"X-RateLimit-{name}": str(value) for name, value in limits.items()})
        meddled = self.meddle and self.meddle(method, channel, True)
        return response if meddled is None else meddled

    def _apply(self, method, channel, target, body, query):
        if target and target not in channel.messages:
            return refuse(404, 10008, "Unknown Message")
        if method == "GET" and not target:
            before = int(query.get("before", 2**63))
            older = [message for message in reversed(channel.messages.values()) if int(message["id"]) < before]
            return respond(older[: int(query["limit"])])
        if method == "DELETE":
            del channel.messages[target]
            return web.Response(status=204)
        if method == "POST":
            channel.nonces = {n: kept for n, kept in channel.nonces.items() if self._now() - kept[0] < _NONCE_SECONDS}
            target = channel.nonces.get(body["nonce"], (0, None))[1]
            if not (body["enforce_nonce"] and target in channel.messages):
                message = self._message(channel, **body)
                target, channel.archived = message["id"], False
                channel.messages[target], channel.nonces[body["nonce"]] = message, (self._now(), target)
        elif method == "PATCH":
            channel.messages[target] |= body
        if method != "GET":
            channel.listener(channel.messages[target])
        return respond(channel.messages[target])

    async def _gateway(self, request):
        self.knocked = True
        await self.gateway_open.wait()
        socket = web.WebSocketResponse(timeout=0.1)
        with suppress(ConnectionError):
            await socket.prepare(request)
            await socket.send_json({"op": 10, "d": {"heartbeat_interval": 3_600_000}})
            await self._converse(socket)
        if self.socket is socket:
            self.socket = None
        for sent_on, answer in self._interactions.values():
            if sent_on is socket and not answer.done():
                answer.set_result(None)
        return socket if socket.prepared else web.Response(status=400)

    async def _converse(self, socket):
        guilds = [{"id": GUILD, "unavailable": True}]
        ready = {"user": user(BOT), "guilds": guilds, "session_id": "s", "shard": [0, 1]}
        while True:
            try:
                frame = await socket.receive(timeout=0.2)
            except TimeoutError:
                # The bot hangs up after a minute of silence, which on the fast clock is soon.
                await _dispatch(socket, "TICK", {})
                continue
            if frame.type is not web.WSMsgType.TEXT:
                return
            if event := {2: "READY", 6: "RESUMED"}.get(frame.json()["op"]):
                await _dispatch(socket, event, ready | {"resume_gateway_url": f"{self.url}/gateway"})
                self.socket = socket

    async def interact(self, channel, player, data, *, private=False):
        """The bot's first response, or None if the player saw "This interaction failed"."""
        if (socket := self.socket) is None:
            return None
        number, answer = str(self.new_id()), asyncio.get_running_loop().create_future()
        member = {"user": user(player), "roles": [], "flags": 0, "permissions": _EVERY_PERMISSION}
        place = {"id": channel.id, "type": 0, "name": "table", "position": 0}
        event = {"id": number, "application_id": BOT, "token": str(channel.id), "version": 1, "data": data, "type": 2}
        event |= {"guild_id": GUILD, "channel": place, "member": member, "app_permissions": _EVERY_PERMISSION}
        if "custom_id" in data:
            event["type"] = 5 if "components" in data else 3
            event["message"] = self._message(channel, flags=EPHEMERAL * private)
        self._interactions[number] = socket, answer
        try:
            await _dispatch(socket, "INTERACTION_CREATE", event | {"attachment_size_limit": 10 << 20})
            return await answer
        except ConnectionError:
            return None
        finally:
            del self._interactions[number]

    async def _answer(self, request):
        try:
            body = await request.json()
        except ConnectionError:
            return web.Response(status=400)
        channel, number = self.channels[int(request.match_info["token"])], request.match_info.get("id")
        message = self._message(channel, **(body.get("data", {}) if number else body))
        channel.listener(message)
        if number in self._interactions and not (answer := self._interactions[number][1]).done():
            answer.set_result(message)
        return respond({"interaction": {"id": number}} if number else message)


async def _dispatch(socket, event, data):
    await socket.send_json({"op": 0, "t": event, "s": 1, "d": data})
