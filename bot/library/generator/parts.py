"""A draft as its author sees it: parts to read and redo, each with the sheets of boxes that change it."""

from typing import NamedTuple

from bot.game.errors import Refused
from bot.library.generator import module, outline, plot, shapes
from bot.library.generator.generate import MAX_PREMISE
from bot.library.generator.outline import FORMS, NOTES, PREMISE, forms
from bot.library.importers.pieces import split
from bot.narrator.form import Answers, Form, Rows

LONGEST_BOX = 4000
_BOXES = 5
_PLACES_A_PAGE = 20
# Leaves a box of notes some room to grow.
_NOTES_TOKENS = 1100
# A host may write more of these than the model is asked for.
_LONGEST = {blank.label: blank.characters for form in FORMS for blank in form.blanks} | {
    PREMISE: MAX_PREMISE,
    **{row[0]: 80 for row in module.PLACE_ROWS},
    **{f"Act {act} clue": 300 for act in shapes.ACTS},
    module.LAST_PLACE: 80,
    "World": 3000,
    "Scene": 3000,
}
_PASSAGES = {blank.label for form in FORMS for blank in form.blanks if blank.passage}


class Box(NamedTuple):
    """One answer, or a list with a row of answers on each line."""

    title: str
    rows: Rows
    columns: tuple[str, ...] = ()
    """What the answers in a row are, where there are several."""
    required: bool = False
    """Once it holds something, it cannot be emptied."""
    group: str = ""
    """No two rows in a group may begin alike, or the scenario would keep only one."""

    @property
    def label(self) -> str:
        return self.rows[0][0]

    @property
    def is_list(self) -> bool:
        return len(self.rows) > 1

    @property
    def is_passage(self) -> bool:
        return self.label in _PASSAGES

    @property
    def limits(self) -> tuple[int, ...]:
        return tuple(_LONGEST.get(label, LONGEST_BOX) for label in self.rows[0])

    def lines(self, answers: Answers) -> list[list[str]]:
        return [[answers.get(label, "") for label in row] for row in self.rows if row[0] in answers]

    def text(self, answers: Answers) -> str:
        rows = ([*(cell.replace("|", "/") for cell in row[:-1]), row[-1]] for row in self.lines(answers))
        return "\n".join(" | ".join(row).removesuffix(" | ") for row in rows)


class Sheet(NamedTuple):
    """As many boxes as one form in Discord holds."""

    title: str
    boxes: tuple[Box, ...]


class DraftPart(NamedTuple):
    title: str
    sheets: tuple[Sheet, ...]
    form: Form | None = None
    """What the model fills in to write it again."""


def _one(title: str, label: str = "", *, required: bool = False, group: str = "") -> Box:
    return Box(title, ((label or title,),), required=required, group=group)


def _sheet(title: str, *boxes: Box) -> Sheet:
    return Sheet(title, boxes)


def _form_with(label: str) -> Form:
    return next(form for form in FORMS if any(blank.label == label for blank in form.blanks))


def _of_the_world(title: str, *boxes: Box) -> DraftPart:
    blanks = tuple(blank for blank in FORMS[0].blanks if any(box.label == blank.label for box in boxes))
    form = FORMS[0]._replace(task="Write this part of the adventure afresh.", blanks=blanks, essential=())
    return DraftPart(title, (Sheet(title, boxes),), form)


def _goal(act: str, title: str, prefix: str = "", *, required: bool = True) -> tuple[Box, Box]:
    return (
        _one(title, f"Act {act} {prefix}goal", required=required, group=f"goals {act}"),
        _one(f"{title}: what follows", f"Act {act} {prefix}closing"),
    )


def _side_goal(act: str, title: str) -> Box:
    return _one(title, f"Act {act} side goal", group=f"goals {act}")


def _scene(act: str, title: str, goals: tuple[Box, ...], *more: Sheet) -> DraftPart:
    scene = _sheet(
        "Place, people and twists",
        _one("Place", "Place" if act == "1" else f"Act {act} place"),
        _one("What the heroes find here", f"Act {act} scene"),
        Box("People", plot.people_rows(act), ("name", "who they are"), group=f"people {act}"),
        _one("A hidden truth", f"Act {act} truth"),
        Box("Twists", plot.twist_rows(act), group="twists"),
    )
    return DraftPart(f"Scene {act}: {title}", (scene, Sheet("Goals", goals), *more), _form_with(f"Act {act} scene"))


def _endings(title: str, *labels: str) -> Sheet:
    return Sheet(title, tuple(box for label in labels for box in (_one(f"{label} title"), _one(label))))


_PARTS = {
    "title": _of_the_world("Title and pitch", _one("Title", required=True), _one("Pitch")),
    "world": _of_the_world(
        "World and voice",
        _one("Premise", PREMISE),
        _one("World", required=True),
        _one("The heroes' aim", "Aim"),
        _one("Voice"),
        _one("What grows as time runs out", "Threat"),
    ),
    "enemy": _of_the_world(
        "The enemy",
        _one("Name", "Enemy", group="people 4"),
        _one("Looks and manner", "Enemy detail"),
        _one("The enemy's secret", "Secret"),
    ),
    "opening": DraftPart(
        "Opening",
        (
            _sheet("Opening", _one("Opening", "Scene", required=True)),
            _sheet(
                "First choices",
                *(_one(label, required=label == "Careful action", group="choices") for label in outline.ACTIONS),
            ),
        ),
        _form_with("Scene"),
    ),
    "heroes": DraftPart(
        "Heroes",
        (
            _sheet(
                "Heroes",
                *(
                    Box(f"{kind} heroes", outline.hero_rows(kind), outline.HERO_COLUMNS, group="heroes")
                    for kind in outline.HEROES
                ),
            ),
        ),
        _form_with("Strong hero's name"),
    ),
    "1": _scene(
        "1",
        "the start",
        (*_goal("1", "Goal"), _side_goal("1", "A favour that wins a friend"), _one("Their thanks", "Act 1 thanks")),
    ),
    "2": _scene(
        "2", "the fork", tuple(box for road in plot.ROADS for box in _goal("2", f"Goal for {road}", f"road {road} "))
    ),
    **{
        road: _scene(
            road,
            title,
            (
                *_goal(road, "Goal"),
                _one("The item that the goal wins", f"Act {road} item name"),
                _side_goal(road, "A side goal that finds the secret"),
            ),
        )
        for road, title in zip(plot.ROADS, ("one road", "the other road"), strict=True)
    },
    "4": _scene(
        "4",
        "the foe",
        (
            *_goal("4", "Goal"),
            *_goal("4", "Making peace", "peace ", required=False),
            _one("Calling on the friend", "Act 4 help"),
        ),
        _sheet("The enemy's moves", *(_one(f"The enemy's {move}", f"Act 4 {move}") for move in plot.MOVES)),
    ),
    "endings": DraftPart(
        "Endings",
        (_endings("Victory and defeat", "Victory", "Defeat"), _endings("Better endings", "Shared victory", "Peace")),
        _form_with("Victory"),
    ),
    "lore": DraftPart(
        "Lore", (_sheet("Lore", Box("Lore", outline.LORE_ROWS, ("name", "detail"))),), _form_with("Person")
    ),
}


def note_pages(answers: Answers) -> dict[str, str]:
    """The notes a box at a time, by label, with an empty box at the end for more."""
    pages = [*split(answers.get(NOTES, ""), _NOTES_TOKENS), ""]
    return {f"{NOTES} {number}": page for number, page in enumerate(pages, 1)}


def parts(answers: Answers) -> dict[str, DraftPart]:
    """A draft's parts, by the key that buttons hold."""
    if module.MODULE in answers:
        return _of_a_module(answers)
    boxes = [_one(label) for label in note_pages(answers)]
    runs = [tuple(boxes[start : start + _BOXES]) for start in range(0, len(boxes), _BOXES)]
    sheets = (Sheet(NOTES if len(runs) == 1 else f"{NOTES}, part {n}", run) for n, run in enumerate(runs, 1))
    return _of_its_shape(answers) | {"notes": DraftPart("Your notes", tuple(sheets))}


def _of_its_shape(answers: Answers) -> dict[str, DraftPart]:
    """A quest's parts, with the forms and the goals of this draft's own shape."""
    if shapes.of(answers) is None:
        return _PARTS
    own = {blank.label: (form, blank) for form in forms(answers) for blank in form.blanks}
    found = {key: part for key, part in _PARTS.items() if key != "3B"}
    for act in shapes.ACTS:
        boxes = (
            *_goal(act, "Goal"),
            _side_goal(act, "A side goal"),
            _one("A clue", f"Act {act} clue"),
            _one("Their thanks", f"Act {act} thanks"),
        )
        moves = [sheet for sheet in _PARTS[act].sheets[2:] if sheet.boxes[0].label in own]
        found[act] = _scene(act, "", tuple(box for box in boxes if box.label in own), *moves)
        found[act] = found[act]._replace(title=f"Scene {act[0]}")
    for key, part in found.items():
        assert part.form
        whole = own[part.form.blanks[0].label][0]
        of_the_world = part.form._replace(blanks=tuple(own[b.label][1] for b in part.form.blanks if b.label in own))
        found[key] = part._replace(form=of_the_world if "World" in whole.essential else whole)
    return found


def _of_a_module(answers: Answers) -> dict[str, DraftPart]:
    """There is always a page with room for one more place."""
    start = (
        _one("Title", required=True),
        _one("The heroes' aim", "Aim"),
        _one("The foe to beat, if any", "Enemy"),
        _one("The place where it is won", module.LAST_PLACE),
        _one("Opening", "Scene"),
    )
    found = {
        "start": DraftPart("Aim and opening", (Sheet("Aim and opening", start),), forms(answers)[-2]),
        "heroes": _PARTS["heroes"],
    }
    used = max((n for n, row in enumerate(module.PLACE_ROWS, 1) if row[0] in answers), default=0)
    for first in range(0, min(used + 1, len(module.PLACE_ROWS)), _PLACES_A_PAGE):
        box = Box("Places", module.PLACE_ROWS[first : first + _PLACES_A_PAGE], ("heading", "exits", "secret exits"))
        found[f"places{first}"] = DraftPart(f"Places {first + 1} to {first + _PLACES_A_PAGE}", (_sheet("Places", box),))
    return found


def part_of(answers: Answers, key: str) -> DraftPart:
    if (part := parts(answers).get(key)) is None:
        raise Refused("The draft has no such part.")
    return part
