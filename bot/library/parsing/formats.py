"""Telling files apart by what is in them, since their names say little."""

from enum import StrEnum

from bot.game.scenario import Scenario

PNG = b"\x89PNG\r\n\x1a\n"
JPEG = b"\xff\xd8\xff"
OTHER_PICTURES = (b"GIF8", b"RIFF")
ZIP = b"PK\x03\x04"
PDF = b"%PDF-"
GZIP = b"\x1f\x8b"


class Format(StrEnum):
    SCENARIO = "a Hearthtale scenario"
    CARD = "a character card"
    LOREBOOK = "a lorebook"
    STORY_CARDS = "a list of story cards"
    KOBOLD = "a KoboldAI story"
    NOVELAI = "a NovelAI scenario or story"
    AI_DUNGEON = "an AI Dungeon scenario"
    WATABOU = "a One Page Dungeon"
    SAVE = "a Hearthtale save"


# The first match wins. Fields that several formats share, such as `title` and `description`, tell nothing alone.
_MARKING_FIELDS = (
    (Format.SCENARIO, {"choices"}),
    (Format.NOVELAI, {"scenarioVersion", "storyContainerVersion"}),
    (Format.CARD, {"first_mes", "mes_example", "personality", "character_book"}),
    (Format.CARD, {"char_name", "char_persona", "char_greeting", "greeting", "first_message"}),
    (Format.LOREBOOK, {"entries"}),
    (Format.AI_DUNGEON, {"worldInfo", "storyCards", "authorsNote", "plotEssentials", "aiInstructions", "quests"}),
    (Format.KOBOLD, {"prompt", "memory", "authorsnote", "worldinfo", "gamestarted"}),
)


def recognise(value: object) -> Format | None:
    if isinstance(value, list):
        fields = {field for item in value if isinstance(item, dict) for field in item}
        return Format.STORY_CARDS if fields & {"keys", "key", "value", "entry", "content", "keywords"} else None
    if not isinstance(value, dict):
        return None
    if "hearthtale_save" in value:
        return Format.SAVE
    if {"rects", "doors"} <= value.keys():
        return Format.WATABOU
    if isinstance(spec := value.get("spec"), str) and spec.startswith("chara_card"):
        return Format.CARD
    if isinstance(value.get("data"), list) and recognise(value["data"]):  # RisuAI.
        return Format.LOREBOOK
    inner = value["data"] if isinstance(value.get("data"), dict) else value
    if any(isinstance(part := inner.get(name), dict) and "title" in part for name in ("scenario", "adventure")):
        return Format.AI_DUNGEON
    fields = {*value, *inner}
    if fields >= {"title", "system_prompt"} and "name" not in fields:
        return Format.SCENARIO
    for kind, marking in _MARKING_FIELDS:
        if fields & marking:
            return kind
    if "title" not in fields and "name" in fields and fields & {"description", "scenario", "context", "persona"}:
        return Format.CARD
    return Format.SCENARIO if fields & {*Scenario.model_fields, "beats"} else None
