"""Checking what the model claims against what it narrated. Small models copy their earlier blocks.

In English the prose must show the change happening. In other languages it need only mention the thing.
"""

import re
from collections.abc import Sequence

from bot.game.scenario import Flag, Scenario
from bot.game.turn import Claims, Plan, Turn
from bot.narrator import recall
from bot.narrator.reply import same_item
from bot.narrator.text import is_unspaced, sentences, words

_ENGLISH = {"the", "and", "you", "your", "of", "with", "is", "his", "her"}
_FILLER = {"the", "a", "an", "of", "in", "at", "on", "to", "s"}
_TAKING = (
    r"takes?|took|taking|grab\w*|pocket(?:s|ed|ing)?|pick\w* up|snatch\w*|scoop\w*|seiz\w+|collect\w*|retriev\w+"
    r"|receiv\w+|accept\w*|claim\w*|tuck\w*|stow\w*|lift(?:s|ed)?|pull\w* (?:out|free)|pr[iy]\w+ (?:out|free|loose)"
    r"|(?:hands?|handed|handing|gives?|gave|giving|pass\w*|toss\w*) (?:you|him|her|them|over|{heroes})"
)
_TAKEN = r"(?:in|into) (?:your|his|her|their|\w+ s) (?:hands?|palm|pocket|pack|bag|satchel|belt)|to (?:you|{heroes})"
_PARTING = (
    r"drop\w*|los[et]s?|losing|throws?|threw|toss\w*|hurl\w*|gives?|gave|hands? over|handed|trad\w+|sacrific\w+"
    r"|leaves?|abandon\w*|breaks?|broke|snap\w*|shatter\w*|smash\w*|steals?|stole|snatch\w*|eats?|drinks?|us\w+ up"
)
_PARTED = (
    r"lost|gone|breaks|broke|broken|snaps|snapped|shatter\w+|sinks|sank|vanish\w+|crumbl\w+|destroyed|stolen"
    r"|swept away|torn (?:from|away)|(?:slips|slipped|falls|fell|tumbles) (?:from|into|out)"
)
_DOUBT = re.compile(
    r"\b(?:not|t|never|cannot|fail\w*|tr(?:y|ies|ied|ying)|almost|nearly|if|could|would|should|might|must|will"
    r"|can|want\w*|need\w*|hop\w+|without|before)\b"
)
_ARRIVING = re.compile(
    r"\b(?:in|into|inside|enter\w*|reach\w*|arriv\w+|onto|emerg\w+|through|at|to|down|up|across|along)\b"
)


def supported(claims: Claims, narration: str, scenario: Scenario, plan: Plan) -> Claims:
    told = [" ".join(words(sentence)) for sentence in sentences(narration)]
    english = len(_ENGLISH & set(" ".join(told).split())) >= 2
    heroes = "|".join(["you", *(" ".join(words(hero.name)) or "you" for hero in plan.party)])
    held = plan.state.held(plan.party)

    def happens(item: str, before: str, after: str) -> bool:
        if not english:
            return _mentions(told, item, share=0.6)
        noun = _noun(item)
        shapes = rf"\b(?:{before}) (?:\w+ ){{0,4}}?{noun}\b|\b{noun} (?:\w+ ){{0,3}}?(?:{after})\b"
        found = ((line, re.search(shapes.replace("{heroes}", heroes), line)) for line in told)
        return any(match and not _DOUBT.search(line[: match.end()]) for line, match in found)

    flags = {flag.name: flag for flag in scenario.flags}
    return claims.but(
        gained=tuple(i for i in claims.gained if not same_item(i, held) and happens(i, _TAKING, _TAKEN)),
        lost=tuple(item for item in claims.lost if happens(item, _PARTING, _PARTED)),
        location=claims.location if _moves(claims.location, plan.state.location, told, english) else None,
        flags={name: on for name, on in claims.flags.items() if _signalled(flags[name], told)},
    )


def heeded(scenario: Scenario, turn: Turn) -> bool:
    """Whether the narration told the turn of the plot that it was given."""
    told = [" ".join(words(turn.narration))]
    place = scenario.beats[turn.plan.state.beat].location if turn.plan.new_beat else None
    twist = " ".join(recall.terms(turn.plan.twist or ""))
    return all(_mentions(told, event, share=0.3) for event in (place, twist) if event)


def _noun(item: str) -> str:
    """A pattern for the word that names the thing: the last, unless it is a "flask of oil"."""
    parts = re.split(r" (?:of|with|from) ", " ".join(words(re.sub(r"\(.*\)", "", item) or item)))
    return "(?:" + "|".join(f"{part.rpartition(' ')[2].removesuffix('s')}s?" for part in parts[:2]) + ")"


def _mentions(told: Sequence[str], name: str, share: float) -> bool:
    wanted = [word for word in words(name) if word not in _FILLER]
    stems = [word if is_unspaced(word) else word[: max(4, len(word) - 2)] for word in wanted]
    return bool(stems) and any(sum(f" {stem}" in f" {line}" for stem in stems) >= share * len(stems) for line in told)


def _moves(place: str | None, here: str | None, told: Sequence[str], english: bool) -> bool:
    if place is None or (here and set(words(place)) - _FILLER <= set(words(here))):
        return False
    return _mentions([line for line in told if not english or _ARRIVING.search(line)], place, share=0.6)


def _signalled(flag: Flag, told: Sequence[str]) -> bool:
    if not flag.signs:
        return _mentions(told, flag.name, share=1)
    return any(f" {' '.join(words(sign))} " in f" {line} " for sign in flag.signs for line in told)
