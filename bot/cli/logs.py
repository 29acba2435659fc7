"""Logs that are safe to paste into a bug report.

An exception's message can quote anything: pydantic's repeats the value it rejected, and a KeyError's is the key.
So a traceback shows where it happened and the exception's type, and the message only of kinds known to be safe.
"""

import copy
import logging
import os
import re
import sys
import traceback
from collections.abc import Iterable, Iterator

import discord

from bot.llm.errors import ModelError
from bot.store.database import StoreError
from bot.terminal.output import PrintableLog

# These put reprs of arguments and results into their own messages, after a plain beginning.
_QUOTING = {"asyncio": r"[^(<\n]*", "py.warnings": r".*?Warning|"}


class RedactingFormatter(PrintableLog):
    def __init__(self, secrets: Iterable[str]) -> None:
        super().__init__("{asctime} {levelname} {name}: {message}", style="{")
        self._secrets = sorted(filter(None, secrets), key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        record, error = copy.copy(record), record.exc_info and record.exc_info[1]
        if isinstance(record.args, tuple):
            record.args = tuple(_summary(arg) if isinstance(arg, BaseException) else arg for arg in record.args)
        if record.name in _QUOTING and (plain := re.match(_QUOTING[record.name], record.getMessage())):
            record.msg, record.args = plain[0], ()
        record.exc_info, record.exc_text = None, "".join(_trace(error, set())).rstrip() if error else None
        text = super().format(record)
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return text


def _summary(error: BaseException) -> str:
    name = type(error).__name__
    match error:
        case ModelError() | StoreError():
            return f"{name}: {error}"
        case discord.HTTPException():
            return f"{name}: HTTP {error.status}, code {error.code}"
        case OSError(errno=int(number)):
            return f"{name}: {os.strerror(number)}"
    return name


def _trace(error: BaseException, seen: set[int]) -> Iterator[str]:
    seen.add(id(error))
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    for earlier in (cause, *(error.exceptions if isinstance(error, BaseExceptionGroup) else ())):
        if earlier and id(earlier) not in seen:
            yield from _trace(earlier, seen)
    yield from traceback.format_tb(error.__traceback__)
    yield f"{_summary(error)}\n"


def set_up(secrets: Iterable[str]) -> None:
    discord.utils.setup_logging(formatter=RedactingFormatter(secrets), level=logging.WARNING)
    logging.captureWarnings(True)
    sys.excepthook = lambda _kind, error, _frames: logging.critical("The bot has stopped", exc_info=error)
