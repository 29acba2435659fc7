"""What each setting is called in Discord."""

from collections.abc import Mapping

SETTINGS: dict[str, dict[str, str]] = {
    "mode": {"vote": "Vote on one action", "everyone": "Everyone acts"},
    "pace": {
        "live": "45 seconds a vote",
        "relaxed": "5 minutes a vote",
        "hourly": "An hour a vote",
        "daily": "A day a vote",
    },
    "length": {"short": "About 15 turns", "medium": "About 30 turns", "long": "About 100 turns", "endless": "Endless"},
    "difficulty": {"easy": "Easy", "normal": "Normal difficulty", "hard": "Hard"},
    "rating": {"family": "Rated for all ages", "teen": "Rated teen", "mature": "Rated mature"},
    "reply": {"brief": "Brief scenes", "normal": "Medium scenes", "rich": "Long scenes"},
    "dice": {"off": "No dice", "on": "With dice"},
    "heroes": {"auto": "Heroes if two or more play", "on": "A hero for each player", "off": "Everyone plays one “you”"},
    "pictures": {"on": "A picture of each new scene", "off": "No pictures"},
    "voice": {"off": "No narrator's voice", "on": "Read each scene aloud"},
}
_GO_WITHOUT_SAYING = {("mode", "vote"), ("difficulty", "normal"), ("reply", "normal"), ("heroes", "auto")}


def summary(settings: Mapping[str, str], *, locked: bool) -> str:
    worth_saying = [
        SETTINGS[name][value] for name, value in settings.items() if (name, value) not in _GO_WITHOUT_SAYING
    ]
    return " · ".join([*worth_saying, *["Locked"] * locked])
