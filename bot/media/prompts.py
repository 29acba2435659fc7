"""What a scene's picture shows and its clip says. Both come only from words that players have been shown."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from bot.game.scenario import Rating, Scenario
from bot.game.settings import Settings
from bot.game.stemming import stem
from bot.game.turn import Turn
from bot.narrator.text import escape, is_unspaced, language_of, sentences, words

_STYLE = "storybook illustration, painted, atmospheric light"
_NEVER = "nsfw, nude, naked, nudity, sexual"
_KEPT_OUT: dict[Rating, str] = {
    "mature": _NEVER,
    "teen": f"{_NEVER}, gore, mutilation",
    "family": f"{_NEVER}, gore, mutilation, blood, corpse, wound, horror",
}
_FLAWS = "text, watermark, signature"
_FILLER = frozenset(words("the and any all about with from for not anything"))
# Each language's quotation marks, and a line that opens with a dash. An apostrophe has a letter before it.
_SPEECH = re.compile(
    r"""[„“”"][^“”"]*[“”"]?|[«»][^«»]*[«»]?|[「『][^」』]*[」』]?|(?<!\w)[‚‘'].*?[^\w\s][‘’']|^[—–―].*""", re.M
)
# Image models attend to about 75 tokens.
_DESCRIBED = 300
# As an uncompressed WAV, this many characters stay under Discord's 10 MB.
_SPOKEN = 2000


class PicturePrompt(NamedTuple):
    wanted: str
    unwanted: str
    alt: str


def for_picture(scenario: Scenario, settings: Settings, turn: Turn) -> PicturePrompt:
    """Fast models ignore a negative prompt, so a sentence that names something kept out is left out as well."""
    unwanted = ", ".join(filter(None, [_plain(settings.avoid), _KEPT_OUT[settings.rating]]))
    language = language_of(turn.narration) if settings.avoid else "en"

    def roots(text: str) -> set[str]:
        telling = (word for word in words(text) if (len(word) > 2 or is_unspaced(word)) and word not in _FILLER)
        return {stem(word, each) for word in telling for each in {language, "en"}}

    banned = roots(unwanted)

    def allowed(pieces: Iterable[str]) -> list[str]:
        return [plain for piece in pieces if words(plain := _plain(piece)) and not roots(plain) & banned]

    # Speech cannot be drawn. Each is cut down to its mark, so that its "she says" goes with it.
    unspoken = _SPEECH.sub(lambda speech: '".' if speech[0].rstrip("“”\"«»‘’' ").endswith(".") else '"', turn.narration)
    told = allowed(sentence for sentence in sentences(unspoken) if '"' not in sentence)
    # A turn that opens a scene begins in the old place, and ends in the new.
    told = _within(told[::-1], _DESCRIBED)[::-1] if turn.plan.new_scene else _within(told, _DESCRIBED)
    subject = " ".join([*(f"{place}." for place in allowed([turn.state.location or ""])), *told])
    subject = subject or " ".join(allowed([scenario.title])) or "A landscape"
    style = ", ".join(allowed((scenario.picture_style or _STYLE).split(",")))
    wanted = ", ".join(filter(None, [style, "family-friendly" * (settings.rating == "family"), subject]))
    return PicturePrompt(wanted, f"{unwanted}, {_FLAWS}", f"An illustration of this scene: {subject}")


def for_clip(turn: Turn) -> str:
    return " ".join(_within([_plain(sentence) for sentence in sentences(turn.narration)], _SPOKEN))


def _plain(text: str) -> str:
    """Image servers obey what is in angle brackets, and speech servers what is in square ones."""
    return " ".join(escape(re.sub(r"[*_`#|~]", " ", text)).split())


def _within(pieces: list[str], room: int) -> list[str]:
    """As many as fit, or else the beginning of the first."""
    kept: list[str] = []
    for piece in pieces:
        if len(piece) > room:
            return kept or [piece[:room]]
        kept.append(piece)
        room -= len(piece) + 1
    return kept
