"""A story with something for each free move to do."""

from bot.game.scenario import Scenario
from tests import stories

AIMS = {"Hedda": "Go home with the crowbar.", "Oswin": "Keep every coin.", "Tamsin": "Stay unhurt."}
MARKET = Scenario.model_validate(
    stories.HEIST.model_dump()
    | {
        "heroes": [
            {"name": "Hedda", "role": "Rower", "skill": "might", "belongings": ["9 pennies", "tonic", "boat hook"]},
            {"name": "Oswin", "role": "Scholar", "skill": "wits", "belongings": ["quill"]},
            {"name": "Tamsin", "role": "Singer", "skill": "charm"},
        ],
        "usable": [{"item": "tonic", "effects": [{"heal": 30}]}],
        "aims": [
            {"hero": "Hedda", "text": AIMS["Hedda"], "holds": "crowbar"},
            {"hero": "Oswin", "text": AIMS["Oswin"], "holds": "four coins"},
            {"hero": "Tamsin", "text": AIMS["Tamsin"], "at_least": {"health": 100}},
        ],
    }
)
ANSWER = "Not a bite since noon."
PIRATE = "Role: Retired pirate\nSkill: charm\nGear: brass spyglass; sea chart\nMove: Silver tongue (reroll)"
