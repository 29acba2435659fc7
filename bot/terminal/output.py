"""Printing text that may have come from a file, a file's name or a model server."""

import logging
import re
import sys
from io import TextIOWrapper

import typer

_UNPRINTABLE = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """The text without anything that a terminal would obey, apart from line breaks."""
    return _UNPRINTABLE.sub("", text)


def printable_json(text: str) -> str:
    """The same JSON value, with those characters as escapes."""
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def show(text: str) -> None:
    typer.echo(printable(text))


def tell(text: str) -> None:
    typer.echo(printable(text), err=True)


class PrintableLog(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(super().format(record))


def set_up() -> None:
    """A pipe or a file gets UTF-8 whatever the locale, and a terminal gets "?" for what it cannot show."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    assert logging.lastResort
    logging.lastResort.setFormatter(PrintableLog())
