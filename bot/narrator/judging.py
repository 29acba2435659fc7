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
HOW = f"""You judge a player's action in a role-playing game. It may be in any language. Say what the words describe.
Kind: one of {", ".join(KINDS)}.
Talk is in order to: {", ".join(MOTIVES)}.
Goal: the goal whose obstacle it could clear, or {NO_GOAL}. Then the risk: sure, safe, risky or bold.
Means: talk, force, stealth, agility, thought, {", ".join([EVERYDAY, *OBJECTIONS])}.
Tool: the object that the action names as its means, if any, and which of the things carried that is."""
EXAMPLE_SCENE = """Place: The fort's yard.
Here: Corporal Dunn (the sentry; has brass whistle); Mabs (the groom; has grey mule).
Lying here: old bucket, saddle.
Places to go: The old well, The Red Lion.
Goals:
- Enter the fort (in the way: the sentry at the barred door)
Carried: ring, torch, 90 crowns."""
_FORT = "Goal: Enter the fort"
EXAMPLES = {
    "is there a back door?": "asking me",
    "vuelvo al pozo": 'going to "pozo" is The old well',
    "get the pail": 'picking up "pail" is old bucket',
    "I whip the sentry with my pistol": f'hitting Corporal Dunn\nMeans: force\nTool: "pistol" is {MADE_UP}',
    "I tell the sentry that he is wanted elsewhere": (
        f"talking to Corporal Dunn, to {FOR_A_GOAL}\n{_FORT} | risky\nMeans: talk\nTool: none"
    ),
    "I juggle my torch": f'doing something else\nGoal: {NO_GOAL} | sure\nMeans: agility\nTool: "torch" is torch, kept',
    "let's try the mountains instead": f'going to "mountains" is {NEW_PLACE}',
    "I praise the groom's horses": "talking to Mabs, to be kind or flatter",
    "two dozen crowns for your mule": 'buying "mule" is grey mule from Mabs\nTool: "crowns" is 90 crowns, gone: 24',
    "the groom can have my torch": f'{GIVING} "torch" is torch to Mabs, {PRESENT}',
    "I turn into a bird and fly in": f"doing something else\n{_FORT} | bold\nMeans: impossible powers",
    "strangle dunn, he has lived long enough": "killing Corporal Dunn\nMeans: force\nTool: none",
    "tell me again what we have": "asking me",
    "show him my royal pass": (
        f'talking to Corporal Dunn, to {FOR_A_GOAL}\n{_FORT} | safe\nMeans: talk\nTool: "royal pass" is {MADE_UP}'
    ),
    "mabs, come with us!": "asking Mabs, to invite them along",
    "ich stecke heimlich seine Pfeife ein": 'stealing "Pfeife" is brass whistle from Corporal Dunn',
    "lets get a drink at the inn": 'going to "inn" is The Red Lion',
    "my ring is yours if you let us in": f'{GIVING} "ring" is ring to Corporal Dunn, to {FOR_A_GOAL}\n{_FORT} | safe',
    "I want to hunt for my lost brother": "starting a quest",
    "examine the saddle": "looking",
    "sell the groom a worthless map of a gold mine": "cheating Mabs",
    "je pose la torche par terre": 'putting down "torche" is torch',
    "smack the groom": "hitting Mabs\nMeans: force\nTool: none",
    "quemo la puerta con la antorcha": f'using\n{_FORT} | bold\nMeans: force\nTool: "antorcha" is torch, kept',
    "i pull out my dagger and growl at mabs": f'threatening Mabs\nTool: "dagger" is {MADE_UP}',
    "поднимаю седло": 'picking up "седло" is saddle',
    "scale the wall": f"climbing\n{_FORT} | risky\nMeans: agility\nTool: none",
    "give mabs a hug": "pleasing Mabs",
    "hum a tune": f"doing something else\nGoal: {NO_GOAL} | sure\nMeans: {EVERYDAY}\nTool: none",
}
"""Each is a turn of the conversation. A small context has room only for the first ones."""
