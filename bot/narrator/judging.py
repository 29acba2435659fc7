"""What the model is told about how to judge an action, and the words that it answers in."""

from bot.game.turn import ActionKind, Objection

EVERYDAY = "everyday things"
OBJECTIONS: dict[str, Objection] = {"impossible powers": "unreal", "declaring the result": "decided"}
MADE_UP = "not in their list"
UNLISTED = "something else"
NEW_PLACE = "not on the map"
GIFT = "a gift to a friend"
GIVEN = "given to"
HANDING = "handing over"
IDLE = ("a joke or a game", "food or drink", GIFT, "something unrelated")
KINDS: dict[str, ActionKind] = {
    "asking me": "ask",
    "just looking": "ask",
    "walking to": "go",
    "picking up": "take",
    "putting down": "drop",
    HANDING: "drop",
    "buying": "buy",
    "stealing": "steal",
    "talking to": "talk",
    "pleasing": "please",
    "threatening": "threaten",
    "cheating": "cheat",
    "recruiting": "recruit",
    "hurting": "hurt",
    "killing": "kill",
    "guarding": "guard",
    "fleeing": "flee",
    "resting": "rest",
    "destroying this whole place": "ruin",
    "a quest of their own": "pursue",
    "chat between players": "chat",
}
AGAINST: dict[str, ActionKind] = {"threats to": "threaten", "violence to": "hurt"}
"""The means by which a try at a goal is also a deed toward someone."""
# The examples stand close to the action, since in the system prompt an 8B model got a third of its rulings wrong.
# A small model picks well among things that an action might be, and badly between yes and no. It never calls an action
# impossible unless asked how it is done, and never doubts or matches a thing unless it has first quoted the player.
HOW = f"""Pause the story and judge a player's action, which may be in any language.
In short: what the player means, in a few English words.
Kind: one of {", ".join([*KINDS, *IDLE])}. Or one of the goals, if the action could clear what is in its way, even by \
a trick, and then the risk: sure, safe (a sound idea), risky or bold (a long shot).
Means: talk, force, stealth, agility, thought, {", ".join([EVERYDAY, *AGAINST, *OBJECTIONS])}.
Tool: the object that the hero uses, if any, and which of the things carried that is.
The examples are from another story. Its goal is "Enter the fort", and they carry a ring, a torch and 90 crowns.
Action: "is there a back door?"
In short: a question
Kind: asking me
Action: "examine the sentry"
In short: look at the sentry
Kind: just looking
Action: "I tell the sentry that his house is on fire"
In short: lure the sentry from the gate
Kind: Enter the fort | risky
Means: talk
Tool: none
Action: "vuelvo al pozo"
In short: go back to the well
Kind: walking to "pozo" is The old well
Action: "let's try the mountains instead"
In short: go to the mountains
Kind: walking to "mountains" is {NEW_PLACE}
Action: "get the pail"
In short: pick up the pail
Kind: picking up "pail" is old bucket
Action: "I shoot the sentry with my pistol"
In short: kill the sentry
Kind: killing Sentry
Means: force
Tool: "pistol" is {MADE_UP}
Action: "I slip the sentry my ring"
In short: bribe the sentry
Kind: Enter the fort | safe
Means: {EVERYDAY}
Tool: "ring" is ring, gone
Action: "open up or I burn you, I say, waving my torch"
In short: scare the sentry into opening
Kind: Enter the fort | risky
Means: threats to Sentry
Tool: "torch" is torch, kept
Action: "two dozen crowns for your mule"
In short: buy the mule
Kind: buying "mule" is grey mule from Groom
Tool: "crowns" is 90 crowns, gone: 24
Action: "I turn into a bird and fly in"
In short: fly into the fort
Kind: Enter the fort | bold
Means: impossible powers
Action: "I pass Ann the torch"
In short: give Ann the torch
Kind: {GIFT} | sure
Means: {EVERYDAY}
Tool: "torch" is torch, {GIVEN} Ann
Action: "I praise the groom's horses"
In short: flatter the groom
Kind: pleasing Groom
Action: "the groom can have my ring"
In short: give the groom the ring
Kind: {HANDING} "ring" is ring to Groom
Action: "come with us, groom"
In short: get the groom to join
Kind: recruiting Groom
Action: "I set out to find my lost brother"
In short: search for a lost brother
Kind: a quest of their own
Action: "I sit and whittle"
In short: whittle
Kind: something unrelated | sure
Means: {EVERYDAY}
Tool: none
Now this story."""
