"""Reading one streamed reply."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import dataclass
from time import perf_counter

from bot.llm.client.http_client import Json, cut_short, stalled, understood
from bot.llm.errors import ModelError


@dataclass
class StreamBuffer:
    """Filled in as the stream arrives."""

    text: str = ""
    finish_reason: str | None = None
    complete: bool = False
    """The server has said all it will, though it may not be free yet."""
    written_tokens: int | None = None
    timed_characters: int = 0
    timed_seconds: float = 0.0
    """With `timed_characters`, covers what followed the first piece, which also waited for the prompt to be read."""


async def read_reply(
    events: AsyncGenerator[Json | None],
    reply: StreamBuffer,
    changed: Callable[[], None],
    *,
    prompt_seconds: float,
    stall_seconds: float,
) -> None:
    first_piece_at: float | None = None
    try:
        async with asyncio.timeout(prompt_seconds) as deadline, aclosing(events):
            # Reads past `[DONE]`, because KoboldCpp is only free once it has hung up.
            async for chunk in events:
                if chunk is None:
                    reply.complete = reply.finish_reason is not None
                    changed()
                    continue
                with understood():
                    delta = _take(chunk, reply)
                    piece = delta.get("content") or ""
                    reply.text += piece
                if piece or delta.get("reasoning_content") or delta.get("reasoning"):
                    deadline.reschedule(asyncio.get_running_loop().time() + stall_seconds)
                if not piece:
                    continue
                if first_piece_at is None:
                    first_piece_at = perf_counter()
                else:
                    reply.timed_characters += len(piece)
                    reply.timed_seconds = perf_counter() - first_piece_at
                changed()
    except (TimeoutError, ModelError) as error:
        if reply.finish_reason is None:
            raise (error if isinstance(error, ModelError) else stalled()) from None
    if reply.finish_reason is None:
        raise cut_short()
    reply.complete = True
    changed()


def _take(chunk: Json, reply: StreamBuffer) -> Json:
    choice = (chunk.get("choices") or [{}])[0]
    reason = choice.get("finish_reason")
    if chunk.get("error") or reason in ("error", "abort"):
        raise ModelError("The model server failed while it was writing.", transient=True)
    if reason == "content_filter":
        raise ModelError("The model's provider refused to write this scene.")
    reply.finish_reason = reason or reply.finish_reason
    if usage := chunk.get("usage"):
        reply.written_tokens = usage.get("completion_tokens")
    return dict(choice.get("delta") or {})
