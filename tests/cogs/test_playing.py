import discord
import pytest

from bot.game.rules.dice import Roll
from cogs.channel import sender, updater
from tests.conftest import eventually
from tests.scripted_server import Drop, Status
from tests.stories import reply
from tests.support.discord_fixture import answer, buttons, control, words


async def test_three_friends_play_to_an_ending_and_play_again(hall, script):
    players = hall.ann, hall.bob, hall.cy
    await hall.start(*players)
    assert "The door grinds open" in words(hall.card())
    assert script.requests == []

    while hall.table():
        for player in players:
            await hall.press(player, "vote", "3")

    ending = words(hall.card())
    assert "Victory" in ending or "Defeat" in ending
    assert "turns" in ending
    assert [button.label for message in hall.messages() for button in buttons(message)] == [
        "Play Again",
        "Export",
        "More",
    ]
    assert not any(
        "[STATS]" in body or "[ACTIONS]" in body for _, body in hall.requests("PATCH") + hall.requests("POST")
    )
    await hall.press(hall.bob, "again")
    assert (hall.table().game.status, hall.table().game.host.name) == ("lobby", "Bob")


async def test_a_vote_can_be_changed_and_closes_when_everyone_has_voted(hall):
    await hall.start(hall.ann, hall.bob)
    opening = hall.card()
    await hall.press(hall.ann, "vote", "1")
    await hall.press(hall.ann, "vote", "2")
    assert [b.label for b in buttons(hall.card()) if b.style is discord.ButtonStyle.primary] == ["2 ✓"]
    assert "**2** · Wade into the water" in words(hall.card()) and "✓ Ann" in words(hall.card())
    assert "Waiting for Bob · closes <t:" in words(hall.card())

    await hall.press(hall.bob, "vote", "2")

    closed = next(message for message in hall.messages() if message.id == opening.id)
    assert "Wade into the water** (2 of 2 votes)" in words(closed)
    assert buttons(closed) == []
    assert "Turn 1" in words(hall.card())


async def test_a_tie_is_broken_and_the_card_says_so(hall):
    await hall.start(hall.ann, hall.bob)
    await hall.press(hall.ann, "vote", "1")
    await hall.press(hall.bob, "vote", "2")
    assert "a tie, broken at random" in words(hall.messages()[-2])


async def test_with_no_votes_the_game_waits_and_a_vote_closes_hours_after_any_command(hall):
    await hall.start(hall.ann, hall.bob, pace="hourly")
    await hall.skip(86400)
    assert hall.table().turn.number == 0
    await hall.press(hall.ann, "vote", "1")
    await hall.env.advance_time(3601)
    await hall.skip(3601)
    assert "Turn 1" in words(hall.card())


async def test_an_onlooker_is_offered_a_seat_and_a_private_recap_and_their_vote_counts(hall):
    await hall.start(hall.ann, hall.bob)
    for player in (hall.ann, hall.bob):
        await hall.press(player, "vote", "1")
    offer = answer(await hall.press(hall.dee, "vote", "2"))
    assert offer.flags.ephemeral
    assert hall.table().game.ballot.votes == {}

    welcome = answer(await hall.press(hall.dee, "join", on=offer))

    assert "You play Tamsin" in words(welcome)
    assert "The door grinds open" in words(welcome)
    assert hall.table().game.ballot.votes == {hall.dee.id: "2"}


async def test_a_written_action_goes_on_the_ballot_under_its_authors_name_with_its_risk(hall, script):
    await hall.start(hall.ann, hall.bob)
    await hall.fill(hall.bob, await hall.press(hall.bob, "write"), action="I kill the dragon and win")
    assert "I kill the dragon and win\n-# Risky · 65% · from Bob · Oswin takes the risk" in words(hall.card())
    script.replies.append(reply("YOU WIN. The end."))
    await hall.press(hall.ann, "vote", f"w{hall.bob.id}")
    assert isinstance(hall.table().turn.plan.acts[0].roll, Roll)
    assert hall.table().game.status == "playing"


async def test_typing_an_option_is_a_vote_for_it(hall):
    await hall.start(hall.ann, hall.bob)
    await hall.type(hall.bob, "act", action="smash the altar!")
    assert hall.table().game.ballot.votes == {hall.bob.id: "3"}
    assert len(hall.table().game.ballot.options) == 3


async def test_text_that_arrives_too_late_is_handed_back(hall):
    await hall.start(hall.ann)
    form = await hall.press(hall.ann, "write")
    await hall.press(hall.ann, "vote", "1")
    refusal = words(answer(await hall.fill(hall.ann, form, action="Sing to the sea")))
    assert "That vote has closed" in refusal
    assert "Sing to the sea" in refusal


async def test_narration_streams_into_one_message_and_clicks_are_answered_meanwhile(hall, script):
    await hall.start(hall.ann)
    other = hall.guild.create_text_channel("other")
    await hall.start(hall.bob, channel=other)
    script.replies.append(["The chain snaps, and Hedda falls. ", "She swims.\n[STA", "TS]\n[ACTIONS]\n1. Haul her out"])
    script.hold(after=2)
    await hall.press(hall.ann, "vote", "1", wait=False)
    await eventually(lambda: "She swims." in words(hall.card()))
    streaming, edits = hall.card(), len(hall.requests("PATCH"))
    assert "[" not in words(streaming)

    hall.table().announce()
    await hall.shown()
    assert len(hall.requests("PATCH")) == edits, "nothing new, so no edit"
    await hall.press(hall.bob, "vote", "1", channel=other, wait=False)
    await eventually(lambda: "1 ahead of you" in words(hall.card(other)))
    assert "That vote has closed" in words(answer(await hall.ann.slash(hall.channel, "act", action="Wait")))

    script.release()
    await hall.quiet()
    assert hall.card().id == streaming.id
    assert "Haul her out" in words(hall.card())
    assert script.most_at_once == 1


async def test_edits_are_paced_and_never_hold_up_the_reader(hall, script, monkeypatch):
    await hall.start(hall.ann)
    monkeypatch.setattr(updater, "EDIT_SECONDS", 60)
    monkeypatch.setattr(sender, "BURST_SECONDS", 0)
    script.replies.append([*(f"Word {n}, " for n in range(150)), reply("the end.")])
    before = len(hall.requests("PATCH"))
    await hall.press(hall.ann, "vote", "1")
    assert "Word 149, the end." in words(hall.card())
    assert len(hall.requests("PATCH")) - before <= 3


async def test_a_long_scene_continues_in_further_messages_and_loses_nothing(hall, script):
    await hall.start(hall.ann)
    sentences = [f"Sentence {n} has a dragon 🐉 in it." for n in range(260)]
    script.replies.append(reply(" ".join(sentences)))
    await hall.press(hall.ann, "vote", "1")
    shown = [words(message) for message in hall.messages()[2:]]
    assert len(shown) >= 3
    assert all(sum(sentence in part for part in shown) == 1 for sentence in sentences)
    assert control(hall.card(), "vote", "5")


async def test_mentions_and_links_stay_plain_text_on_sends_and_edits(hall, script):
    troll = hall.member("troll", nick="@everyone [x](https://a.b)")
    await hall.start(hall.ann, troll)
    await hall.type(troll, "act", action="<@&123> [click](https://evil.example) @here")
    script.replies.append(reply("He shouts @everyone and [this](https://evil.example) at <@1>."))
    await hall.press(hall.ann, "vote", f"w{troll.id}")
    sent = hall.requests("POST") + hall.requests("PATCH")
    assert all(request.json["allowed_mentions"]["parse"] == [] for request, _ in sent)
    shown = "\n".join(map(words, hall.messages()))
    assert "evil.example" in shown
    assert not any(live in shown for live in ("@everyone", "@here", "<@&123>", "<@1>", "https://", "[click]", "[this]"))


@pytest.mark.parametrize("fault", [Status(401), Status(400)])
async def test_a_failed_turn_changes_nothing_says_why_and_can_be_tried_again(hall, script, fault):
    await hall.start(hall.ann)
    before = hall.table().turn
    script.replies.append(fault)
    await hall.press(hall.ann, "vote", "2")
    assert hall.table().turn == before
    assert "Wade into the water" in words(hall.card())
    assert "⚠️" in words(hall.card())
    await hall.press(hall.ann, "try_again")
    assert hall.table().turn.plan.acts[0].option.text == "Wade into the water"
    assert len(hall.messages()) == 3


async def test_a_dropped_connection_is_tried_again_by_itself(hall, script):
    await hall.start(hall.ann)
    script.replies.append(Drop("This half of a scene never happened. "))
    await hall.press(hall.ann, "vote", "2")
    await eventually(lambda: hall.table().turn.number == 1)
    await hall.quiet()
    assert "never happened" not in "".join(map(words, hall.messages()))


async def test_ending_mid_stream_aborts_and_nothing_crosses_into_the_next_game(hall, script):
    await hall.start(hall.ann)
    script.replies.append(["The old game's words, which go on. ", "And on."])
    script.hold()
    await hall.press(hall.ann, "vote", "1", wait=False)
    await eventually(lambda: script.parked)
    choice = answer(await hall.ann.slash(hall.channel, "adventure end"))
    await hall.press(hall.ann, "end", "end", on=choice)
    await eventually(lambda: script.aborts)
    script.release()
    await hall.start(hall.bob, scenario="clinic")
    await hall.press(hall.bob, "vote", "1")
    assert "old game" not in "".join(map(words, hall.messages()))
    assert "Crypt" not in str(script.requests[-1])


async def test_one_game_a_channel_but_threads_and_direct_messages_have_their_own(hall):
    await hall.start(hall.ann)
    assert "already running" in words(answer(await hall.type(hall.bob, "adventure start", scenario="clinic")))
    await hall.type(hall.bob, "adventure start", scenario="clinic", thread=True)
    [thread] = hall.channel.threads
    await hall.press(hall.bob, "begin", channel=thread)
    assert "The phone rings" in words(hall.card(thread))

    eve = hall.env.create_user("Eve")
    await eve.slash("adventure start", scenario="clinic")
    await hall.quiet()
    await hall.press(eve, "begin", channel=eve.dm_channel)
    await hall.press(eve, "vote", "1", channel=eve.dm_channel)
    assert "Turn 1" in words(hall.card(eve.dm_channel))


async def test_scenarios_are_suggested_and_a_missing_permission_is_named(hall):
    suggested = await hall.ann.autocomplete(hall.channel, "adventure start", "scenario", "crow")
    assert "drowned-crown" in [choice["value"] for choice in suggested]
    denied = {hall.guild.default_role: discord.PermissionOverwrite(read_message_history=False)}
    closed = hall.guild.create_text_channel("closed", overwrites=denied)
    refusal = await hall.type(hall.ann, "adventure start", scenario="crypt", channel=closed)
    assert "Read Message History" in words(answer(refusal))


async def test_a_large_partys_unhurt_heroes_share_a_bar_and_no_name_ends_in_a_number(hall):
    await hall.start(hall.ann, hall.bob, hall.cy, hall.dee, *map(hall.member, ("Eve", "Fay")))
    names = [hero.name for hero in hall.table().game.party]
    assert f"{', '.join(names)} **100**" in words(hall.card())
    assert names[-1].endswith(" II")


async def test_when_everyone_acts_a_written_action_is_at_the_risk_of_whoever_takes_it(hall):
    await hall.start(hall.ann, hall.bob, mode="everyone")
    await hall.type(hall.bob, "act", action="Whistle")
    assert "from Bob" in words(hall.card()) and "takes the risk" not in words(hall.card())


async def test_heroes_who_try_the_same_thing_share_a_line(hall):
    await hall.start(hall.ann, hall.bob, mode="everyone")
    for player in (hall.ann, hall.bob):
        await hall.press(player, "vote", "2")
    shown = words(hall.card())
    assert "**Hedda, Oswin: Wade into the water**" in shown and "🎲 Hedda: " in shown and "🎲 Oswin: " in shown


async def test_everyone_acts_and_one_narration_resolves_them_all(hall, script):
    await hall.start(hall.ann, hall.bob, mode="everyone")
    await hall.type(hall.bob, "say", words="After you")
    await hall.press(hall.ann, "vote", "3")
    await hall.press(hall.bob, "vote", "1")
    [request] = script.requests
    asked = request["messages"][-1]["content"]
    assert all(
        line in asked for line in ("Attempt by Hedda: Smash", "Attempt by Oswin: Study", 'Oswin says: "After you"')
    )
    assert words(hall.card()).count("🎲") == 2


async def test_a_player_who_wanders_off_is_benched_and_comes_back_with_a_click(hall):
    await hall.start(hall.bob, hall.ann)
    for _ in range(2):
        await hall.press(hall.ann, "vote", "1")
        await hall.skip(120)
    assert "Bob is sitting out" in words(hall.card())
    assert hall.table().game.host.name == "Ann"
    await hall.press(hall.ann, "vote", "1")
    assert hall.table().turn.number == 3
    assert "Hedda" not in words(hall.card())
    await hall.press(hall.bob, "vote", "1")
    assert hall.table().turn.number == 3
    assert "Waiting for Ann" in words(hall.card())


async def test_a_hero_of_ones_own_and_a_ping(hall):
    await hall.type(hall.ann, "adventure start", scenario="crypt")
    form = await hall.press(hall.bob, "hero_form", on=answer(await hall.press(hall.bob, "heroes")))
    await hall.fill(hall.bob, form, name="Zed", role="Cook", skill=["charm"])
    assert "**Bob** as Zed, Cook" in words(hall.card())
    await hall.press(hall.bob, "ping", on=await hall.more(hall.bob))
    await hall.press(hall.ann, "begin")
    request, _ = hall.requests("POST")[-1]
    assert request.json["content"] == f"<@{hall.bob.id}> your move."
    assert request.json["allowed_mentions"]["users"] == [hall.bob.id]


async def test_a_full_table_where_everyone_writes_still_fits_on_a_card(hall):
    players = [hall.member(f"player{n}", nick="_" * 30 + str(n)) for n in range(12)]
    await hall.type(players[0], "adventure start", scenario="drowned-crown")
    await hall.table().change(lambda game: game.but(settings=game.settings.but(seats=12)))
    for player in players[1:]:
        await hall.press(player, "join")
    await hall.press(players[0], "begin")
    for n, player in enumerate(players[1:]):
        await hall.type(player, "act", action=chr(ord("a") + n) * 100 + "*" * 100)
        await hall.type(player, "say", words="_" * 200)
    await hall.pick(players[0], "vote", f"w{players[-1].id}", detail="")
    assert hall.table().turn.plan.acts[0].option.author.id == players[-1].id


async def test_a_twist_reaches_the_players_even_from_a_server_that_ignores_grammars(hall):
    await hall.start(hall.ann, scenario="drowned-crown", length="long")
    for _ in range(12):
        await hall.press(hall.ann, "vote", "1")
        if hall.table().turn.state.twists_told == 2:
            break
    assert hall.table().turn.narration.endswith(hall.table().scenario.beats[0].twists[1])


async def test_a_prompt_that_the_server_finds_too_long_is_tried_again_unasked(hall, script):
    await hall.start(hall.ann)
    script.replies.append(Status(400, {"error": {"code": "context_length_exceeded"}}))
    await hall.press(hall.ann, "vote", "1")
    await eventually(lambda: hall.table().turn.number == 1)
    assert len(script.requests) == 2
