import zipfile

import pytest

from bot.game.errors import Refused
from bot.game.scenario import Lore
from bot.library.importers import Imported, attach_lore, builder, containers, import_file
from bot.library.parsing.scenario_file import read_scenario
from bot.narrator.text import rough_tokens, words
from tests.library.files import CARD, KOBOLD, LOREBOOK, SCENARIO, STORY_CARDS, archive, card, encode, png

CHARX = archive({"assets/icon.png": b"", "card.json": encode(card(3))})


def imported(value: object) -> Imported:
    return import_file(encode(value), "Reed_Marsh.json")


def text_after_pixels(picture: bytes) -> bytes:
    text, pixels, end = (picture.index(kind) - 4 for kind in (b"tEXt", b"IDAT", b"IEND"))
    return picture[:text] + picture[pixels:end] + picture[text:pixels] + picture[end:]


@pytest.mark.parametrize(
    "data",
    [
        encode(CARD),
        encode(card(2, character_book=None, alternate_greetings=None, extensions=None)),
        encode(card(3)),
        png(chara=card()),
        png(chara=card(), compressed=True),
        png(chara=card(name="Old"), ccv3=card(3)),
        text_after_pixels(png(chara=CARD)),
        CHARX,
        b"\xff\xd8\xff a cover " + CHARX,
    ],
    ids=["v1", "v2", "v3", "png", "png compressed", "png prefers v3", "png text last", "charx", "charx with cover"],
)
def test_a_card_is_the_same_in_every_wrapping(data: bytes) -> None:
    result = import_file(data, "misleading.txt")
    scenario = result.scenario
    assert (scenario.title, scenario.opening) == ("Odile", '"Two coins," says Odile.')
    assert "Odile keeps the ferry and distrusts Traveller." in scenario.system_prompt
    assert "Odile meets Traveller at the landing." in scenario.system_prompt
    assert (scenario.length, scenario.dice, result.lore_only) == ("medium", False, False)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        pytest.param(png(), "holds no character card", id="plain png"),
        pytest.param(b"RIFF....WEBP", "holds no character card", id="webp"),
        pytest.param(png(chara=CARD)[:80], "cut off", id="short png"),
        pytest.param(png(chara="x" * 2_000_000, compressed=True), "unpacks to too much", id="swelling png"),
        pytest.param(CHARX[:-30], "cut off", id="short zip"),
        pytest.param(archive({"other.json": b"{}"}), "no card.json", id="other zip"),
        pytest.param(archive({"card.json": b"{}"}, zipfile.ZIP_BZIP2), "unusual way", id="bzip2"),
        (b'{"version": 3}', "not one of these"),
        (b'{"name": "Odile", "first_mes": ""}', "blank"),
        (b'{"entries": [{"key": ["fog"]}]}', 'no lore that can be used.*"fog"'),
        (b'{"title": "A", "system_prompt": "B", "memory": "C"}', "memory"),
    ],
)
def test_an_unusable_file_is_told_why(data: bytes, message: str) -> None:
    with pytest.raises(Refused, match=message):
        import_file(data, "file")


@pytest.mark.parametrize(
    ("module", "limit", "data", "message"),
    [
        (containers, "MAX_BYTES", CHARX, "unpacks to more than"),
        (containers, "MAX_PARTS", CHARX, "more than 1 files"),
        (containers, "MAX_PARTS", png(chara=CARD), "more than 1 chunks"),
        (builder, "MAX_LORE", encode(LOREBOOK), "more than 1 lore entries"),
        (builder, "MAX_KEYS", encode(LOREBOOK), "more than 1 keys"),
        (builder, "MAX_TEXT", encode(CARD), "more than 1 characters"),
    ],
    ids=["unpacked size", "files", "chunks", "entries", "keys", "text"],
)
def test_limits(monkeypatch: pytest.MonkeyPatch, module: object, limit: str, data: bytes, message: str) -> None:
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(Refused, match=message):
        import_file(data, "file")


def test_a_scenario_passes_through() -> None:
    assert imported(SCENARIO) == Imported(read_scenario(encode(SCENARIO)), (), lore_only=False)


def test_a_cards_extras_are_used_or_named() -> None:
    result = imported(
        card(
            3,
            nickname="Dilly",
            first_mes="",
            alternate_greetings=["{{char}} waves to {{random:{{user}},nobody}}.{{model}}", "She frowns."],
            creator_notes="Secret thanks. " * 20,
            post_history_instructions="Answer in verse.",
            mes_example="<START>\n{{char}}: Mind the eels.",
            personality={"mood": "dry"},
            extensions={"world": "Marsh", "depth_prompt": {"prompt": "She never swims."}},
        )
    )
    assert result.scenario.opening == "Dilly waves to Traveller."
    assert "She never swims." in result.scenario.system_prompt
    assert "Secret thanks" not in result.scenario.system_prompt
    assert result.scenario.lore[0].text.endswith("Dilly: Mind the eels.")
    for named in (
        "{{model}}",
        "alternate",
        "post-history",
        "example",
        "shortened",
        '"personality"',
        "lorebook",
    ):
        assert named in " ".join(result.left_out)


@pytest.mark.parametrize(
    "sentence", ["She once met Baron{0} at the mill. ", "渡し守は{0}番目の橋を渡った。", "unbroken{0}"]
)
def test_a_long_card_is_kept_whole_and_past_a_scenarios_limits_loses_no_text(sentence: str) -> None:
    long = "".join(sentence.format(number) for number in range(500)).strip()
    result = imported(card(description=long, first_mes=long, system_prompt="Be brief."))
    assert (result.scenario.opening, result.scenario.lore) == (long, ())
    assert result.scenario.system_prompt.endswith(long)

    vast = "".join(sentence.format(number) for number in range(6000))
    result = imported(card(description=vast, first_mes=vast, system_prompt="Be brief."))
    scenario = result.scenario
    assert "Be brief." in scenario.system_prompt
    shelved = [entry.text.partition(": ")[2] for entry in scenario.lore if entry.text.startswith("Opening")]
    assert "".join(f"{''.join(shelved)}{scenario.opening}".split()) == "".join(vast.split())
    assert all(entry.keys and rough_tokens(entry.text) < 200 for entry in scenario.lore)
    assert sum("became lore" in note for note in result.left_out) == 2


def test_a_kobold_save_goes_on_from_its_story() -> None:
    scenario = imported(KOBOLD).scenario
    assert (scenario.title, scenario.opening) == ("Reed Marsh", "The river rose. You rowed on.")
    assert "You owe Odile two coins." in scenario.system_prompt
    assert "Keep it wry." in scenario.system_prompt
    assert scenario.lore == (Lore(text="The weir is haunted.", keys=("weir", "dam")),)


def test_a_kobold_united_save() -> None:
    united = KOBOLD | {
        "actions": {"actions": {"10": {"Selected Text": " on.[<|p|AAAA|p|>]"}, "9": {"Selected Text": " You rowed"}}},
        "worldinfo": None,
        "worldinfo_v2": {"entries": {"0": {"key": ["weir", "dam"], "content": "The weir is haunted."}}},
    }
    assert imported(united).scenario == imported(KOBOLD).scenario
    assert imported(united).left_out == ("The story's pictures were left out.",)


def test_a_long_kobold_story_keeps_its_end_and_recalls_its_start() -> None:
    story = {"prompt": "You hid the ring with Bartholomew.", "actions": [" The rain fell."] * 900 + [" A knock."]}
    scenario = imported(story).scenario
    assert str(scenario.opening).endswith("A knock.")
    assert "bartholomew" not in words(str(scenario.opening))
    assert "bartholomew" in scenario.lore[0].keys


def test_lore_alone_is_playable_and_only_the_narrator_is_told_its_keys() -> None:
    for value in (LOREBOOK, {"spec": "lorebook_v3", "data": LOREBOOK}, STORY_CARDS, {"worldinfo": STORY_CARDS}):
        result = imported(value)
        assert result.lore_only
        scenario, key = result.scenario, result.scenario.lore[0].keys[0]
        assert key in scenario.system_prompt
        assert key not in f"{scenario.opening} {scenario.description} {scenario.choices}"


def test_attaching_lore_twice_adds_it_once() -> None:
    scenario = read_scenario(encode(SCENARIO | {"lore": [{"text": "Mine."}]}))
    once = attach_lore(scenario, imported(LOREBOOK))
    assert [entry.text for entry in once.lore] == ["Mine.", "It leaks.", "It is always autumn."]
    assert attach_lore(once, imported(LOREBOOK)) == once


def test_attaching_refuses_what_would_not_be_valid() -> None:
    scenario = read_scenario(encode(SCENARIO))
    gated = SCENARIO | {"beats": [{"goal": "A"}, {"goal": "B"}], "lore": [{"text": "Late.", "from_beat": 2}]}
    with pytest.raises(Refused, match="from_scene: is 2"):
        attach_lore(scenario, imported(gated))
    with pytest.raises(Refused, match="no lore"):
        attach_lore(scenario, imported(CARD))
