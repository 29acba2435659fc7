"""Real TLS on loopback, from a Python that has no certificates of its own, like python.org's build for macOS."""

import shutil
import ssl
import subprocess

import certifi
import discord
import pytest
from aiohttp import web

from bot.cli import doctor, serve
from bot.cli.config import Config
from bot.game.errors import Refused
from bot.llm.client.server import ModelServer
from bot.llm.errors import ModelError
from tests.faults.fake_discord import FakeDiscord

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="It takes openssl to make a certificate.")


@pytest.fixture
async def address(tmp_path, monkeypatch):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test -addext"
    subprocess.run([*make.split(), "subjectAltName=IP:127.0.0.1"], cwd=tmp_path, check=True)  # noqa: ASYNC221
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    fake, app = FakeDiscord(lambda: 0), web.Application()
    app.router.add_route("*", "/api/{path:.*}", fake._log_in)
    runner = web.AppRunner(app)
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0, ssl_context=context).start()
    fake.url = f"https://127.0.0.1:{runner.addresses[0][1]}"
    monkeypatch.setattr(discord.http.Route, "BASE", f"{fake.url}/api")
    monkeypatch.chdir(tmp_path)
    for name in "SSL_CERT_FILE", "SSL_CERT_DIR":
        monkeypatch.setenv(name, str(tmp_path / "missing"))
    monkeypatch.setenv("DISCORD_TOKEN", "made-up")
    monkeypatch.setenv("HEARTHTALE_DATA_DIR", str(tmp_path))
    yield fake.url
    await runner.cleanup()


async def log_in():
    async with discord.Client(intents=discord.Intents.none(), connector=serve.connector()) as client:
        await serve.log_in(client, "made-up", Config())
        return client.user.name


async def test_the_bot_and_doctor_log_in_on_the_certificates_that_they_bring(address, tmp_path, monkeypatch):
    monkeypatch.setattr(certifi, "where", lambda: str(tmp_path / "cert.pem"))
    assert await log_in() == "Player 11"
    assert [finding.level async for finding in doctor._token(Config())] == ["ok"]


async def test_the_systems_certificates_count_too(address, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    assert await log_in() == "Player 11"


async def test_an_untrusted_certificate_is_refused_and_the_connection_is_not_blamed(address):
    with pytest.raises(Refused, match=r"^Discord's certificate is not trusted"):
        await log_in()


async def test_a_model_server_with_an_untrusted_certificate_is_not_said_to_be_off(address):
    server = ModelServer(address)
    with pytest.raises(ModelError, match="certificate is not trusted"):
        await server.connect()
    await server.close()
