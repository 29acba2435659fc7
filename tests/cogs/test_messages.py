"""Playing by replying to the card."""

import pytest

from tests.stories import LAIR, narrator
from tests.support.discord_fixture import buttons, words


@pytest.fixture
async def game(sim, script):
    script.answer = narrator()
    sim.install("lair", LAIR)
    await sim.start(sim.ann, sim.bob, scenario="lair")
    return sim


@pytest.fixture
def say(game, script):
    async def say(player, text, ruling=None, *, to="card"):
        if ruling:
            script.rule = lambda body: f"Kind: {ruling}"
        message = await player.send(game.channel, text, reply_to=game.card() if to == "card" else to)
        await game.quiet()
        return message

    return say


def reactions(game, message):
    return [str(each.emoji) for found in game.messages() if found.id == message.id for each in found.reactions]


def mention(game):
    return game.bot.user.mention


def written(game):
    return [option.text for option in game.table().game.ballot.options if option.author]


async def test_a_reply_is_an_action_and_a_number_is_a_vote(game, say):
    action = await say(game.ann, f"{mention(game)} I pick the lock", "Find the way down | safe")
    assert reactions(game, action) == ["✅"]
    assert "Hedda: I pick the lock" in words(game.card())
    await say(game.bob, f"4 {mention(game)}")
    assert game.table().turn.plan.acts[0].hero == "Hedda"


async def test_a_question_talk_and_a_joke_each_leave_the_players_vote_alone(game, say, script):
    await say(game.ann, f"{mention(game)} I pick the lock", "Find the way down | safe")
    votes = game.table().game.ballot.votes
    script.replies.extend(["It is of oak.", "Good evening. [unmoved]"])
    sent = [
        await say(game.ann, f"{mention(game)} what is the door made of?", "asking me"),
        await say(game.ann, f"{mention(game)} evening, Pottle", "talking to Pottle\nGoal: none | sure"),
        await say(game.ann, f"{mention(game)} lol brb", "chat between players"),
    ]
    assert [reactions(game, each) for each in sent] == [["🔎"], ["💬"], ["👀"]]
    assert "It is of oak." in words(game.card())
    assert "Good evening." in words(game.card())
    assert (game.table().game.ballot.votes, written(game)) == (votes, ["I pick the lock"])


async def test_chat_between_friends_never_reaches_the_model(game, say, script):
    first = await say(game.ann, "I attack the baker", to=None)
    second = await say(game.bob, "I attack her too", to=first)
    assert (script.rulings, written(game), reactions(game, first), reactions(game, second)) == ([], [], [], [])


async def test_an_edit_replaces_the_action_and_a_deletion_withdraws_it(game, say):
    message = await say(game.ann, f"{mention(game)} I pick the lock", "Find the way down | safe", to=None)
    await game.ann.edit(message, f"{mention(game)} I kick the door")
    await game.quiet()
    assert written(game) == ["I kick the door"]
    await game.ann.delete(message)
    await game.quiet()
    assert (written(game), game.table().game.ballot.votes) == ([], {})


@pytest.mark.parametrize(
    ("who", "text", "reason"), [("cy", "I dance", "Take a seat"), ("ann", "word " * 60, "the most is 200")]
)
async def test_an_onlooker_and_a_long_message_are_told_why(game, say, script, who, text, reason):
    message = await say(getattr(game, who), f"{mention(game)} {text}")
    assert reactions(game, message) == ["⚠️"]
    assert reason in words(game.messages()[-1])
    assert script.rulings == []


async def test_a_reply_whose_words_discord_hides_is_told_how_to_be_heard(game, say):
    await game.ann.send(game.channel, reply_to=game.card(), attachments=[("map.txt", b"x")])
    assert "ping" in words(game.messages()[-1])


async def test_a_flood_gets_a_few_answers_and_few_rulings(game, say, script):
    game.bot.checks.limits.update(type(game.bot.checks)(game.bot, "all", lambda: game.bot.tables).limits)
    for number in range(20):
        await say(game.bob, f"{mention(game)} joke {number}", "chat between players")
    assert len(script.rulings) == 10
    assert sum(message.author == game.bot.user and not message.components for message in game.messages()) <= 4


async def test_a_whole_game_by_replies_and_taps_keeps_every_card_small(game, say):
    table, fought = game.table(), False
    for turn in range(40):
        if table.game.over:
            break
        assert len(buttons(game.card())) <= 8
        assert len(table.game.ballot.options) <= 4
        fought |= table.game.ballot.is_a_round
        if table.game.ballot.is_a_round:
            for player in [each for each in (game.ann, game.bob) if each.id in table.game.undecided]:
                await game.press(player, "vote", "fguard" if "heavy" in words(game.card()) else "fattack")
        else:
            goal = "Find the way down" if table.turn.state.scene == 0 else "Take the crown"
            await say(game.ann, f"{mention(game)} plan {turn}", f"{goal} | safe")
            await say(game.bob, f"{mention(game)} {len(table.game.ballot.options)}")
    assert fought
    assert table.turn.plan.ending.outcome == "win"


def test_the_bot_asks_for_no_privileged_intent(game):
    assert not (game.bot.intents.message_content or game.bot.intents.members or game.bot.intents.presences)
