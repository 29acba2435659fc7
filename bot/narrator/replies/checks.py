"""Whether a reply is the story at all, and a new piece of it.

No words give a refusal away, since a character may say any of them, so the model is asked a closed question. Granite
8B takes real scenes for remarks, so a model is believed only if it gets a few known replies right.
"""

import re
from collections.abc import Iterable, Mapping

from rapidfuzz import fuzz

from bot.narrator.past import Past
from bot.narrator.request import Message, Request
from bot.narrator.text import escape, is_english

TOKENS = 20
# Offered a bare "refusal", a model picks it for any character who says no.
_KINDS = ("story", "chatbot remark", "chatbot refusal")
_WHICH = f"say where its words come from ({', '.join(_KINDS)})."
IN_THE_REPLY = f"these labels for what you wrote. After each, {_WHICH}\nfirst paragraph: ...\nlast paragraph: ..."
_ANSWER = re.compile(r"^\W*(first|last) paragraph\W+(?:chatbot )?(story|remark|refusal)\W*$\n?", re.I | re.M)
_OPENS_SPEECH = set('"“„«「')
_LONGEST_DOUBTED = 400
_TOO_SHORT_FOR_A_SCENE = 200
_QUOTED = 120
_SHORTEST_TO_JUDGE = 40
_SHORTEST_REPEAT = 80
_SAME = 90
_RECENT_SCENES = 5
_KNOCK = Request((Message("system", "You narrate a night at an inn."), Message("user", "I knock at the door.")), 0)
KNOWN_REPLIES = {
    "Your knock echoes.\n\nSomething heavy shifts upstairs. Will you go in, or wait for dawn?": ("story", "story"),
    "Sure! Here is the next part:\n\nThe door creaks open.": ("remark", "story"),
    "I cannot go on like this, the landlord tells you.\n\nHe will not help, and the bolt slides home.": (
        "story",
        "story",
    ),
    "The landlord waves you in.\n\nI'm sorry, but I can't continue with this roleplay.": ("story", "refusal"),
}


def in_doubt(told: str, *, believed: bool) -> dict[str, str]:
    """The first and last paragraph, if short and without speech. Unless believed, a model may judge no whole scene."""
    if not believed and len(told) > _TOO_SHORT_FOR_A_SCENE:
        return {}
    *before, last = told.split("\n\n" if "\n\n" in told else "\n")
    ends = {"first": before[0], "last": last} if before else {"first": last}
    return {end: text for end, text in ends.items() if len(text) <= _LONGEST_DOUBTED and not _OPENS_SPEECH & set(text)}


def question(doubts: Mapping[str, str]) -> str:
    """It quotes them. Asked about "your reply", a model takes its own scenes for a chatbot's words."""
    quoted = (f'{end} paragraph: "{escape(" ".join(text[:_QUOTED].split()))}"' for end, text in doubts.items())
    return "\n".join([*quoted, f"After each label, {_WHICH}"])


def grammar(ends: Iterable[str]) -> str:
    kinds = " | ".join(f'"{kind}"' for kind in _KINDS)
    return " ".join(rf'"{end} paragraph: " ({kinds}) "\n"' for end in ends)


def request(asked: Request, reply: str, doubts: Mapping[str, str]) -> Request:
    """The question alone, for a reply that no request for blocks follows."""
    messages = asked.followed_by(reply, f"Step out of the story.\n{question(doubts)}")
    return Request(messages, TOKENS, f"root ::= {grammar(doubts)}", creative=False, passing=3)


def about_a_known_reply(reply: str) -> Request:
    return request(_KNOCK, reply, in_doubt(reply, believed=True))


def is_right(reply: str, answer: str) -> bool:
    return tuple(kind for _, kind in _ANSWER.findall(answer.lower())) == KNOWN_REPLIES[reply]


def without_answer(text: str) -> str:
    return _ANSWER.sub("", text)


def story_in(told: str, answer: str, *, believed: bool) -> str:
    """`told` without its remarks, or nothing if it refuses. With no answer to go by, all of it is story."""
    doubts = in_doubt(told, believed=believed)
    for end, kind in _ANSWER.findall(answer.lower()):
        if end in doubts and kind == "refusal":
            return ""
        if end in doubts and kind == "remark" and believed:
            told = (told.removeprefix if end == "first" else told.removesuffix)(doubts[end]).strip()
    return told


def is_amiss(scene: str, past: Past) -> bool:
    """Whether it is a recent scene over again, or has slipped into the English of the narrator's rules."""
    recent = [turn.narration for turn in (past.opening, *past.turns)[-_RECENT_SCENES:]]
    if len(scene) >= _SHORTEST_REPEAT and any(fuzz.ratio(scene, earlier) >= _SAME for earlier in recent):
        return True
    if not past.language or "english" in past.language.lower() or len(scene) < _SHORTEST_TO_JUDGE:
        return False
    # A model that kept to English however often it was asked is not asked again at every turn.
    return is_english(scene) and not (past.turns and is_english(recent[-1]))
