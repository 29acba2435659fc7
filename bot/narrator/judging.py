"""What the model is told about how to judge an action, and the words that it answers in."""

from bot.game.turn import ActionKind, Objection

EVERYDAY = "everyday things"
OBJECTIONS: dict[str, Objection] = {"impossible powers": "unreal", "declaring the result": "decided"}
MADE_UP = "not in their list"
UNLISTED = "something else"
NEW_PLACE = "not on the map"
GIVEN = "given to"
GIVING = "giving"
PRESENT = "as a present"
NO_GOAL = "none"
TALKING = ("talking to", "asking")
FOR_A_GOAL = "achieve a goal"
MOTIVES: dict[str, ActionKind] = {
    "be kind or flatter": "please",
    "invite them along": "recruit",
    "frighten them": "threaten",
    "swindle them": "cheat",
    "make conversation": "talk",
    FOR_A_GOAL: "attempt",
}
"""Why someone is spoken to. Asked only which goal the words are for, a model always finds one."""
DOING = (
    "climbing",
    "sneaking",
    "forcing",
    "unlocking",
    "cutting",
    "using",
    "eating or drinking",
    "doing something else",
)
KINDS: dict[str, ActionKind] = {
    "asking me": "ask",
    "looking": "ask",
    "going to": "go",
    "entering": "go",
    "picking up": "take",
    "putting down": "drop",
    GIVING: "drop",
    "buying": "buy",
    "stealing": "steal",
    **dict.fromkeys(TALKING, "attempt"),
    "pleasing": "please",
    "threatening": "threaten",
    "cheating": "cheat",
    "hitting": "hurt",
    "hurting": "hurt",
    "killing": "kill",
    "guarding": "guard",
    "fleeing": "flee",
    "resting": "rest",
    "destroying this whole place": "ruin",
    "starting a quest": "pursue",
    "chat between players": "chat",
    **dict.fromkeys(DOING, "attempt"),
}
# A small model picks well among verbs, and badly between a verb and a goal, so those are two questions. It never calls
# an action impossible unless asked how it is done, and doubts or matches a thing only after quoting the player.
HOW = f"""Pause the story and judge a player's action, which may be in any language.
Kind: one of {", ".join(KINDS)}.
Talk is in order to: {", ".join(MOTIVES)}.
Goal: the goal whose obstacle it could clear, or {NO_GOAL}. Then the risk: sure, safe, risky or bold.
Means: talk, force, stealth, agility, thought, {", ".join([EVERYDAY, *OBJECTIONS])}.
Tool: the object that the hero uses, if any, and which of the things carried that is.
Examples from another story. Its goal is "Enter the fort", and they carry a ring, a torch and 90 crowns.
Action: "is there a back door?"
Kind: asking me
Action: "I tell the sentry that his house is on fire"
Kind: talking to Sentry, to {FOR_A_GOAL}
Goal: Enter the fort | risky
Means: talk
Tool: none
Action: "vuelvo al pozo"
Kind: going to "pozo" is The old well
Action: "let's try the mountains instead"
Kind: going to "mountains" is {NEW_PLACE}
Action: "get the pail"
Kind: picking up "pail" is old bucket
Action: "I whip the sentry with my pistol"
Kind: hitting Sentry
Means: force
Tool: "pistol" is {MADE_UP}
Action: "my ring is yours if you let us in"
Kind: {GIVING} "ring" is ring to Sentry, to {FOR_A_GOAL}
Goal: Enter the fort | safe
Action: "two dozen crowns for your mule"
Kind: buying "mule" is grey mule from Groom
Tool: "crowns" is 90 crowns, gone: 24
Action: "I turn into a bird and fly in"
Kind: doing something else
Goal: Enter the fort | bold
Means: impossible powers
Action: "I praise the groom's horses"
Kind: talking to Groom, to be kind or flatter
Action: "I ask the groom to come with us"
Kind: asking Groom, to invite them along
Action: "the groom can have my torch"
Kind: {GIVING} "torch" is torch to Groom, {PRESENT}
Action: "I want to hunt for my lost brother"
Kind: starting a quest
Action: "I juggle my torch"
Kind: doing something else
Goal: {NO_GOAL} | sure
Means: agility
Tool: "torch" is torch, kept
Now this story."""
