import pytest

from bot.game.rules import claims
from bot.game.scenario import Flag, Scenario
from bot.game.story.character_effects import Meet
from bot.game.story.effects import Arrive, MeterChange, SetFlag
from bot.game.story.item_effects import Gain, Lose
from bot.game.story.items import labels
from bot.game.story.meters import Meter
from bot.game.story.state import State
from bot.game.turn import Plan
from bot.narrator.replies import naming, stats

TOLL = Scenario(title="Toll", system_prompt="A bridge.", choices=["Pay"], meters=[Meter(name="trust")])
HELD = ("four coins", "storm lantern", "pistol")


def plan_with(held=HELD, scenario=TOLL, **more):
    meters = {meter.name: meter.start for meter in scenario.meters}
    return Plan(state=State(luck="x", inventory=held, location="The north gate", meters=meters), **more)


def read(block, narration="So.", held=HELD, scenario=TOLL, **more):
    return stats.read(block, narration, scenario, plan_with(held, scenario, **more))


def carried(block, narration, held):
    return labels(claims.settle(TOLL, plan_with(held), read(block, narration, held))[1].inventory)


@pytest.mark.parametrize(
    ("claim", "narration", "gained"),
    [
        ("brass key", "You find a key under the plank.", ["brass key"]),
        ("1 brass key", "You find a key under the plank.", ["brass key"]),
        ("gloves", "Marta hands you a pair of gloves.", ["gloves"]),
        ("cloak (black, torn)", "You take the cloak from the peg.", ["cloak (black, torn)"]),
        ("an iron key, a map", "The key and the map are yours.", ["iron key", "map"]),
        ("small, rusty key", "You take the small, rusty key.", ["small, rusty key"]),
        ("3 knives", "You take one knife after the other.", ["3 knives"]),
        ("flask of oil", "She gives you the flask.", ["flask of oil"]),
        ("\n- rope\n- map", "The rope and the map are yours.", ["rope", "map"]),
        ("Messingschlüssel", "Du steckst den Schlüssel ein.", ["Messingschlüssel"]),
        ("llave oxidada", "Recoges las llaves del suelo.", ["llave oxidada"]),
        ("старая верёвка", "Ты берёшь веревку.", ["старая верёвка"]),
        ("真鍮の鍵", "あなたは鍵を拾った。", ["真鍮の鍵"]),
        ("携帯電話", "彼は携帯をくれた。", ["携帯電話"]),
        ("黄铜钥匙", "你捡起了钥匙。", ["黄铜钥匙"]),
        ("낡은 열쇠", "당신은 열쇠를 집었다.", ["낡은 열쇠"]),
        ("مفتاح", "تأخذ المفتاح من الأرض.", ["مفتاح"]),
        ("चाबी", "तुम चाबियाँ उठाते हो।", ["चाबी"]),
        ("กุญแจทอง", "คุณหยิบกุญแจขึ้นมา", ["กุญแจทอง"]),
        ("brass key", "The keeper rings the brass bell.", []),
        ("ring", "You bring the string.", []),
        ("真鍮の鍵", "真鍮の鐘が鳴る。", []),
        ("lantern", "You raise the lantern.", []),
        ("[ITEM]", "You take the item.", []),
    ],
)
def test_a_gain_needs_only_a_mention(claim, narration, gained):
    assert carried(f"gained: {claim}", narration, HELD) == [*HELD, *gained]


@pytest.mark.parametrize(
    "word",
    [
        "nichts",
        "none",
        "None.",
        "rien",
        "なし",
        "nada",
        "ничего",
        "无",
        "없음",
        "N/A",
        "-",
        "(none)",
        "no items",
        "nothing new",
        "keine Gegenstände",
        "none (saw a key, left it)",
        "nothing, only a key",
        "0 keys",
        "something",
    ],
)
def test_nothing_is_no_item_and_no_place(word):
    assert read(f"gained: {word}\nlost: {word}\nlocation: {word}", f"You find {word} by the key.") == ()


@pytest.mark.parametrize(
    ("held", "claim", "narration", "left"),
    [
        (["four coins"], "one coin", "You drop one coin in the box.", ["three coins"]),
        (["four coins"], "a coin", "You drop a coin in the box.", ["three coins"]),
        (["four coins"], "coin", "You drop a coin in the box.", ["three coins"]),
        (["four coins"], "2 coins (the toll)", "You drop the coins in the box.", ["two coins"]),
        (["four coins"], "four coins", "You pay with the four coins.", []),
        (["four coins"], "coins", "You pay with the coins.", []),
        (["four coins"], "9 coins", "You pay with the coins.", ["four coins"]),
        (["four coins"], "9 coins\ngained: mule", "You pay the coins for the mule.", ["four coins"]),
        (["four silver coins"], "1 coin", "You drop a coin in the box.", ["three silver coins"]),
        (["3 × torch"], "1 torch", "The torch burns out.", ["2 × torch"]),
        (["3 × torch"], "torches", "The torches float away.", []),
        (["vier Münzen"], "eine Münze", "Du wirfst eine Münze hinein.", ["drei Münzen"]),
        (["четыре монеты"], "1 монета", "Ты бросаешь монету.", ["три монеты"]),
        (["金貨4枚"], "金貨1枚", "金貨を渡した。", ["金貨3枚"]),
        (["pistol"], "pistol", "The pistol flies from your grip.", []),
        (["shortbow"], "bow", "You drop the bow.", []),
        (["key"], "whiskey", "You finish the whiskey.", ["key"]),
        (["pistol"], "pistol", "The keeper nods to you.", ["pistol"]),
        (["rope", "map"], "rope and map", "The rope and the map sink.", []),
        (["cloak (black, torn)"], "cloak (black, torn)", "The wind takes the cloak.", []),
        (["flask of oil"], "some oil", "You pour out some of the oil.", ["flask of oil"]),
        (["lantern"], "lantern oil", "The lantern drinks the oil.", ["lantern"]),
        (["iron key", "brass key"], "brass key", "The iron key sinks.", ["iron key", "brass key"]),
        (["iron key", "brass key"], "brass key", "The brass key sinks.", ["iron key"]),
    ],
)
def test_a_loss_takes_as_many_as_it_names(held, claim, narration, left):
    assert carried(f"lost: {claim}", narration, tuple(held)) == left


@pytest.mark.parametrize(
    ("held", "claim", "narration", "after"),
    [
        ("four coins", "a coin", "You find a coin.", "five coins"),
        ("four silver coins", "2 coins", "You find the coins.", "six silver coins"),
        ("vier Münzen", "1 Münze", "Du findest eine Münze.", "fünf Münzen"),
    ],
)
def test_more_of_a_kind_is_counted_with_it(held, claim, narration, after):
    assert carried(f"gained: {claim}", narration, (held,)) == [after]


@pytest.mark.parametrize(
    ("named", "held", "lost"),
    [
        ("sword", ("🗝️", "rope"), None),
        ("🍎", ("🗝️", "🍎"), "🍎"),
        ("🔵 key", ("🔴 key", "🔵 key"), "🔵 key"),
        ("🔵 key", ("🔴 key",), None),
        ("key", ("key to the vault", "silver key"), None),
        ("vault", ("key to the vault",), None),
        ("silver key", ("key to the vault",), None),
        ("silver key", ("key", "small silver key"), None),
        ("key", ("silver key", "rope"), "silver key"),
        ("鍵", ("金の鍵", "銀の鍵"), None),
        ("銀の鍵", ("金の鍵",), None),
    ],
)
def test_an_item_is_lost_only_if_no_other_could_be_meant(named, held, lost):
    assert read(f"lost: {named}", f"The {named} is gone.", held) == ((Lose(lose=lost),) if lost else ())


def test_a_name_that_grows_when_it_is_given_a_capital_still_fits():
    assert read(f"met: {'ß' * 32}", f"It is {'ß' * 32}.") == (Meet(meet="ß" * 32),)


def test_a_compound_is_not_what_is_already_carried():
    assert carried("gained: notebook", "You take the notebook.", ("book",)) == ["book", "notebook"]


def test_what_the_engine_moved_is_not_moved_again_under_another_name():
    scene = "You eat the loaf and take the golden crown."
    effects = Lose(lose="barley loaf"), Gain(gain="crown")
    assert read("lost: loaf\ngained: golden crown", scene, ("rye loaf", "crown"), effects=effects) == ()


def test_a_plot_item_is_not_gained_under_a_shorter_name():
    scenes = [{"goals": [{"text": "Win", "reward": [{"gain": "drowned crown"}]}]}]
    scenario = Scenario(title="Crown", system_prompt="A crypt.", choices=["Go"], scenes=scenes)
    assert read("gained: crown", "You take the crown.", scenario=scenario) == ()


@pytest.mark.parametrize(
    ("place", "narration", "moved"),
    [
        ("the flooded vault", "You wade into the vault.", "The flooded vault"),
        ("мельница", "Вы подходите к мельнице.", "Мельница"),
        ("No Man's Land", "You crawl into No Man's Land.", "No Man's Land"),
        ("the vault", "You wait by the door.", None),
        ("gate", "You wait at the gate.", None),
        ("south gate", "You wait at the gate.", None),
    ],
)
def test_a_place_needs_a_mention_and_must_be_new(place, narration, moved):
    assert read(f"location: {place}", narration) == ((Arrive(move=moved),) if moved else ())


@pytest.mark.parametrize("line", ["trust: -5", "- **Trust**: −5 (she saw: all)", "trust: 45/100", "trust: 50 -> 45"])
def test_a_meter_is_read_as_a_change_or_a_new_value(line):
    assert read(f"{line}\nstress: +3\ntrust: lots") == (MeterChange(meter="trust", by=-5),)


def test_meters_and_flags_named_with_emoji_are_told_apart():
    meters = tuple(Meter(name=name) for name in ("❤️", "💰", "🔴 mana", "🔵 mana", "⭐ fame", "luck", "a: b"))
    block = "💰: +5\n🔥: +9\n+3\n🔵 mana: -2\nmana: +7\nfame: +1\n🍀 luck: +4\na: b: +6"
    found = {claim.meter: claim.by for claim in read(block, scenario=TOLL.but(meters=meters))}
    assert found == {"💰": 5, "🔵 mana": -2, "⭐ fame": 1, "luck": 4, "a: b": 6}
    scenario = TOLL.but(flags=tuple(Flag(name=name) for name in ("👑", "💀", "king_awake")))
    block = "flag: 💀 = true\nflag:\nflag: 👑 = false\nflag: King Awake = TRUE\nflag: won"
    assert read(block, scenario=scenario) == (SetFlag(flag="💀"), SetFlag(flag="king_awake"))


@pytest.mark.parametrize(
    ("action", "item", "named"),
    [
        ("Light the lantern", "storm lantern", True),
        ("Wait out the storm", "storm lantern", False),
        ("Pay her a coin", "four coins", True),
        ("Knock four times", "four coins", False),
        ("Ask the keeper", "key", False),
        ("Enter the vault", "key to the vault", False),
        ("Открыть дверь ключом", "ржавый ключ", True),
        ("Die rostige Tür öffnen", "rostiger Schlüssel", False),
        ("ランタンを灯す", "嵐のランタン", True),
    ],
)
def test_an_action_mentions_an_item_by_its_head_word(action, item, named):
    assert naming.mentions(action, item) is named
