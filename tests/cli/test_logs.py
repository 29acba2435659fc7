import asyncio
import logging

import pytest

from bot.cli.logs import RedactingFormatter
from bot.game.person import Person
from bot.llm.errors import ModelError

STORY = "the heron whispered"
log = logging.getLogger(__name__)


@pytest.fixture
def written(caplog):
    return lambda: "\n".join(map(RedactingFormatter(["sesame", ""]).format, caplog.records))


def test_a_traceback_keeps_its_places_and_types_and_loses_its_messages(written):
    try:
        try:
            Person(id=STORY, name="Ann")
        except ValueError as error:
            raise ExceptionGroup(STORY, [KeyError(STORY), ModelError("The server is busy.")]) from error
    except ExceptionGroup:
        log.exception("Turn %d failed", 3)
    assert "heron" not in written()
    kept = ["Turn 3 failed", "test_logs.py", "ValidationError", "KeyError", "ModelError: The server is busy."]
    assert [part for part in kept if part not in written()] == []


def test_secrets_and_exceptions_are_kept_out_of_the_message(written):
    log.warning("Sent %s, got %r and %s", "Bearer sesame", ValueError(STORY), OSError(28, STORY))
    assert written().endswith("Sent Bearer [secret], got 'ValueError' and OSError: No space left on device")


async def test_what_asyncio_and_warnings_quote_is_cut(written):
    asyncio.get_running_loop().call_soon(int, STORY)
    await asyncio.sleep(0)
    logging.getLogger("py.warnings").warning("%s", f"main.py:1: UserWarning: input_value={STORY}")
    assert "heron" not in written()
    assert "Exception in callback int" in written()
    assert "main.py:1: UserWarning" in written()
