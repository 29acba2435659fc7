import pytest

from bot.media import makers
from tests import stories
from tests.cli.host import host
from tests.cogs.conftest import sim, unhurried
from tests.support.media_server import MediaServer
from tests.support.table_fixture import table_fixture

__all__ = ["host", "sim", "table_fixture", "unhurried"]


@pytest.fixture
def script(monkeypatch):
    monkeypatch.setattr(makers, "LOOK_SECONDS", 0.005)
    with MediaServer() as server:
        server.answer = stories.narrator()
        yield server
        server.may_finish.set()


@pytest.fixture
def quick(monkeypatch):
    """Pictures and clips are expected to take no time, so any gap will do."""
    monkeypatch.setattr(makers.Maker, "pace", 0)


@pytest.fixture
def easel():
    """A second server, which is not a KoboldCpp."""
    with MediaServer("openai") as server:
        yield server
        server.may_finish.set()
