"""Prints HEARTHTALE_API_KEY for the Windows launcher, after making and saving one if there is none."""

import secrets

from bot.cli import config

settings = config.load()
if settings.api_key:
    print(settings.api_key.get_secret_value())
else:
    settings.save("HEARTHTALE_API_KEY", password := secrets.token_hex(24))
    print(password)
