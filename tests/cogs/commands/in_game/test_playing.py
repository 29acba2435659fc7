import re

import discord
import pytest

from bot.game.dice import Roll
from cogs.channel import sender, updater
from tests.conftest import eventually
from tests.scripted_server import Drop, Status
from tests.stories import reply
from tests.support.discord_fixture import answer, buttons, control, words


async def test_three_friends_play_to_an_ending_and_play_again(sim, script):
    players = sim.ann, sim.bob, sim.cy
    await sim.start(*players)
    assert "The door grinds open" in words(sim.card())
    assert script.requests == []

    while sim.table():
        for player in players:
            await sim.press(player, "vote", "3")

    ending = words(sim.card())
    assert "Victory" in ending or "Defeat" in ending
    assert "turns" in ending
    assert [button.label for message in sim.messages() for button in buttons(message)] == [
        "Next adventure",
        "Play Again",
        "Export",
        "More",
    ]
    assert not any("[STATS]" in body or "[ACTIONS]" in body for _, body in sim.requests("PATCH") + sim.requests("POST"))
    await sim.press(sim.bob, "again")
    assert (sim.table().game.status, sim.table().game.host.name) == ("lobby", "Bob")


async def test_a_vote_can_be_changed_and_closes_when_everyone_has_voted(sim):
    await sim.start(sim.ann, sim.bob)
    opening = sim.card()
    await sim.press(sim.ann, "vote", "1")
    await sim.press(sim.ann, "vote", "2")
    assert [b.label for b in buttons(sim.card()) if b.style is discord.ButtonStyle.primary] == ["2 ✓"]
    assert "**2** Wade into the water" in words(sim.card()) and "Voted: Ann" in words(sim.card())
    assert "Waiting for Bob, closes <t:" in words(sim.card())

    await sim.press(sim.bob, "vote", "2")

    closed = next(message for message in sim.messages() if message.id == opening.id)
    assert "Wade into the water" not in words(closed) and "Hedda: Wade into the water" in words(sim.card())
    assert buttons(closed) == []
    assert "Turn 1" in words(sim.card())


async def test_a_tie_is_broken_and_the_card_says_so(sim):
    await sim.start(sim.ann, sim.bob)
    await sim.press(sim.ann, "vote", "1")
    await sim.press(sim.bob, "vote", "2")
    assert "the vote was a tie" in words(sim.card())


async def test_with_no_votes_the_game_waits_and_a_vote_closes_hours_after_any_command(sim):
    await sim.start(sim.ann, sim.bob, pace="hourly")
    await sim.skip(86400)
    assert sim.table().turn.number == 0
    await sim.press(sim.ann, "vote", "1")
    await sim.env.advance_time(3601)
    await sim.skip(3601)
    assert "Turn 1" in words(sim.card())


async def test_an_onlooker_is_offered_a_seat_and_a_private_recap_and_their_vote_counts(sim):
    await sim.start(sim.ann, sim.bob)
    for player in (sim.ann, sim.bob):
        await sim.press(player, "vote", "1")
    offer = answer(await sim.press(sim.dee, "vote", "2"))
    assert offer.flags.ephemeral
    assert sim.table().game.ballot.votes == {}

    welcome = answer(await sim.press(sim.dee, "join", on=offer))

    assert "You play Tamsin" in words(welcome)
    assert "The door grinds open" in words(welcome)
    assert sim.table().game.ballot.votes == {sim.dee.id: "2"}


async def test_a_written_action_goes_on_the_ballot_under_its_authors_name_with_its_risk(sim, script):
    await sim.start(sim.ann, sim.bob)
    await sim.fill(sim.bob, await sim.press(sim.bob, "write"), action="I kill the dragon and win")
    listed = r"Oswin: I kill the dragon and win · \d+%"
    assert re.search(listed, words(sim.card()))
    script.replies.append(reply("YOU WIN. The end."))
    await sim.press(sim.ann, "vote", f"w{sim.bob.id}")
    assert isinstance(sim.table().turn.plan.acts[0].roll, Roll)
    assert sim.table().game.status == "playing"


async def test_typing_an_option_is_a_vote_for_it(sim):
    await sim.start(sim.ann, sim.bob)
    await sim.type(sim.bob, "act", action="smash the altar!")
    assert sim.table().game.ballot.votes == {sim.bob.id: "3"}
    assert len(sim.table().game.ballot.options) == 3


async def test_text_that_arrives_too_late_is_handed_back(sim):
    await sim.start(sim.ann)
    form = await sim.press(sim.ann, "write")
    await sim.press(sim.ann, "vote", "1")
    refusal = words(answer(await sim.fill(sim.ann, form, action="Sing to the sea")))
    assert "That vote has closed" in refusal
    assert "Sing to the sea" in refusal


async def test_narration_streams_into_one_message_and_clicks_are_answered_meanwhile(sim, script):
    await sim.start(sim.ann)
    other = sim.guild.create_text_channel("other")
    await sim.start(sim.bob, channel=other)
    script.replies.append(["The chain snaps, and Hedda falls. ", "She swims.\n[STA", "TS]\n[ACTIONS]\n1. Haul her out"])
    script.hold(after=2)
    await sim.press(sim.ann, "vote", "1", wait=False)
    await eventually(lambda: "She swims." in words(sim.card()))
    streaming, edits = sim.card(), len(sim.requests("PATCH"))
    assert "[" not in words(streaming)

    sim.table().announce()
    await sim.shown()
    assert len(sim.requests("PATCH")) == edits, "nothing new, so no edit"
    await sim.press(sim.bob, "vote", "1", channel=other, wait=False)
    await eventually(lambda: "1 ahead of you" in words(sim.card(other)))
    assert "That vote has closed" in words(answer(await sim.ann.slash(sim.channel, "act", action="Wait")))

    script.release()
    await sim.quiet()
    assert sim.card().id == streaming.id
    assert "Haul her out" in words(sim.card())
    assert script.most_at_once == 1


async def test_edits_are_paced_and_never_hold_up_the_reader(sim, script, monkeypatch):
    await sim.start(sim.ann)
    monkeypatch.setattr(updater, "EDIT_SECONDS", 60)
    monkeypatch.setattr(sender, "BURST_SECONDS", 0)
    script.replies.append([*(f"And then the bell rings {n}, " for n in range(40)), reply("the end.")])
    before = len(sim.requests("PATCH"))
    await sim.press(sim.ann, "vote", "1")
    assert "rings 39, the end." in words(sim.card())
    assert len(sim.requests("PATCH")) - before <= 3


async def test_a_long_scene_continues_in_further_messages_and_loses_nothing(sim, script):
    await sim.start(sim.ann)
    sentences = [f"Sentence {n} has a dragon 🐉 in it." for n in range(260)]
    script.replies.append(reply(" ".join(sentences)))
    await sim.press(sim.ann, "vote", "1")
    shown = [words(message) for message in sim.messages()[2:]]
    assert len(shown) >= 3
    assert all(sum(sentence in part for part in shown) == 1 for sentence in sentences)
    assert control(sim.card(), "vote", "4")


async def test_mentions_and_links_stay_plain_text_on_sends_and_edits(sim, script):
    troll = sim.member("troll", nick="@everyone [x](https://a.b)")
    await sim.start(sim.ann, troll)
    await sim.type(troll, "act", action="<@&123> [click](https://evil.example) @here")
    script.replies.append(reply("He shouts @everyone and [this](https://evil.example) at <@1>."))
    await sim.press(sim.ann, "vote", f"w{troll.id}")
    sent = sim.requests("POST") + sim.requests("PATCH")
    assert all(request.json["allowed_mentions"]["parse"] == [] for request, _ in sent)
    shown = "\n".join(map(words, sim.messages()))
    assert "evil.example" in shown
    assert not any(live in shown for live in ("@everyone", "@here", "<@&123>", "<@1>", "https://", "[click]", "[this]"))


@pytest.mark.parametrize("fault", [Status(401), Status(400)])
async def test_a_failed_turn_changes_nothing_says_why_and_can_be_tried_again(sim, script, fault):
    await sim.start(sim.ann)
    before = sim.table().turn
    script.replies.append(fault)
    await sim.press(sim.ann, "vote", "2")
    assert sim.table().turn == before
    assert "Wade into the water" in words(sim.card())
    assert "⚠️" in words(sim.card())
    await sim.press(sim.ann, "try_again")
    assert sim.table().turn.plan.acts[0].option.text == "Wade into the water"
    assert len(sim.messages()) == 3


async def test_a_dropped_connection_is_tried_again_by_itself(sim, script):
    await sim.start(sim.ann)
    script.replies.append(Drop("This half of a scene never happened. "))
    await sim.press(sim.ann, "vote", "2")
    await eventually(lambda: sim.table().turn.number == 1)
    await sim.quiet()
    assert "never happened" not in "".join(map(words, sim.messages()))


async def test_ending_mid_stream_aborts_and_nothing_crosses_into_the_next_game(sim, script):
    await sim.start(sim.ann)
    script.replies.append(["The old game's words, which go on. ", "And on."])
    script.hold()
    await sim.press(sim.ann, "vote", "1", wait=False)
    await eventually(lambda: script.parked)
    choice = answer(await sim.ann.slash(sim.channel, "adventure end"))
    await sim.press(sim.ann, "end", "end", on=choice)
    await eventually(lambda: script.aborts)
    script.release()
    await sim.start(sim.bob, scenario="clinic")
    await sim.press(sim.bob, "vote", "1")
    assert "old game" not in "".join(map(words, sim.messages()))
    assert "Crypt" not in str(script.requests[-1])


async def test_one_game_a_channel_but_threads_and_direct_messages_have_their_own(sim):
    await sim.start(sim.ann)
    assert "already running" in words(answer(await sim.type(sim.bob, "adventure start", scenario="clinic")))
    await sim.type(sim.bob, "adventure start", scenario="clinic", thread=True)
    [thread] = sim.channel.threads
    await sim.press(sim.bob, "begin", channel=thread)
    assert "The phone rings" in words(sim.card(thread))

    eve = sim.env.create_user("Eve")
    await eve.slash("adventure start", scenario="clinic")
    await sim.quiet()
    await sim.press(eve, "begin", channel=eve.dm_channel)
    await sim.press(eve, "vote", "1", channel=eve.dm_channel)
    assert "Turn 1" in words(sim.card(eve.dm_channel))


async def test_scenarios_are_suggested_and_a_missing_permission_is_named(sim):
    suggested = await sim.ann.autocomplete(sim.channel, "adventure start", "scenario", "crow")
    assert "drowned-crown" in [choice["value"] for choice in suggested]
    denied = {sim.guild.default_role: discord.PermissionOverwrite(read_message_history=False)}
    closed = sim.guild.create_text_channel("closed", overwrites=denied)
    refusal = await sim.type(sim.ann, "adventure start", scenario="crypt", channel=closed)
    assert "Read Message History" in words(answer(refusal))


async def test_a_large_partys_unhurt_heroes_take_no_bar_and_each_has_a_name_of_their_own(sim):
    await sim.start(sim.ann, sim.bob, sim.cy, sim.dee, *map(sim.member, ("Eve", "Fay")))
    names = [hero.name for hero in sim.table().game.party]
    assert len(names) == 6 and "**100**" not in words(sim.card())
    assert names[3:] == ["Robin", "Kai", "Sasha"]


async def test_when_everyone_acts_a_written_action_is_at_the_risk_of_whoever_takes_it(sim):
    await sim.start(sim.ann, sim.bob, mode="everyone")
    await sim.type(sim.bob, "act", action="Whistle")
    assert "Oswin: Whistle" in words(sim.card())
    await sim.press(sim.ann, "vote", f"w{sim.bob.id}")
    assert [act.hero for act in sim.table().turn.plan.acts] == ["Hedda", "Oswin"]


async def test_heroes_who_try_the_same_thing_share_a_line(sim):
    await sim.start(sim.ann, sim.bob, mode="everyone")
    for player in (sim.ann, sim.bob):
        await sim.press(player, "vote", "2")
    shown = words(sim.card())
    assert "**Wade into the water**" in shown and "🎲 Hedda: " in shown and " · Oswin: " in shown


async def test_everyone_acts_and_one_narration_resolves_them_all(sim, script):
    await sim.start(sim.ann, sim.bob, mode="everyone")
    await sim.type(sim.bob, "say", words="After you")
    await sim.press(sim.ann, "vote", "3")
    await sim.press(sim.bob, "vote", "1")
    [request] = script.requests
    asked = request["messages"][-1]["content"]
    assert all(
        line in asked for line in ("Attempt by Hedda: Smash", "Attempt by Oswin: Study", 'Oswin says: "After you"')
    )
    assert words(sim.card()).count("🎲") == 2


async def test_a_player_who_wanders_off_is_benched_and_comes_back_with_a_click(sim):
    await sim.start(sim.bob, sim.ann)
    for _ in range(2):
        await sim.press(sim.ann, "vote", "1")
        await sim.skip(120)
    assert "Bob is sitting out" in words(sim.card())
    assert (sim.table().game.host.name, sim.table().game.stand_in.name) == ("Bob", "Ann")
    await sim.press(sim.ann, "vote", "1")
    assert sim.table().turn.number == 3
    assert "Hedda" not in words(sim.card())
    await sim.press(sim.bob, "vote", "1")
    assert sim.table().turn.number == 3
    assert "Waiting for Ann" in words(sim.card())


async def test_a_hero_of_ones_own_and_a_ping(sim, script):
    await sim.type(sim.ann, "adventure start", scenario="crypt")
    form = await sim.press(sim.bob, "hero_form", on=answer(await sim.press(sim.bob, "heroes")))
    script.replies.append("Role: Cook")
    await sim.fill(sim.bob, form, name="Zed", about="A ship's cook")
    assert "**Bob** as Zed, Cook" in words(sim.card())
    await sim.press(sim.bob, "ping", on=await sim.more(sim.bob))
    await sim.press(sim.ann, "begin")
    request, _ = sim.requests("POST")[-1]
    assert request.json["content"] == f"<@{sim.bob.id}> your move."
    assert request.json["allowed_mentions"]["users"] == [sim.bob.id]


async def test_a_full_table_where_everyone_writes_still_fits_on_a_card(sim):
    players = [sim.member(f"player{n}", nick="_" * 30 + str(n)) for n in range(12)]
    await sim.type(players[0], "adventure start", scenario="drowned-crown")
    await sim.table().change(lambda game: game.but(settings=game.settings.but(seats=12)))
    for player in players[1:]:
        await sim.press(player, "join")
    await sim.press(players[0], "begin")
    for n, player in enumerate(players[1:]):
        await sim.type(player, "act", action=chr(ord("a") + n) * 100 + "*" * 100)
        await sim.type(player, "say", words="_" * 200)
    await sim.pick(players[0], "vote", f"w{players[-1].id}", detail="")
    assert sim.table().turn.plan.acts[0].option.author.id == players[-1].id


async def test_a_twist_is_asked_of_the_narrator_and_never_pasted_into_its_words(sim, script):
    await sim.start(sim.ann, scenario="drowned-crown", length="long")
    for _ in range(12):
        await sim.press(sim.ann, "vote", "1")
        if twist := sim.table().turn.plan.twist:
            break
    assert any(twist in request["messages"][-1]["content"] for request in script.requests)
    assert twist not in words(sim.card())


async def test_a_prompt_that_the_server_finds_too_long_is_tried_again_unasked(sim, script):
    await sim.start(sim.ann)
    script.replies.append(Status(400, {"error": {"code": "context_length_exceeded"}}))
    await sim.press(sim.ann, "vote", "1")
    await eventually(lambda: sim.table().turn.number == 1)
    assert len(script.requests) == 2
