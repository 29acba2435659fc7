"""The ways in which a request to Discord fails."""

import aiohttp
import discord

FAILURES = (discord.HTTPException, aiohttp.ClientError, OSError)


def is_transient(error: discord.HTTPException) -> bool:
    return error.status >= 500 or (error.status == 429 and error.code != 30046)
