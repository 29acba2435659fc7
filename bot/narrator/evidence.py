"""Checking what the model claims against what it narrated. Small models copy their earlier blocks.

In English the prose must show the change happening. In other languages it need only mention the thing.
"""

import re
from collections.abc import Callable, Sequence

from bot.game.scenario import Flag, Scenario
from bot.game.turn import Claims, Plan, Turn
from bot.narrator import recall
from bot.narrator.parser import same_item
from bot.narrator.text import is_english, is_unspaced, sentences, words

_FILLER = {"the", "a", "an", "of", "in", "at", "on", "to", "s"}
_TAKES = (
    r"takes?|took|taking|grab\w*|pocket(?:s|ed|ing)?|pick\w* up|snatch\w*|scoop\w* up|seiz\w+|collect\w*|retriev\w+"
    r"|receiv\w+|accept\w*|tuck\w*|stow\w*|(?:pull|pr[iy]|fish)\w* (?:out|free|loose)"
)
_GIVES = r"hands?|handed|handing|gives?|gave|giving|pass(?:es|ed)?|toss\w*|press(?:es|ed)?|slips?|slipped"
_LOSES = (
    r"drop\w*|los[et]s?|losing|throws?|threw|toss\w*|hurl\w*|gives? (?:up|away)|hands? over|handed over|trad(?:es?|ed)"
    r"|sacrific\w+|abandon\w*|breaks?|broke|snap\w*|shatter\w*|eats?|drinks?|us\w+ up"
)
_STEALS = r"steals?|stole|snatch\w*|takes?|took|swallow\w*|confiscat\w+"
# What may stand between a verb and its object: "the old iron", but not "a look at the".
_ADJECTIVES = r"(?:(?!(?:at|in|on|to|with|for|from|of|into|toward|towards|and|as|by|over|near|behind) )\w+ ){0,4}?"
# "A shattered lamp" tells of no loss.
_AS_A_VERB = r"(?<!\ba )(?<!\bthe )(?<!\bhis )(?<!\bher )(?<!\btheir )(?<!\byour )"
_SPEECH = re.compile(r'"[^"]*"|“[^”]*”')
_PARTED = (
    r"lost|gone|breaks|broke|broken|snaps|snapped|shatter\w+|sinks|sank|vanish\w+|crumbl\w+|destroyed|stolen"
    r"|swept away|torn (?:from|away)|(?:slips|slipped|falls|fell|tumbles) (?:from|into|out)"
)
_DOUBT = re.compile(
    r"\b(?:not|t|never|cannot|fail\w*|tr(?:y|ies|ied|ying)|almost|nearly|if|could|would|should|might|must|will"
    r"|can|want\w*|need\w*|hop\w+|without|before)\b"
)
_ENTERING = r"into|inside|enter\w*|reach\w*|arriv\w+ at"
_ARRIVING = re.compile(
    r"\b(?:in|into|inside|enter\w*|reach\w*|arriv\w+|onto|emerg\w+|through|at|to|down|up|across|along)\b"
)


class _Scene:
    """The narration outside its dialogue, and who is acting in each sentence."""

    def __init__(self, narration: str, plan: Plan) -> None:
        self._party = "|".join(["you", *filter(None, (" ".join(words(hero.name)) for hero in plan.party))])
        self._lines: list[tuple[str, bool]] = []
        ours = False
        for sentence in sentences(_SPEECH.sub(". ", narration)):
            line = " ".join(words(sentence))
            # The first to be named is taken for the subject, and a pronoun for the last subject.
            if subject := re.search(rf"\b(?:({self._party})|(he|she|they)|the|an?)\b", line):
                ours = bool(subject[1] or (subject[2] and ours))
            self._lines.append((line, ours))

    def _shows(self, shape: str, *, by_us: bool | None) -> bool:
        found = ((line, re.search(rf"\b(?:{shape})\b", line)) for line, ours in self._lines if by_us in (None, ours))
        return any(match and not _DOUBT.search(line[: match.end()]) for line, match in found)

    def gains(self, item: str) -> bool:
        thing, us = _ADJECTIVES + _noun(item), self._party
        to_us = rf"to (?:{us})|into (?:your|his|her|their|(?:{us}) s) (?:hands?|palm)"
        given = rf"(?:{_GIVES}) (?:(?:{us}) {thing}|{thing} (?:{to_us}))"
        return self._shows(rf"(?:{_TAKES}) {thing}", by_us=True) or self._shows(given, by_us=False)

    def loses(self, item: str) -> bool:
        noun = _noun(item)
        return (
            self._shows(rf"{_AS_A_VERB}(?:{_LOSES}) {_ADJECTIVES}{noun}", by_us=True)
            or self._shows(rf"(?:{_GIVES}) {_ADJECTIVES}{noun} to (?!{self._party})\w+", by_us=True)
            or self._shows(rf"(?:{_STEALS}) {_ADJECTIVES}{noun}", by_us=False)
            or self._shows(rf"{noun} (?:is |has |\w+ly )*(?:{_PARTED})", by_us=None)
        )


def supported(claims: Claims, narration: str, scenario: Scenario, plan: Plan) -> Claims:
    told = [" ".join(words(sentence)) for sentence in sentences(narration)]
    english = is_english(narration)
    scene, held = _Scene(narration, plan), plan.state.held(plan.party)

    def happens(item: str, shown: Callable[[str], bool]) -> bool:
        return shown(item) if english else _mentions(told, item, share=0.6)

    flags = {flag.name: flag for flag in scenario.flags}
    return claims.but(
        gained=tuple(i for i in claims.gained if not same_item(i, held) and happens(i, scene.gains)),
        lost=tuple(item for item in claims.lost if happens(item, scene.loses)),
        location=claims.location if _moves(claims.location, plan, told, english) else None,
        flags={name: on for name, on in claims.flags.items() if _signalled(flags[name], told)},
    )


def heeded(scenario: Scenario, turn: Turn) -> bool:
    """Whether the narration told of the hero who acted, and the turn of the plot that it was given."""
    told = [" ".join(words(turn.narration))]
    place = scenario.beats[turn.plan.state.beat].location if turn.plan.new_beat else None
    hero = next((act.hero for act in turn.plan.acts), None)
    twist = " ".join(recall.terms(turn.plan.twist or ""))
    return all(_mentions(told, event, share=0.3) for event in (hero, place, twist) if event)


def _noun(item: str) -> str:
    """A pattern for the word that names the thing: the last, unless it is a "flask of oil"."""
    parts = re.split(r" (?:of|with|from) ", " ".join(words(re.sub(r"\(.*\)", "", item) or item)))
    return "(?:" + "|".join(f"{part.rpartition(' ')[2].removesuffix('s')}s?" for part in parts[:2]) + ")"


def _mentions(told: Sequence[str], name: str, share: float) -> bool:
    wanted = [word for word in words(name) if word not in _FILLER]
    stems = [word if is_unspaced(word) else word[: max(4, len(word) - 2)] for word in wanted]
    return bool(stems) and any(sum(f" {stem}" in f" {line}" for stem in stems) >= share * len(stems) for line in told)


def _moves(place: str | None, plan: Plan, told: Sequence[str], english: bool) -> bool:
    here = plan.state.location
    if place is None or (here and set(words(place)) - _FILLER <= set(words(here))):
        return False
    # "Rollo's search of the building" is a deed. "Rollo's cottage" is a place, if someone goes into it.
    if any(set() < set(words(hero.name)) <= set(words(place)) for hero in plan.party):
        return any(re.search(rf"\b(?:{_ENTERING}) {' '.join(words(place))}\b", line) for line in told)
    return _mentions([line for line in told if not english or _ARRIVING.search(line)], place, share=0.6)


def _signalled(flag: Flag, told: Sequence[str]) -> bool:
    if not flag.signs:
        return _mentions(told, flag.name, share=1)
    return any(f" {' '.join(words(sign))} " in f" {line} " for sign in flag.signs for line in told)
