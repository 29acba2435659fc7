"""The choices and the aim that a file states outright. Anything less plain is left to the narrator."""

import re
from itertools import groupby

from bot.game import matching
from bot.narrator.quoting import clip

_LAST_LINES = 40
_LINES_AFTER = 3
_ITEM = re.compile(
    r"\s*+(?:\*\*)?(?:(?P<counted>(?:Option )?[(\[]?(?:\d{1,2}|[A-Ha-h])(?:[.):\]](?!\d)|[、．）]|\ufe0f?\u20e3)|[①-⑨])"
    r"|[-•*>➤►] )\s*+(?P<text>.+)"
)
_ASKS = re.compile(
    r"[?？]|\b(?:cho[oi][sc]|option|pick|select|decide|you (?:can|could|may)|elig|opci[oó]n|escolh|opç|scegl|wähl"
    r"|wybierz|выб[ео]р|вариант)|选择|选项|選択|選ん|선택",
    re.IGNORECASE,
)
_OPEN_ENDED = re.compile(
    r"(?:or )?(?:(?:do )?something else|other\W*$|other \(|custom\b|write your own)", re.IGNORECASE
)
_AIM = r"(?:(?:main|only|ultimate|current) )?(?:goal|objective|mission|quest|aim|task)"
_REST = r"\s*+([^\n.!?。！？]{4,200}+)(?=[\n.!?。！？]|\Z)"
_STATED = (
    rf"\b(?:the|(?:traveller|player|party)(?:['’]s|s['’])) {_AIM} (?:of the game )?is to "
    r"|\b(?:el objetivo es|o objetivo é|l['’]obiettivo è|le but est de|das ziel ist es,|цель игры\s?[—:-]) "
    r"|(?:游戏|玩家的)目标是"
)
# Outside the greeting, "you" is usually the model.
_ADDRESSED = (
    rf"\byour {_AIM}(?: is to |:)|^\W{{0,4}}{_AIM}\**:\**"
    r"|\b(?:tu (?:objetivo|misión) es|(?:seu objetivo|sua missão) é|(?:ton|votre) (?:but|objectif) est de"
    r"|dein ziel ist es,|(?:твоя|ваша) (?:цель|задача)\s?[—:-]) |你的(?:目标|任务)是"
)
_IN_GREETING = re.compile(f"(?:{_STATED}|{_ADDRESSED}){_REST}", re.IGNORECASE | re.MULTILINE)
_IN_SETTING = re.compile(f"(?:{_STATED}){_REST}", re.IGNORECASE)
_ABOUT_THE_CHAT = re.compile(
    r"role-?play|narrat|immers|engaging|respon[ds]|\b(?:story|stories|user|player|traveller|character|none)\b",
    re.IGNORECASE,
)


def listed_options(greeting: str) -> list[str]:
    """A list at the greeting's end that it asks the player to choose from, and not a pack, a form or the rules."""
    lines = [line for line in greeting.splitlines() if line.strip()][-_LAST_LINES:]
    runs = [(listed, list(run)) for listed, run in groupby(lines, lambda line: bool(_ITEM.match(line)))]
    after = runs.pop()[1] if runs and not runs[-1][0] else []
    if len(runs) < 2 or len(after) > _LINES_AFTER:
        return []
    lead = runs[-2][1][-1].strip("*_ ")
    items = [item for line in runs[-1][1] if (item := _ITEM.match(line))]
    texts = [clip(item["text"].replace("*", ""), 200) for item in items]
    asked_after = after and items[0]["counted"] and not lead.endswith((":", "：")) and _ASKS.search(after[0])
    if not (_ASKS.search(lead[-120:]) or asked_after) or all(text.endswith(("?", "？", ":", "：")) for text in texts):
        return []
    options = [text for text in dict.fromkeys(texts) if text and not _OPEN_ENDED.match(text)]
    return options if len(options) > 1 else []


def stated_aim(greeting: str, setting: str) -> str | None:
    for pattern, text in ((_IN_GREETING, greeting), (_IN_SETTING, setting)):
        for found in pattern.finditer(text):
            aim = clip(found[1].replace("*", ""), 200).strip(' "”»')
            if aim and not _ABOUT_THE_CHAT.search(aim):
                return matching.capitalised(aim)
    return None
