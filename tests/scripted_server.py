"""A model server on loopback that says what a test tells it to, with the habits of the real one that it stands for."""

import json
import select
import socket
import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from os.path import commonprefix

from bot.narrator import checks, judging, profiles, rooms

CHATML = "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
OWNERS = {"koboldcpp": "koboldcpp", "llama.cpp": "llamacpp", "vllm": "vllm", "openai": "system"}
OPENAI_FIELDS = {"model", "messages", "max_tokens", "max_completion_tokens", "temperature", "stream", "stream_options"}
OBSTACLES = ("A rusted grille", "Two sleeping geese")
ROLES = ("system", "user", "assistant")


@dataclass
class Finish:
    """A reply that ends for this reason: "length", "error", or None for a stream that ends without one."""

    text: str | list[str] = ""
    reason: str | None = "stop"
    thinking: str = ""
    error: dict | None = None
    """Sent in the stream, in place of its ending."""


@dataclass
class Drop:
    """The connection is lost after this much text."""

    text: str | list[str] = ""


@dataclass
class Status:
    """An HTTP error in place of a reply."""

    code: int
    body: dict | None = None
    headers: dict | None = None


Scripted = str | list[str] | Finish | Drop | Status


def is_ruling(body: dict) -> bool:
    return body["messages"][0]["content"] == judging.HOW


def is_sketch(body: dict) -> bool:
    return "Pause the story and plan ahead" in body["messages"][-1]["content"]


def is_profile(body: dict) -> bool:
    return profiles.ASKING in body["messages"][-1]["content"]


def is_shape(body: dict) -> bool:
    return "Say which kind of story suits it best" in body["messages"][-1]["content"]


def is_room(body: dict) -> bool:
    return rooms.ASKING in body["messages"][-1]["content"]


def is_check(body: dict) -> bool:
    return body["messages"][0]["content"] == checks.SORTING


def is_look_ahead(body: dict) -> bool:
    return "Pause the story and look ahead" in body["messages"][-1]["content"]


def a_new_obstacle(body: dict) -> str:
    asked = body["messages"][-1]["content"]
    return f"Obstacle: {next(each for each in OBSTACLES if each not in asked)}"


def risky_for_the_first_goal(body: dict) -> str:
    goal = body["messages"][-1]["content"].rpartition("\nGoals:\n- ")[2].partition("\n")[0]
    return f"Purpose: {goal} | risky"


def tokens(text: str) -> int:
    return -(-len(text) // 4)


class ScriptedServer:
    """A streamed request takes the next of `replies`, or else `answer(body)`. A warm-up takes neither."""

    def __init__(
        self,
        kind: str = "koboldcpp",
        context: int = 8192,
        slots: int = 0,
        password: str | None = None,
        *,
        model: str = "scripted",
        parallel: int = 1,
        chat_template: str = CHATML,
        record: bool = True,
    ) -> None:
        self.kind, self.context, self.slots, self.password = kind, context, slots, password
        self.model, self.parallel, self.chat_template, self.record = model, parallel, chat_template, record
        self.other_models: list[str] = []
        self.replies: deque[Scripted] = deque()
        self.answer: Callable[[dict], Scripted] = lambda body: "Nothing happens."
        self.rule: Callable[[dict], Scripted] = risky_for_the_first_goal
        """Answers a request for a ruling, which takes no reply from `replies` and is recorded only in `rulings`."""
        self.rulings: list[dict] = []
        self.sketch: Callable[[dict], Scripted] = lambda body: ""
        """Likewise for an improvised scene, recorded in `sketches`."""
        self.sketches: list[dict] = []
        self.check: Callable[[dict], Scripted] = lambda body: ""
        """Likewise for the closed question about a paragraph, recorded in `checks`."""
        self.checks: list[dict] = []
        self.look_ahead: Callable[[dict], Scripted] = a_new_obstacle
        """Likewise for a request to name obstacles, recorded in `looks_ahead`."""
        self.looks_ahead: list[dict] = []
        self.profile: Callable[[dict], Scripted] = lambda body: ""
        """Likewise for who a character is, recorded in `profiles`."""
        self.profiles: list[dict] = []
        self.shape: Callable[[dict], Scripted] = lambda body: "Shape: quest"
        """Likewise for a plot's shape, recorded in `shapes`."""
        self.shapes: list[dict] = []
        self.room: Callable[[dict], Scripted] = lambda body: ""
        """Likewise for what a module's room holds, recorded in `rooms`."""
        self.rooms: list[dict] = []
        self.requests: list[dict] = []
        """Bodies of streamed requests."""
        self.warmups: list[dict] = []
        """Bodies of unstreamed requests."""
        self.aborts: list[str] = []
        self.calls: list[str] = []
        """Every path asked for."""
        self.lose_aborts = 0
        """How many aborts to ignore, as KoboldCpp does with one that overtakes its request."""
        self.bytes_per_token = 1000
        self.tokens_read = 0
        """Prompt tokens that missed KoboldCpp's cache."""
        self.most_at_once = 0
        self.parked = 0
        """Requests that `hold` is keeping now."""
        self.port = 0
        self._changed = threading.Condition()
        self._hold: tuple[int, bool] | None = None
        self._running: dict[object, bool] = {}
        self._cache = ""
        self._saved: dict[int, str] = {}
        self._http: _Http | None = None

    def __enter__(self) -> "ScriptedServer":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def start(self) -> None:
        self._cache, self._saved = "", {}
        self._http = _Http(self)
        self.port = self._http.server_port
        self._http.thread.start()

    def stop(self) -> None:
        """Goes down like a killed process, cutting off any reply."""
        if self._http:
            self._http.halt()
            self._http = None

    def hold(self, after: int = 1, *, warmups: bool = False) -> None:
        """Parks every stream after this many chunks, until it is released or aborted."""
        self._hold = after, warmups

    def release(self) -> None:
        with self._changed:
            self._hold = None
            self._changed.notify_all()

    def render(self, body: dict) -> str:
        if self.chat_template:
            own = {f"{role}_start": f"<|im_start|>{role}\n" for role in ROLES}
        else:
            own = {f"{role}_start": "\n### Instruction:\n" for role in ROLES}
        tags = body.get("adapter", own)
        return "".join(
            tags[f"{message['role']}_start"] + message["content"] + tags.get(f"{message['role']}_end", "\n")
            for message in body["messages"]
        )

    def _look_up(self, path: str, body: dict) -> dict | Status | None:
        """Answers everything but generation. None is a 404."""
        settings = {"default_generation_settings": {"n_ctx": self.context}, "chat_template": self.chat_template}
        match self.kind, path:
            case _, "/v1/models":
                name = {"koboldcpp": f"koboldcpp/{self.model}", "llama.cpp": f"/models/{self.model}.gguf"}
                size = {"vllm": {"max_model_len": self.context}, "openai": {"context_length": self.context}}
                names = [name.get(self.kind, self.model), *self.other_models]
                return {"data": [{"id": n, "owned_by": OWNERS[self.kind], **size.get(self.kind, {})} for n in names]}
            case (("koboldcpp" | "llama.cpp"), "/props"):
                return {**settings, "model_path": self.model, "total_slots": self.parallel}
            case "koboldcpp", "/api/extra/version":
                return {"result": "KoboldCpp", "llm": self.model != "inactive", "admin": int(self.slots > 0)}
            case "koboldcpp", "/api/extra/tokencount":
                return {"value": tokens(prompt := self.render(body)), "prompt": prompt}
            case "koboldcpp", "/api/extra/abort":
                return {"success": str(self._abort(body.get("genkey", ""))).lower()}
            case "koboldcpp", "/api/admin/check_state":
                size = tokens(self._cache) * self.bytes_per_token
                return {"success": self.slots > 0, "old_states": [{}] * self.slots, "new_state_size": size}
            case "koboldcpp", "/api/admin/save_state":
                self._saved[body["slot"]] = self._cache
                return {"success": self.slots > 0}
            case "koboldcpp", "/api/admin/load_state":
                self._cache = self._saved.get(body["slot"], self._cache)
                return {"success": body["slot"] in self._saved}
            case "llama.cpp", "/apply-template":
                return {"prompt": self.render(body)}
            case "llama.cpp", "/tokenize":
                return {"tokens": [0] * tokens(body["content"])}
            case "vllm", "/tokenize":
                return {"count": tokens(self.render(body))}
        return None

    def _abort(self, key: str) -> bool:
        with self._changed:
            if self.record:
                self.aborts.append(key)
            if self.lose_aborts:
                self.lose_aborts -= 1
                return False
            stopped = [running for running in self._running if not key or running == key]
            self._running.update(dict.fromkeys(stopped, True))
            self._changed.notify_all()
            return bool(stopped)

    def _objection(self, body: dict) -> Status | None:
        if self.kind == "openai" and (unknown := body.keys() - OPENAI_FIELDS):
            return Status(400, {"error": {"message": "Unknown parameter", "param": min(unknown)}})
        if self.kind != "koboldcpp" and tokens(self.render(body)) > self.context:
            code = "exceed_context_size_error" if self.kind == "llama.cpp" else "context_length_exceeded"
            return Status(400, {"error": {"type": code}})
        return None

    def _begin(self, key: object, body: dict) -> Scripted:
        with self._changed:
            self._running[key] = False
            self.most_at_once = max(self.most_at_once, len(self._running))
            asides = (
                (is_look_ahead, self.look_ahead, self.looks_ahead),
                (is_check, self.check, self.checks),
                (is_sketch, self.sketch, self.sketches),
                (is_ruling, self.rule, self.rulings),
                (is_profile, self.profile, self.profiles),
                (is_shape, self.shape, self.shapes),
                (is_room, self.room, self.rooms),
            )
            answer, streamed = next((each[1:] for each in asides if each[0](body)), (self.answer, self.requests))
            if self.record:
                (streamed if body.get("stream") else self.warmups).append(body)
            if objection := self._objection(body):
                return objection
            prompt = self.render(body)
            self.tokens_read += tokens(prompt) - tokens(commonprefix([prompt, self._cache]))  # noqa: RUF071
            self._cache = prompt
            if not body.get("stream"):
                return ""
            if self.replies and streamed is self.requests:
                return self.replies.popleft()
        return answer(body)

    def _park(self, key: object, sent: int | None, gone: Callable[[], bool]) -> bool:
        """Waits while held. `sent` is None for a warm-up. True if the request has been aborted."""

        def held() -> bool:
            return self._hold is not None and (self._hold[1] if sent is None else sent >= self._hold[0])

        with self._changed:
            self.parked += 1
            while held() and not self._running[key] and not gone():
                self._changed.wait(0.005)
            self.parked -= 1
            return self._running[key]

    def _end(self, key: object) -> None:
        with self._changed:
            self._running.pop(key, None)


class _Http(ThreadingHTTPServer):
    request_queue_size = 256

    def __init__(self, script: ScriptedServer) -> None:
        super().__init__(("127.0.0.1", script.port), _Handler)
        self.script = script
        self.connections: set[socket.socket] = set()
        self.halted = False
        self.thread = threading.Thread(target=self._serve, daemon=True)

    def _serve(self) -> None:
        while not self.halted:
            self.handle_request()

    def halt(self) -> None:
        self.halted = True
        # Wakes the accepting thread, where `shutdown` would wait for its next poll.
        socket.create_connection(self.server_address).close()
        self.thread.join()
        self.server_close()
        for connection in list(self.connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class _Handler(BaseHTTPRequestHandler):
    server: _Http
    disable_nagle_algorithm = True

    def log_message(self, *_: object) -> None:
        """Keeps test output clean."""

    def handle(self) -> None:
        self.server.connections.add(self.connection)
        with suppress(OSError):
            if not self.server.halted:
                super().handle()
        self.server.connections.discard(self.connection)

    def do_POST(self) -> None:
        script = self.server.script
        size = int(self.headers.get("Content-Length", 0))
        if len(raw := self.rfile.read(size)) < size:
            return
        body = json.loads(raw or "{}")
        if script.record:
            script.calls.append(self.path)
        public = self.command == "GET" and script.kind == "koboldcpp"
        if script.password and not public and self.headers.get("Authorization") != f"Bearer {script.password}":
            self._send(401, {"detail": {"msg": "Authentication key is missing or invalid."}})
        elif self.path == "/v1/chat/completions":
            self._generate(script, body)
        else:
            answer = script._look_up(self.path, body)
            if isinstance(answer, Status):
                self._send(answer.code, answer.body)
            else:
                self._send(404 if answer is None else 200, answer or {})

    do_GET = do_POST

    def _generate(self, script: ScriptedServer, body: dict) -> None:
        key = body.get("genkey") or object()
        try:
            reply = script._begin(key, body)
            usage = {"prompt_tokens": tokens(script.render(body)), "completion_tokens": 1}
            if isinstance(reply, Status):
                script._end(key)
                self._send(reply.code, reply.body or {"detail": {"msg": "Scripted failure."}}, reply.headers)
            elif body.get("stream"):
                self._stream(
                    script,
                    key,
                    reply if isinstance(reply, Finish | Drop) else Finish(reply),
                    usage,
                    is_look_ahead(body) or is_check(body) or is_profile(body),
                )
            else:
                script._park(key, None, self._gone)
                script._end(key)
                self._send(200, {"choices": [{"message": {"content": "."}}], "usage": usage})
        finally:
            script._end(key)

    def _stream(
        self, script: ScriptedServer, key: object, reply: Finish | Drop, usage: dict, never_held: bool = False
    ) -> None:
        text = reply.text
        chunks = [text[i : i + 24] for i in range(0, len(text), 24)] if isinstance(text, str) else text
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        if isinstance(reply, Finish) and reply.thinking:
            self._delta({"reasoning_content": reply.thinking})
        sent = 0
        while not (aborted := not never_held and script._park(key, sent, self._gone)) and sent < len(chunks):
            self._delta({"content": chunks[sent]})
            sent += 1
        if isinstance(reply, Drop):
            self._write(b'data: {"choi')
            return
        if reply.error:
            self._event({"error": reply.error})
            return
        if reason := "length" if aborted else reply.reason:
            self._delta({}, reason)
            self._event({"choices": [], "usage": usage | {"completion_tokens": tokens("".join(chunks[:sent]))}})
        self._write(b"data: [DONE]\n\n")

    def _gone(self) -> bool:
        """KoboldCpp needs an abort. The others stop when the client hangs up."""
        hung_up = self.server.script.kind != "koboldcpp" and select.select([self.connection], [], [], 0)[0]
        return self.server.halted or bool(hung_up)

    def _delta(self, delta: dict, reason: str | None = None) -> None:
        self._event({"choices": [{"index": 0, "delta": delta, "finish_reason": reason}]})

    def _event(self, chunk: dict) -> None:
        data = f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n".encode()
        # The first write ends in the middle of a character, if any has a middle.
        cut = next((index + 1 for index, byte in enumerate(data) if byte > 127), len(data))
        self._write(data[:cut])
        self._write(data[cut:])

    def _write(self, data: bytes) -> None:
        if self.server.halted:
            raise ConnectionAbortedError
        self.wfile.write(data)

    def _send(self, status: int, body: dict, headers: dict | None = None) -> None:
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for header in (headers or {}).items():
            self.send_header(*header)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self._write(data)
