import asyncio
import logging
import time

import pytest
from hypothesis import HealthCheck, settings
from platformdirs import user_cache_path

from bot.llm.engine.models import obtain
from tests import stories
from tests.scripted_server import ScriptedServer

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def small_model():
    return obtain("HuggingFaceTB/SmolLM2-135M-Instruct", user_cache_path("hearthtale") / "test-models")


@pytest.fixture
def script():
    with ScriptedServer() as server:
        server.answer = stories.narrator()
        yield server


@pytest.fixture
def no_errors_logged(caplog):
    """Handlers and background tasks log their crashes instead of raising them."""
    yield
    assert [(r.getMessage(), r.exc_info) for r in caplog.get_records("call") if r.levelno >= logging.ERROR] == []


async def eventually(check, seconds=15):
    give_up = time.perf_counter() + seconds
    while not (result := check()):
        assert time.perf_counter() < give_up, "it never happened"
        await asyncio.sleep(0.005)
    return result
