"""A model that fills in every form it is given."""

import re

ANSWERS = {
    "Title": "The Dark Lamp",
    "Pitch": "A ghost fleet is coming, and the light is out.",
    "World": "Skerry Light has gone dark. Captain Voss sank here. He wants the harbour.",
    "Aim": "Relight the lamp.",
    "Threat": "Fog",
    "Voice": "Salty and dry.",
    "Place": "The jetty",
    "Scene": "Rain hammers the jetty. Old Marl grips your sleeve.\n\nThe lamp is out.",
    "Careful action": "Study the tide table.",
    "Friendly action": "Ask Marl what he saw",
    "Stealthy action": "Creep along the sea wall",
    "Cunning action": "Light a false beacon",
    "Forceful action": "Break down the tower door",
    "Victory title": "Lit Again",
    "Victory": "SPOILER: the fleet burns away.",
    "Defeat title": "All Dark",
    "Defeat": "SPOILER: the harbour drowns.",
    "Person": "Captain Voss",
    "Person detail": "SPOILER: he fears bells.",
}
for kind, name in {"Strong": "Bruna", "Nimble": "Pip", "Clever": "Ingrid", "Charming": "Lorcan"}.items():
    parts = {"name": name, "job": "Keeper", "quirk": "Hums when afraid.", "tool": "oil can"}
    ANSWERS |= {f"{kind} hero's {part}": answer for part, answer in parts.items()}
for number, (place, event) in enumerate([("Cellar", "a rat"), ("Stair", "seven gulls"), ("Gallery", "lightning")], 1):
    parts = {"place": place, "goal": f"Clear the {place}.", "scene": "SPOILER. Voss waits.", "danger": f"{event}!"}
    ANSWERS |= {f"Act {number} {part}": answer for part, answer in parts.items()}


def filling_in(answers=ANSWERS, line="{label}: {answer}", otherwise=None):
    """An `answer` for the scripted server. Anything but a form goes to `otherwise`."""

    def answer(body):
        question = body["messages"][-1]["content"]
        if "Reply with these lines" not in question:
            return otherwise(body)
        labels = re.findall(r"^(.+?): \(", question, re.MULTILINE)
        return "\n".join(line.format(label=label, answer=answers[label]) for label in labels if label in answers)

    return answer
