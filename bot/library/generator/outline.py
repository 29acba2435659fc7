"""What the model is asked for, and how its answers become a scenario.

The model writes only words. Risks, skills and the conditions of endings are fixed here, so that whatever it writes,
the game can be played, won and lost.
"""

from collections.abc import Callable, Iterable
from typing import TypeVar

from bot.game.heroes import Hero, Skill
from bot.game.plot import Risk
from bot.game.scenario import PROGRESS, STANDING, Beat, Choice, Ending, Lore, Rating, Scenario
from bot.library.generator.form import Answers, Blank, Form
from bot.library.parsing.quoting import clip
from bot.narrator.parser import LONGEST_OPTION, bare, repeats

T = TypeVar("T")

_ACTIONS: dict[str, tuple[Risk, Skill, str]] = {
    "Careful action": ("safe", "wits", "a short command to examine something in the scene"),
    "Friendly action": ("safe", "charm", "a short command to talk to someone in the scene"),
    "Stealthy action": ("risky", "grace", "a short command to sneak or climb"),
    "Cunning action": ("risky", "wits", "a short command to play a trick"),
    "Forceful action": ("bold", "might", "a short command to use brute strength"),
}
_HEROES: dict[str, Skill] = {"Strong": "might", "Nimble": "grace", "Clever": "wits", "Charming": "charm"}
_ACTS = {
    1: "the first obstacle, where the opening scene left off",
    2: "a new place, where a secret comes out",
    3: "a last place, where the heroes face the enemy",
}
_TWISTS = {
    "surprise": "one sentence: something unexpected happens",
    "arrival": "one sentence: a new character turns up and does something",
    "danger": "one sentence: the enemy or the place strikes",
}
_LORE = {"Person": "a character from the story", "Site": "a place from the story", "Object": "a thing from the story"}
_ENGINE_WORDS = {PROGRESS, STANDING, "location", "gained", "lost", "flag"}


def _act(number: int, about: str) -> Form:
    act = f"Act {number}"
    blanks = (
        Blank(f"{act} place", "the name of a place", 80, words=6),
        Blank(f"{act} goal", "a short command to the heroes", 200),
        Blank(f"{act} scene", "who is there and what stands in the way", 600, sentences=(2, 3)),
        *(Blank(f"{act} {kind}", hint, 200) for kind, hint in _TWISTS.items()),
    )
    return Form("Plotting", f"Plan act {number} of {len(_ACTS)}: {about}.", blanks, 300)


FORMS = (
    Form(
        "Imagining the world",
        "Invent the adventure.",
        (
            Blank("Title", "two to five words", 80, words=6),
            Blank("Pitch", "one short sentence that tempts players and gives nothing away", 200),
            Blank("World", "the setting, what has gone wrong, and who is behind it", 900, sentences=(3, 4)),
            Blank("Aim", "one sentence: what the heroes must do to win", 200),
            Blank("Threat", "one noun for the danger that grows as time passes", 32, words=2),
            Blank("Voice", "one sentence: the mood and style of the narration", 200),
        ),
        360,
        ("World",),
    ),
    Form(
        "Writing the opening",
        'Write the first scene, in the present tense, calling the heroes "you". Stop before they act.',
        (
            Blank("Place", "the name of the place where it begins", 80, words=6),
            Blank("Scene", "what you see and hear, and someone who speaks to you", 1400, sentences=(5, 7)),
            *(Blank(label, hint, LONGEST_OPTION) for label, (_, _, hint) in _ACTIONS.items()),
        ),
        420,
        ("Scene", "Careful action"),
    ),
    Form(
        "Gathering the heroes",
        "Invent four different heroes who belong in this world.",
        tuple(
            blank
            for kind in _HEROES
            for blank in (
                Blank(f"{kind} hero's name", "a first name", 32, words=3),
                Blank(f"{kind} hero's job", "a word or two", 32, words=4),
                Blank(f"{kind} hero's quirk", "one short sentence", 200),
                Blank(f"{kind} hero's tool", "one object", 48, words=5),
            )
        ),
        320,
    ),
    *(_act(number, about) for number, about in _ACTS.items()),
    Form(
        "Deciding how it may end",
        "Write the two ways it can end.",
        (
            Blank("Victory title", "two to five words", 80, words=6),
            Blank("Victory", "what happens when the heroes win", 600, sentences=(1, 2)),
            Blank("Defeat title", "two to five words", 80, words=6),
            Blank("Defeat", "what happens when time runs out", 600, sentences=(1, 2)),
        ),
        200,
    ),
    Form(
        "Filling in the lore",
        "Add details that the story has not given yet.",
        tuple(
            blank
            for kind, hint in _LORE.items()
            for blank in (
                Blank(kind, f"the name of {hint}", 80, words=4),
                Blank(f"{kind} detail", "one sentence", 300),
            )
        ),
        200,
    ),
)


def assemble(answers: Answers, premise: str, rating: Rating) -> Scenario:
    """Needs only the essential answers. Any other part that is missing is done without."""
    clock = answers.get("Threat", "").lower().removeprefix("the ")
    clock = clock if 0 < len(clock) <= 32 and clock.casefold() not in _ENGINE_WORDS else "peril"
    brief = [premise, answers["World"], _labelled("The heroes' aim", answers.get("Aim"))]
    choices = (
        Choice(text=answers[label].removesuffix(".") or answers[label], risk=risk, skill=skill)
        for label, (risk, skill, _) in _ACTIONS.items()
        if label in answers
    )
    return Scenario(
        title=answers.get("Title") or clip(premise, 80),
        description=answers.get("Pitch") or clip(premise, 200),
        system_prompt="\n".join(filter(None, [*brief, _labelled("The voice", answers.get("Voice"))])),
        opening=answers["Scene"],
        choices=_distinct(choices, lambda choice: choice.text),
        rating=rating,
        dice=True,
        clock=clock,
        location=answers.get("Place"),
        heroes=_distinct(_heroes(answers), lambda hero: hero.name),
        beats=tuple(_beats(answers)),
        endings=tuple(_endings(answers, clock)),
        lore=tuple(_lore(answers)),
    )


def _labelled(label: str, text: str | None) -> str | None:
    return text and f"{label}: {text}"


def _distinct(things: Iterable[T], text: Callable[[T], str]) -> tuple[T, ...]:
    kept: list[T] = []
    for thing in things:
        if not repeats(text(thing), map(text, kept)):
            kept.append(thing)
    return tuple(kept)


def _heroes(answers: Answers) -> Iterable[Hero]:
    for kind, skill in _HEROES.items():
        name, job, quirk, tool = (answers.get(f"{kind} hero's {part}") for part in ("name", "job", "quirk", "tool"))
        if name:
            yield Hero(
                name=name, role=job or "Adventurer", skill=skill, about=quirk, belongings=(bare(tool),) if tool else ()
            )


def _beats(answers: Answers) -> Iterable[Beat]:
    told: list[str] = []
    for number in _ACTS:
        place, goal, scene = (answers.get(f"Act {number} {part}") for part in ("place", "goal", "scene"))
        events = filter(None, (answers.get(f"Act {number} {kind}") for kind in _TWISTS))
        twists = _distinct([*told, *events], str)[len(told) :]
        if goal:
            told += twists
            yield Beat(goal=goal, scene=scene, location=place, twists=twists)


def _endings(answers: Answers, clock: str) -> Iterable[Ending]:
    if finale := answers.get("Victory"):
        title = answers.get("Victory title", "The End")
        yield Ending(title=title, outcome="win", finale=finale, at_least={PROGRESS: 100})
    if finale := answers.get("Defeat"):
        yield Ending(
            title=answers.get("Defeat title", "Too Late"), outcome="loss", finale=finale, at_least={clock: 100}
        )


def _lore(answers: Answers) -> Iterable[Lore]:
    for kind in _LORE:
        if (name := answers.get(kind)) and (detail := answers.get(f"{kind} detail")):
            # The story seldom gives a name in full, so its last word brings the entry up too.
            yield Lore(text=f"{name}: {detail}", keys=tuple(dict.fromkeys([name, name.split()[-1]])))
