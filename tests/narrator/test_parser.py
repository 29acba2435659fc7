import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.game.turn import Claims
from bot.narrator import parser, prose
from tests.stories import CLINIC, CRYPT
from tests.support.game_states import ANN, at_the_opening, plan_with

STORY = "The chain snaps, and Hedda falls.\n\nShe *swims*. リンゴ 🐉 go by, 3.5 of them."
OPTIONS = "1. Haul her out\n2. Ring the bell"
SHAPES = [
    f"{STORY}\n[STATS]\ntrust: +5\n[ACTIONS]\n{OPTIONS}",
    f"{STORY} [stats] trust: +5\n[Actions]\n{OPTIONS}",
    f"{STORY}\n\n**[STATS]**\n- **Trust**: +5\n\n**[ACTIONS]**\n- Haul her out.\n* **Ring the bell**",
    f"{STORY}\n\n---\n### Stats\ntrust: 55\n### Actions:\n1) Haul her out\n2) ring the bell\n\nWhat do you do?",
    f"{STORY}\n\n**Stats:**\ntrust: 55/100\n**Options:**\nA) Haul her out\nB) Ring the bell",
    f"{STORY}\n```\n[STATS]\ntrust: +5 (she is grateful)\n[/STATS]\n[ACTIONS]\n{OPTIONS}\n[/ACTIONS]\n```",
    f"{STORY}\ntrust: +5\n{OPTIONS}",
    f"{STORY}\n[STATS]\ntrust: +5\n{OPTIONS}",
    f"{STORY}\n[ACTIONS]\n{OPTIONS}\n[STATS]\ntrust: +5",
    f"{STORY}\n[STATS]\ntrust: -40\n[ACTIONS]\n1. An old idea\n[STATS]\ntrust: +5\n[ACTIONS]\n{OPTIONS}",
    f"{STORY}\n[STATS]\ntrust: +5\nstress: lots\nhealth: -90\nprogress: +100\ngained: none\n[ACTIONS]\n{OPTIONS}",
    f"{STORY}\n[STATS]\ntrust: +5\n[ACTIONS]\n{OPTIONS}\n3. Go\n4. [ACTION 4]\n5. {'far ' * 50}",
    f"<think>They want [STATS], so plan.</think>\n{STORY}\n[STATS]\ntrust: +5\n[ACTIONS]\n{OPTIONS}",
    f"<|im_start|>assistant\n{STORY}\n[STATS]\ntrust: +5\n[ACTIONS]\n{OPTIONS}<|im_end|>\n<|im_start|>user\n1. More",
    f"{STORY}\n【STATS】\ntrust：+5\n【ACTIONS】\n{OPTIONS}</s>",
    f"{STORY}\n[STATS]\ntrust: +5\n[ACTIONS]\n{OPTIONS}".replace("\n", "\r\n"),
]


def parse(text, scenario=CLINIC, **how):
    return parser.parse(text, scenario, plan_with(None, scenario), **how)


@pytest.mark.parametrize("text", SHAPES)
def test_every_shape_of_reply_reads_the_same(text):
    told = parse(text)
    assert told.narration == STORY
    assert told.claims == Claims(meters={"trust": 5})
    assert [choice.text for choice in told.choices] == ["Haul her out", "Ring the bell"]


@pytest.mark.parametrize("text", SHAPES)
def test_however_the_stream_is_split_only_story_is_ever_shown(text):
    # What is shown depends only on the text so far, so its prefixes are every possible split.
    shown = [prose.visible(text[:end]) for end in range(len(text) + 1)]
    assert [each for each in shown if not STORY.startswith(each)] == []
    assert shown[-1] == STORY


@given(
    before=st.sampled_from(["\n", "\n\n", " ", "\n\n---\n", "\n> "]),
    wrap=st.sampled_from(["", "*", "**", "__", "`", "***"]),
    name=st.sampled_from(["STATS", "stats", "Actions", "ACTIONS", " Stats "]),
    rest=st.text(max_size=30),
)
def test_no_piece_of_a_marker_is_shown_in_any_case_or_markdown(before, wrap, name, rest):
    text = f"{STORY}{before}{wrap}[{name}]{wrap}{rest}"
    assert all(STORY.startswith(prose.visible(text[:end])) for end in range(len(STORY), len(text) + 1))


@given(
    st.lists(
        st.sampled_from(
            ["[STATS]", "[ACTIONS]", "\n", "1. ", "nerve: ", "gained: ", "lost: ", "flag: ", "location: ", "<think>"]
        )
        | st.text(max_size=8)
    ),
    st.booleans(),
)
def test_no_reply_breaks_the_parser(pieces, cut_off):
    told = parse("".join(pieces), CRYPT, cut_off=cut_off)
    assert "[STATS]" not in told.narration
    assert all(choice.text for choice in told.choices)


@pytest.mark.parametrize("text", ["", " \n", "[STATS]\ntrust: +5\n[ACTIONS]\n1. Haul her out", "<think>Hmm, so", "***"])
def test_a_reply_with_no_story_has_no_narration(text):
    assert parse(text).narration == ""


def test_a_reply_that_is_cut_off_keeps_only_what_is_whole():
    told = parse(f"{STORY}\n[STATS]\n[ACTIONS]\n{OPTIONS}\n3. Swim for the fa", cut_off=True)
    assert [choice.text for choice in told.choices] == ["Haul her out", "Ring the bell"]
    assert parse(f"{STORY}\n[STATS]\ntrust: 5", cut_off=True).claims == Claims()
    assert parse(f"{STORY} And then the", cut_off=True).narration == STORY
    assert parse(f"{STORY}\n[STA", cut_off=True).narration == STORY


def test_risk_and_skill_are_read_at_either_end():
    told = parse("So.\n[ACTIONS]\n1. (safe, wits) Look\n2. Leap the gap (Bold)\n3. Wait for dawn", CRYPT)
    assert [(c.text, c.risk, c.skill) for c in told.choices] == [
        ("Look", "safe", "wits"),
        ("Leap the gap", "bold", None),
        ("Wait for dawn", "risky", None),
    ]


def test_items_places_and_flags_are_matched_to_the_real_ones():
    stats = "location: the vault\ngained: an iron key, a map\n"
    stats += "lost: Lantern\nlost: sword\nflag: King Awake = TRUE\nflag: won"
    assert parse(f"So.\n[STATS]\n{stats}", CRYPT).claims == Claims(
        location="The vault", gained=["iron key", "map"], lost=["storm lantern"], flags={"king_awake": True}
    )


def test_last_turns_options_are_dropped_and_six_is_the_cap():
    _, parent = at_the_opening(ANN)
    names = [
        "Study the carvings",
        "Wade in",
        "Sing",
        "Sing!",
        "Dig a pit",
        "Light a fire",
        "Call out",
        "Pray aloud",
        "Run home",
        "Hide",
    ]
    choices = parse("So.\n[ACTIONS]\n" + "\n".join(names)).choices
    assert [choice.text for choice in parser.offered(choices, plan_with(None), parent)] == ["Sing", *names[4:9]]


def test_a_run_of_any_kind_of_space_is_one_space():
    assert parse("It ends. \xa0She  goes.\n[STATS]").narration == "It ends. She goes."


def test_a_speech_that_the_grammar_cut_short_is_closed():
    assert parse('He says, "I win.\n\nIt is 6" long.\n[STATS]').narration == 'He says, "I win."\n\nIt is 6" long.'


def test_an_old_option_with_words_added_is_a_repeat():
    parent = at_the_opening(ANN)[1].but(choices=parse("So.\n[ACTIONS]\nCall out to the sea").choices)
    choices = parse("So.\n[ACTIONS]\nCall out to the sea again, and beg it to wait\nSing\nDig a pit").choices
    assert [choice.text for choice in parser.offered(choices, plan_with(None), parent)] == ["Sing", "Dig a pit"]


def test_the_next_hero_is_not_offered_their_own_help():
    kept = ["Help Hedda ashore", "Find Oswin's boat", "Have Oswin climb the mast"]
    choices = parse("So.\n[ACTIONS]\n" + "\n".join(["Help Oswin to stand", "Talk to Oswin", *kept])).choices
    plan, parent = plan_with("cost", lead="Hedda"), at_the_opening(ANN)[1]
    assert [choice.text for choice in parser.offered(choices, plan, parent)] == kept
    assert parser.offered(choices, plan.but(acts=plan.acts * 2), parent) == choices


def test_one_phrase_is_not_hung_on_every_option():
    deeds = "Run", "Tear down the whale", "Smash the lamp", "Dive under a pew"
    choices = parse("So.\n[ACTIONS]\n" + "\n".join(f"{deed}, shouting a word of warning" for deed in deeds)).choices
    assert parser.offered(choices, plan_with(None), at_the_opening(ANN)[1]) == choices[:2]


def test_a_cue_that_is_said_back_is_never_shown():
    text = "Attempt by Hedda: Wade in.\nOutcome: It fails. She sinks.\n\nHedda wades in.\nThen: A bell tolls."
    assert prose.sections(text)[0] == "Hedda wades in.\nA bell tolls."
    assert not any(word in prose.visible(text[:end]) for end in range(len(text)) for word in ("Attempt", "Outcome"))
