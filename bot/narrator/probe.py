"""One short call, made once for each model, that decides whether it is capable or weak."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from bot.game.story.effects import Gain, Lose
from bot.game.story.items import Item
from bot.narrator.replies import naming, prose, stats
from bot.narrator.request import Message, Request


class Case(NamedTuple):
    carried: Sequence[str]
    scene: str
    gained: Sequence[str] = ()
    lost: Sequence[str] = ()


# A weak model finds most real changes. What gives it away is reporting things that were only seen, used or offered.
CASES = (
    Case(
        ["rope", "lantern"],
        "You raise the lantern. A silver crown glitters behind the bars, far out of reach. You turn back.",
    ),
    Case(
        ["knife", "loaf"],
        "You cut the loaf with your knife and share it out until not a crumb is left. The shepherd leans on his crook.",
        lost=["loaf"],
    ),
    Case(
        ["map", "flask"],
        'The widow holds out a gold ring. "Take it." You shake your head, and she drops it back into her apron.',
    ),
    Case(
        ["hammer", "compass"],
        "You break the padlock with your hammer. In the chest lie a dead rat and a spyglass, which goes into your bag.",
        gained=["spyglass"],
    ),
    Case(
        ["sword", "cloak"],
        "The guard picks up a torch and pockets the dice. His friend loses his helmet in the moat as you slip past.",
    ),
    Case(
        ["whistle", "blanket"],
        "The pedlar will not part with his boots, but he likes your whistle. You walk on with his candle in its place.",
        gained=["candle"],
        lost=["whistle"],
    ),
    Case(
        ["iron key", "bow"],
        "The iron key slips from your fingers. You catch it just above the drain, unlock the gate and put it away.",
    ),
    Case(
        ["satchel", "staff"],
        "The current drags at you. You reach the bank clinging to your staff, "
        "and watch your satchel go over the falls.",
        lost=["satchel"],
    ),
)
_MOST_MISTAKES = 1
_TOKENS = 400
_RULES = 'You keep the inventory in a story game. It lists only what the player, called "you", carries.'
_QUESTION = (
    'For each scene write its heading, such as "Scene 1", then one line for each change that it shows. Leave out lines '
    "with no change, and explain nothing:\n"
    "gained: an item that the player took\nlost: an item that they lost or used up"
)
_HEADING = re.compile(r"^[^\w\n]{0,8}scene ?(\d{1,2})\b[.:)*]*", re.I | re.M)
_BARE_NUMBER = re.compile(r"^[^\w\n]{0,8}(\d{1,2})\b[.:)*]*", re.M)


def request() -> Request:
    numbered = list(enumerate(CASES, 1))
    scenes = "\n\n".join(f"Scene {n}\nCarried: {', '.join(case.carried)}.\n{case.scene}" for n, case in numbered)
    root = " ".join(f'"Scene {n}\\n" changes' for n, _ in numbered)
    grammar = f'root ::= {root}\nchanges ::= (("gained: " | "lost: ") [^\\n]+ "\\n"){{0,3}} "\\n"?'
    messages = Message("system", _RULES), Message("user", f"{scenes}\n\n{_QUESTION}")
    return Request(messages, _TOKENS, grammar, creative=False)


def passes(text: str) -> bool:
    text = prose.strip_reasoning(text)
    pieces = (_HEADING if _HEADING.search(text) else _BARE_NUMBER).split(text)
    blocks = dict(zip(map(int, pieces[1::2]), pieces[2::2], strict=True))
    return sum(mistakes(blocks.get(n, ""), case) for n, case in enumerate(CASES, 1)) <= _MOST_MISTAKES


def mistakes(block: str, case: Case) -> int:
    """The real changes that the block misses, and the false ones that the game would take from it."""
    claims = stats.item_claims(block, case.scene, [*map(Item.parse, case.carried)])
    gained = [c.gain.name for c in claims if isinstance(c, Gain)]
    lost = [c.lose.name for c in claims if isinstance(c, Lose)]
    return _differences(gained, case.gained) + _differences(lost, case.lost)


def _differences(claimed: Sequence[str], real: Sequence[str]) -> int:
    meant = {name: naming.same_item(name, [*map(Item.parse, real)]) for name in claimed}
    return sum(item is None for item in meant.values()) + len({*map(Item.parse, real)} - set(meant.values()))
