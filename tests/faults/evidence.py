"""What a failed campaign leaves beside the bot's database and log. Times are on the bot's clock."""

import json
import traceback


def keep(world, injected, error):
    channels = [
        {name: value for name, value in vars(channel).items() if name != "listener"}
        for channel in world.discord.channels.values()
    ]
    parties = [
        {"channels": [channel.id for channel in party.channels], "heard": party.heard, "seen": sorted(party.seen)}
        for party in world.parties
    ]
    discord = {"now": world.now(), "channels": channels, "parties": parties, "requests": list(world.discord.requests)}
    files = {
        "traceback.txt": "\n".join([*traceback.format_exception(error), *world.bot.errors]),
        "faults.txt": "".join(f"{time:.1f}\t{number}\t{name}\n" for time, number, name in injected),
        "discord.json": json.dumps(discord, indent=1, ensure_ascii=False),
    }
    for name, text in files.items():
        (world.folder / name).write_text(text, "utf-8")
