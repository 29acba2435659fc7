"""NovelAI, AI Dungeon, Agnai, RisuAI, old TavernAI and YAML."""

import base64

import msgpack
import pytest

from bot.game.errors import Refused
from bot.game.scenario import Lore
from bot.library.importers import import_file
from tests.library.files import AGNAI_BOOK, AI_DUNGEON, NOVELAI, NOVELAI_BOOK, RISU_BOOK, YAML_CARD, encode, png

AUTUMN = Lore(text="It is always autumn.", always=True)
NOVELAI_LORE = (
    AUTUMN,
    Lore(text="She sank it.", keys=("Odile & barge", "wreck", "wrecks"), order=400),
    Lore(text="Eels talk.", keys=("eel",), enabled=False, raised_by="story"),
)


def imported(value):
    result = import_file(value if isinstance(value, bytes) else encode(value), "file")
    return result.scenario, " ".join(result.left_out)


def record(number, *names):
    return b"\xd4\x72" + bytes([number]) + msgpack.packb(names)


def document(*parts):
    packed = b"".join(part if isinstance(part, bytes) else msgpack.packb(part) for part in parts)
    return {"document": base64.b64encode(packed).decode()}


def story(content):
    return {"storyContainerVersion": 1, "metadata": {"title": "Weir", "textPreview": "The riv"}, "content": content}


def typed(**change):
    sections = {7.5: {"text": "The river rose."}}
    return document({"sections": sections, "order": [7.5], "dirtySections": {8.5: change}})


def test_a_novelai_scenario():
    scenario, notes = imported(NOVELAI)
    assert (scenario.title, scenario.opening, scenario.lore) == ("The Weir", "Your punt drifts.", NOVELAI_LORE)
    assert scenario.system_prompt.endswith("Background: You stole the punt.\n\nStyle: Keep it wry.")
    assert all(named in notes for named in ("ephemeral", "Comment lines", '"Your boat"', "switched off"))


@pytest.mark.parametrize("data", [encode(NOVELAI_BOOK), png(naidata=NOVELAI_BOOK)], ids=["json", "png"])
def test_a_novelai_lorebook(data):
    assert imported(data)[0].lore == NOVELAI_LORE


@pytest.mark.parametrize(
    "content",
    [
        {"story": {"fragments": [{"data": ""}, {"data": "The river ro"}, {"data": "se.\nYou rowed."}]}},
        document(
            *(b"\xd4\x14\x00", record(0x40, "sections", "order"), b"\x82"),
            *(2.5, record(0x41, "type", "text"), 1, "You rowed.", 1.5, 0x41, 1, "The river rose.", [1.5, 2.5]),
        ),
        typed(type=0, after=7.5, section={"text": "You rowed."}),
    ],
    ids=["fragments", "document", "just typed"],
)
def test_a_novelai_story_from_either_editor(content):
    scenario, notes = imported(story(content))
    assert (scenario.title, scenario.opening, notes) == ("Weir", "The river rose.\nYou rowed.", "")


@pytest.mark.parametrize(
    "content",
    [
        {"document": "?"},
        document(b"\x91" * 9999),
        document(b"\xdd\xff\xff\xff\xff"),
        document({"sections": {}, "order": [1]}),
    ],
    ids=["not base64", "deep", "cut off", "missing"],
)
def test_a_novelai_story_that_cannot_be_read_says_so(content):
    scenario, notes = imported(story(content))
    assert scenario.opening == "The riv"
    assert "could not be read" in notes


def test_a_novelai_story_names_the_edits_that_it_lacks():
    scenario, notes = imported(story(typed(type=1)))
    assert scenario.opening == "The river rose."
    assert "last edits" in notes


@pytest.mark.parametrize("value", [AI_DUNGEON, {"data": {"scenario": AI_DUNGEON}}], ids=["bare", "wrapped"])
def test_an_ai_dungeon_scenario(value):
    scenario, notes = imported(value)
    assert scenario.opening == "You are Traveller, a [What is your trade?] by the river."
    assert all(text in scenario.system_prompt for text in ("Traveller owes two coins.", "Keep it wry.", "in brackets"))
    assert scenario.lore == (Lore(text="It is haunted.", keys=("mill race", "millrace", "weir")),)
    assert [goal.text for scene in scenario.scenes for goal in scene.goals] == ["Cross the river"]
    assert all(named in notes for named in ('"gameCode"', '"What is your trade?"', "script settings"))


def test_an_ai_dungeon_adventure_goes_on_from_the_actions_that_stand():
    actions = [{"text": "The river rose."}, {"text": " You sank.", "undoneAt": "2024"}, {"text": " You rowed."}]
    assert imported(AI_DUNGEON | {"actions": actions})[0].opening == "The river rose. You rowed."


def test_agnai_and_risuai_books():
    leaks = Lore(text="It leaks.", keys=("ferry",), order=3)
    assert imported(AGNAI_BOOK)[0].lore == (leaks, leaks.but(keys=("boat",), whole_words=False))
    scenario, notes = imported(RISU_BOOK | {"type": "Risu"})
    assert (scenario.lore, notes) == ((leaks.but(keys=("ferry", "boat"), also=("night",), order=7), AUTUMN), "")


@pytest.mark.parametrize(
    "value",
    [
        {"char_name": "Odile", "char_persona": "<BOT> keeps the ferry.", "char_greeting": '"Two coins," says Odile.'},
        {"name": "Odile", "description": "Odile keeps the ferry.", "first_message": '"Two coins," says Odile.'},
        {
            "name": "Odile",
            "kind": "character",
            "persona": {"kind": "text", "attributes": {"text": ["Odile keeps the ferry."]}},
            "greeting": '"Two coins," says Odile.',
        },
        YAML_CARD.encode(),
        YAML_CARD.replace("\n", "\r\n").encode("utf-16"),
        f"---\n{YAML_CARD}".encode("utf-8-sig"),
        b"name: &n Odile\nchar_name: *n\n<<: {context: Odile keeps the ferry.}\n"
        b'greeting: "\\"Two coins,\\" says <BOT>."',
    ],
    ids=["tavern", "other names", "agnai", "yaml", "yaml from windows", "yaml with a marker", "yaml with aliases"],
)
def test_cards_under_other_field_names(value):
    scenario, notes = imported(value)
    assert (scenario.title, scenario.opening, notes) == ("Odile", '"Two coins," says Odile.', "")
    assert "Odile keeps the ferry." in scenario.system_prompt


def test_a_field_that_is_not_read_is_named():
    _, notes = imported({"name": "Odile", "first_mes": "Hm.", "greeting": "Ho.", "quirks": "Hums", "tags": ["a"]})
    assert notes == 'Fields that were left out: "greeting", "quirks".'


def test_yaml_keeps_what_was_written():
    scenario, _ = imported(b'name: No\ngreeting: 12:30\ncontext: !!python/name:os.getcwd "\\ud83d\\udc1f\\0"')
    assert (scenario.title, scenario.opening) == ("No", "12:30")
    assert scenario.system_prompt.endswith("About No: 🐟")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)), "aliases written out"),
        ("name: &a [*a]", "Line 1: .* needs quotes"),
        ("name: A\ngreeting: *waves*", "Line 2"),
        ("name: A\ngreeting: {{char}}", "Line 2: .* needs quotes"),
        ("name: " + "[" * 5000, "64 levels"),
        ("name: A\nname: B", 'Line 2: the key "name" is given twice'),
        ("name: A\n---\nname: B", "more than one document"),
        ("```yaml\nname: A\n```", "Remove the ```"),
        ("name:\xa0A\ngreeting: B", "Line 1: .* no-break space"),
        ("name:\n\t- A", "Line 2: indent with spaces"),
        ("name: A\x07", "control character"),
        ("name: " + "a" * 1_000_000, "limit for YAML is 1 MB"),
    ],
    ids=lambda text: text[:20],
)
def test_unusable_yaml_is_told_why(text, message):
    with pytest.raises(Refused, match=message):
        imported(text.encode())


@pytest.mark.parametrize("always", ["always_active", "alwaysActive", "force_activation"])
def test_an_entry_keeps_the_keys_of_every_field_and_its_settings_in_either_spelling(always):
    entries = {
        "Salt law": {"key": "Salt law", "content": "Salt is money.", "keywords": ["salt", "coin"], always: True},
        "The Reed Wood": {"key": "The Reed Wood", "content": "Wolves hunt.", "keywords": ["wolves"], always: False},
    }
    assert imported({"name": "Eelby", "entries": entries})[0].lore == (
        Lore(text="Salt is money.", keys=("Salt law", "salt", "coin"), always=True),
        Lore(text="Wolves hunt.", keys=("The Reed Wood", "wolves")),
    )


def test_an_entry_keeps_the_secondary_keys_of_every_field():
    entry = {"key": ["weir"], "content": "Haunted.", "secondary_keys": ["night"], "keysecondary": ["fog", "night"]}
    assert imported({"entries": [entry]})[0].lore[0].also == ("night", "fog")


@pytest.mark.parametrize(
    ("prompt", "opening"),
    [
        ("You are ${}. You wake in a stopped train.", "You are Traveller. You wake in a stopped train."),
        ("You are ${ }.", "You are Traveller."),
        ("You are ${1#[]}.", "You are Traveller."),
        ("You are a ${[]Your trade}.", "You are a [Your trade]."),
        ("A ${[punt]} carries ${}.", "A punt carries Traveller."),
        ("{{setvar::boat::}}You row the {{getvar::boat}}.", "You row the …."),
    ],
)
def test_an_empty_placeholder_leaves_no_hole_in_its_sentence(prompt, opening):
    assert imported({"gamestarted": True, "prompt": prompt})[0].opening == opening
