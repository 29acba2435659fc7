"""Running the Discord bot, from a first run with no token onward."""

import asyncio
import signal
import ssl
import sys
from contextlib import suppress

import aiohttp
import certifi
import discord
import typer
from filelock import FileLock, Timeout

from bot.cli import logs, startup
from bot.cli.config import Config
from bot.cli.startup import COMMAND
from bot.game.errors import Refused
from bot.library.catalog import Catalog
from bot.llm.client.info import advice
from bot.llm.client.server import ModelServer
from bot.table.services import Services
from bot.terminal.output import tell
from cogs.bot import Hearthtale
from cogs.commands.starting import PERMISSIONS

discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False

WHERE_TO_GET_A_TOKEN = """\
Hearthtale needs a Discord bot token:
  1. Open https://discord.com/developers/applications and press New Application.
  2. On its Bot page, press Reset Token and copy the token. No privileged intents are needed."""


def serve(config: Config) -> None:
    try:
        lock = FileLock(config.data_dir / "bot.lock", blocking=False).acquire()
    except Timeout:
        raise Refused(f"Hearthtale is already running on {config.data_dir}.") from None
    except OSError as error:
        raise Refused(f"Cannot use {config.data_dir}: {error.strerror}.") from None
    with lock, suppress(KeyboardInterrupt):
        token = config.token.get_secret_value().strip() if config.token else _ask_for_a_token()
        server = startup.model_server(config)
        logs.set_up([token, *config.secrets])
        asyncio.run(_run(config, token, server))


def _ask_for_a_token() -> str:
    tell(WHERE_TO_GET_A_TOKEN)
    if not sys.stdin.isatty():
        raise Refused(
            "  3. Set DISCORD_TOKEN to it, in the environment or a .env file, and run this again.\n"
            f"To play without Discord: {COMMAND} play drowned-crown"
        )
    tell(f"To play without Discord instead, press Ctrl-C and run: {COMMAND} play drowned-crown")
    return str(typer.prompt("Paste the token (it will not show)", hide_input=True, err=True)).strip()


async def log_in(client: discord.Client, token: str, config: Config) -> None:
    where = f"Check DISCORD_TOKEN in the environment, .env or {config.saved_file}" if config.token else "Try again"
    rejected = Refused(f"Discord did not accept that token. {where}.")
    # Ctrl-V at a hidden prompt can type a control character, which no HTTP header may hold.
    if not (token.isascii() and token.isprintable()):
        raise rejected
    try:
        await client.login(token)
    except discord.LoginFailure:
        raise rejected from None
    except discord.HTTPException as error:
        raise Refused(f"Discord answered with HTTP {error.status}. Try again in a few minutes.") from None
    except aiohttp.ClientConnectorCertificateError:
        raise Refused(
            "Discord's certificate is not trusted. Check this computer's date. If a proxy or an antivirus inspects "
            "its traffic, set SSL_CERT_FILE in the environment to that program's certificate."
        ) from None
    except (aiohttp.ClientError, OSError) as error:
        raise Refused(f"Cannot reach Discord. Check the connection: {error}") from None


def connector() -> aiohttp.TCPConnector:
    """A connector that trusts certifi's certificates too, since python.org's build for macOS finds no others."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return aiohttp.TCPConnector(limit=0, ssl=context)


def invite_link(client: discord.Client) -> str:
    assert client.application_id
    return discord.utils.oauth_url(client.application_id, permissions=PERMISSIONS)


async def _run(config: Config, token: str, server: ModelServer) -> None:
    async def open_services() -> Services:
        return await startup.open_services(
            config.database, server, startup.embedding_model(config, fetch=True), config.trust_model, config.media
        )

    async with Hearthtale(open_services, Catalog(config.scenario_dir), config.guilds, connector()) as bot:
        await log_in(bot, token, config)
        if config.token is None:
            config.save("DISCORD_TOKEN", token)
            tell(f"The token is saved in {config.saved_file}.")
        tell(await startup.describe(server))
        for tip in advice(server.info) if server.info else ():
            tell(f"Tip: {tip}")
        tell(f"Invite the bot{'' if config.guilds else ' to a server that you are in'}: {invite_link(bot)}")
        tell("Then type /adventure start in a channel. Ctrl-C stops the bot; games carry on when it is back.")
        signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
        await bot.connect()
