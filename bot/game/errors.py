from collections.abc import Callable
from typing import ParamSpec

_Arguments = ParamSpec("_Arguments")


class Refused(Exception):
    """A request that changed nothing. The message is for the person who asked, as plain text."""


def accepts(rule: Callable[_Arguments, object], *args: _Arguments.args, **options: _Arguments.kwargs) -> bool:
    """Rules change nothing, so trying one is the way to ask what it allows."""
    try:
        rule(*args, **options)
    except Refused:
        return False
    return True
