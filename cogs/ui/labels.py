"""What each setting is called in Discord."""

from bot.game.scenario import Scenario
from bot.game.settings import Settings

SETTINGS: dict[str, dict[str, str]] = {
    "mode": {"vote": "Vote on one action", "everyone": "Everyone acts"},
    "pace": {
        "live": "45 seconds a vote",
        "relaxed": "5 minutes a vote",
        "hourly": "An hour a vote",
        "daily": "A day a vote",
    },
    "length": {"short": "About 12 turns", "medium": "About 30 turns", "long": "About 100 turns", "endless": "Endless"},
    "difficulty": {"easy": "Easy", "normal": "Normal difficulty", "hard": "Hard"},
    "rating": {"family": "Rated for all ages", "teen": "Rated teen", "mature": "Rated mature"},
    "reply": {"brief": "Brief scenes", "normal": "Medium scenes", "rich": "Long scenes"},
}


def applicable(scenario: Scenario) -> list[str]:
    return [name for name in SETTINGS if scenario.dice or name != "difficulty"]


def summary(settings: Settings, scenario: Scenario) -> str:
    shown = [SETTINGS[name][getattr(settings, name)] for name in applicable(scenario)]
    return " · ".join([*shown, *["Locked"] * settings.locked])
