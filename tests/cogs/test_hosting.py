import asyncio

import discord

from bot.game.errors import Refused
from bot.game.game import Actor
from bot.table.moves import Moves
from tests.scripted_server import Status
from tests.stories import reply
from tests.support.discord_fixture import answer, buttons, words


def story(hall):
    return "\n".join(map(words, hall.messages()))


async def test_retrying_twice_applies_the_turn_once_with_the_same_roll(hall, script):
    await hall.start(hall.ann, scenario="clinic")
    script.replies.extend(reply(f"Telling {n}.", "trust: -5") for n in range(3))
    await hall.press(hall.ann, "vote", "1")
    await hall.type(hall.ann, "retry")
    await hall.type(hall.ann, "retry")
    assert hall.table().turn.state.meters["trust"] == 45
    assert ("Telling 1" in story(hall), "Telling 2" in story(hall)) == (False, True)
    assert "Ann asked for this scene to be told again" in words(hall.card())


async def test_a_retry_with_no_options_leaves_no_old_buttons_but_the_game_goes_on(hall, script):
    await hall.start(hall.ann)
    await hall.press(hall.ann, "vote", "1")
    script.replies += ["Only prose this time.", "And no list either."]
    await hall.type(hall.ann, "retry")
    assert not [b for message in hall.messages() for b in buttons(message) if b.custom_id.startswith("vote")]
    await hall.pick(hall.ann, "direct", "0")
    assert hall.table().turn.number == 2


async def test_a_retry_that_fails_loses_nothing(hall, script):
    await hall.start(hall.ann)
    await hall.press(hall.ann, "vote", "1")
    told = hall.table().turn
    script.replies.append(Status(400))
    await hall.type(hall.ann, "retry")
    await hall.type(hall.ann, "undo")
    assert hall.table().turn == told
    assert told.narration in words(hall.card())


async def test_an_empty_reply_is_tried_again_and_never_enters_history(hall, script):
    await hall.start(hall.ann)
    script.replies.extend(["", "[STATS]\n[ACTIONS]\n1. Go onward", reply("At last.")])
    await hall.press(hall.ann, "vote", "1")
    assert hall.table().turn.narration == "At last."


async def test_undo_restores_everything_and_the_same_choice_rolls_the_same(hall, script):
    await hall.start(hall.ann)
    opening = hall.table().turn
    script.replies.append(reply("Hedda drops the rope, and the dark takes it.", "lost: rope"))
    await hall.press(hall.ann, "vote", "3")
    first = hall.table().turn
    assert first.state.inventory == ("storm lantern",)

    await hall.press(hall.ann, "undo", on=await hall.more(hall.ann))

    assert hall.table().turn == opening
    assert "drops the rope" not in story(hall)
    assert story(hall).count("The door grinds open") == 1
    assert "Ann undid turn 1" in words(hall.card())
    await hall.press(hall.ann, "vote", "3")
    assert hall.table().turn.plan == first.plan
    assert "drops the rope" not in str(script.requests[-1])


async def test_two_last_votes_at_once_run_one_turn(hall, script):
    await hall.start(hall.ann, hall.bob)
    table = hall.table()
    await hall.press(hall.ann, "vote", "1")
    bob = Moves(table, Actor(table.game.seats[1].player), table.game.head)
    first, second = await asyncio.gather(bob.vote("1"), bob.vote("2"), return_exceptions=True)
    await hall.quiet()
    assert (first, type(second)) == (None, Refused)
    assert (len(script.requests), table.turn.number) == (1, 1)


async def test_a_click_on_an_old_panel_gets_a_private_note(hall):
    await hall.start(hall.ann)
    await hall.press(hall.ann, "vote", "1")
    stale = await hall.more(hall.ann)
    await hall.press(hall.ann, "vote", "1")
    note = answer(await hall.press(hall.ann, "undo", on=stale))
    assert note.flags.ephemeral
    assert "moved on" in words(note)
    assert hall.table().turn.number == 2


async def test_only_the_host_or_a_moderator_runs_the_table(hall):
    await hall.start(hall.ann, hall.bob)
    assert "Only the host, Ann" in words(answer(await hall.type(hall.bob, "undo")))
    assert "Undo" not in [button.label for button in buttons(await hall.more(hall.bob))]
    moderator = hall.member(
        "Mo", roles=[hall.guild.create_role("mods", permissions=discord.Permissions(manage_messages=True))]
    )
    await hall.press(moderator, "pause", on=await hall.more(moderator))
    assert "Mo paused the game" in words(hall.card())
    assert "paused" in words(answer(await hall.type(hall.bob, "act", action="Go on")))
    await hall.press(hall.ann, "pause")
    await hall.press(hall.bob, "vote", "1")


async def test_a_strike_is_anonymous_keeps_the_outcome_and_repeated_strikes_pause(hall, script):
    await hall.start(hall.ann, hall.bob)
    script.replies.append(reply("Something upsetting."))
    await hall.press(hall.ann, "vote", "3")
    await hall.press(hall.bob, "vote", "3")
    plan = hall.table().turn.plan

    for _ in range(3):
        assert not hall.table().game.paused
        await hall.press(
            hall.bob, "strike", on=answer(await hall.press(hall.bob, "strike", on=await hall.more(hall.bob)))
        )
        assert "upsetting" not in story(hall)
        assert not any("Bob" in note for note in hall.table().game.notes)

    assert "waits for its host" in words(hall.card())
    await hall.press(hall.ann, "pause")
    assert hall.table().turn.plan == plan
    assert "upsetting" not in str(script.requests[-1])


async def test_the_host_corrects_the_narration_and_votes_stand(hall, script):
    await hall.start(hall.ann, hall.bob)
    await hall.press(hall.bob, "vote", "1")
    form = await hall.press(hall.ann, "correct_form", on=await hall.more(hall.ann))
    await hall.fill(hall.ann, form, narration="The door was never shut.")
    assert "corrected by Ann" in words(hall.card())
    await hall.press(hall.ann, "vote", "1")
    assert script.requests[-1]["messages"][2]["content"].startswith("The door was never shut.")


async def test_the_host_removes_an_action_and_a_player(hall):
    await hall.start(hall.ann, hall.bob, hall.cy)
    await hall.type(hall.bob, "act", action="Something rude")
    await hall.pick(hall.ann, "remove", f"w{hall.bob.id}", on=await hall.more(hall.ann))
    assert "rude" not in words(hall.card())
    await hall.pick(hall.ann, "remove", f"p{hall.bob.id}", on=await hall.more(hall.ann))
    assert "removed you" in words(answer(await hall.press(hall.bob, "vote", "1")))


async def test_settings_change_the_game_and_mature_needs_an_age_restricted_channel(hall, script):
    await hall.start(hall.ann, hall.bob)
    panel = answer(await hall.type(hall.ann, "adventure settings"))
    panel = answer(await hall.pick(hall.ann, "setting", "daily", "pace", on=panel))
    panel = answer(
        await hall.fill(hall.ann, await hall.press(hall.ann, "notes_form", on=panel), style="Rhyme", avoid="")
    )
    assert "age-restricted" in words(answer(await hall.pick(hall.ann, "setting", "mature", "rating", on=panel)))
    await hall.fill(hall.bob, await hall.press(hall.bob, "avoid_form", on=await hall.more(hall.bob)), topic="spiders")
    chosen = hall.table().game.settings
    assert (chosen.pace, chosen.style, chosen.avoid, chosen.rating) == ("daily", "Rhyme", "spiders", "teen")

    adults = hall.guild.create_text_channel("adults")
    hall.bot.get_channel(adults.id).nsfw = True
    await hall.start(hall.cy, channel=adults)
    await hall.pick(
        hall.cy,
        "setting",
        "mature",
        "rating",
        on=answer(await hall.type(hall.cy, "adventure settings", channel=adults)),
    )
    assert hall.table(adults).game.settings.rating == "mature"


async def test_a_shelved_game_is_picked_up_in_another_channel_days_later_with_a_recap(hall):
    await hall.start(hall.ann, hall.bob)
    await hall.press(hall.ann, "vote", "1")
    await hall.press(hall.bob, "vote", "1")
    head = hall.table().turn
    await hall.press(hall.ann, "end", "shelve", on=answer(await hall.type(hall.ann, "adventure end")))
    assert hall.table() is None
    hall.skipped += 5 * 86400
    elsewhere = hall.guild.create_text_channel("elsewhere")

    assert "no game on the shelf" in words(answer(await hall.type(hall.dee, "adventure resume", channel=elsewhere)))
    assert "no such game" in words(answer(await hall.type(hall.bob, "adventure resume", game="99", channel=elsewhere)))
    await hall.type(hall.bob, "adventure resume", channel=elsewhere)

    assert hall.table(elsewhere).turn == head
    assert "Previously" in words(hall.card(elsewhere))
    await hall.press(hall.bob, "vote", "1", channel=elsewhere)
    assert hall.table(elsewhere).turn.number == 2


async def test_starting_over_an_abandoned_game_shelves_it(hall):
    await hall.start(hall.ann)
    hall.skipped += 86400
    await hall.start(hall.bob, scenario="clinic")
    assert hall.table().scenario.title == "First Day at the Clinic"
    assert "Pick it up again" in [button.label for message in hall.messages() for button in buttons(message)]


async def test_a_buried_card_is_reposted_once(hall):
    await hall.start(hall.ann)
    await hall.bob.send(hall.channel, "chatter")
    await hall.type(hall.bob, "adventure show")
    assert hall.messages()[-1].id == hall.card().id
    assert story(hall).count("The door grinds open") == 1


async def test_hint_journal_map_and_help_are_private(hall, script):
    await hall.start(hall.ann)
    hint = answer(await hall.press(hall.ann, "hint", on=await hall.more(hall.ann)))
    assert "Hedda is good at might, which helps with: Smash the altar" in words(hint)
    script.replies.append(reply("You step into the flooded nave, and the water rises.", "location: Flooded nave"))
    await hall.press(hall.ann, "vote", "1")
    journal = answer(await hall.type(hall.bob, "journal"))
    journal = answer(await hall.press(hall.bob, "journal", "Party", on=journal))
    assert "Carries boat hook" in words(journal)
    journal = answer(await hall.press(hall.bob, "journal", "Map", on=journal))
    assert "The stair\n↓ Flooded nave ◀ here" in words(journal)
    assert all(shown.flags.ephemeral for shown in (hint, journal, answer(await hall.type(hall.dee, "help"))))


async def play_to_the_end(hall, script):
    answer_as_usual = script.answer
    script.answer = lambda body: "A grisly end." if "Then the story ends" in str(body) else answer_as_usual(body)
    await hall.start(hall.ann, hall.bob, length="short")
    while hall.table():
        for player in (hall.ann, hall.bob):
            await hall.press(player, "vote")
    script.answer = answer_as_usual
    await hall.restart()
    return hall.card()


async def test_a_player_can_strike_the_finale(hall, script):
    last = await play_to_the_end(hall, script)
    verdict = next(line for line in words(last).splitlines() if line.startswith("## "))

    async def strike(player):
        tools = answer(await hall.press(player, "finale", on=last))
        return await hall.press(player, "strike", on=answer(await hall.press(player, "strike", on=tools)), wait=False)

    await strike(hall.dee)
    assert "grisly" in story(hall)
    script.hold()
    script.replies.append(["A quiet", " end."])
    await strike(hall.bob)
    assert "grisly" not in story(hall)
    script.release()
    await hall.quiet()
    assert "A quiet end." in words(hall.card()) and verdict in words(hall.card()) and hall.table() is None


async def test_only_the_host_can_undo_the_finale_and_not_over_a_new_game(hall, script):
    last = await play_to_the_end(hall, script)
    tools = {player: answer(await hall.press(player, "finale", on=last)) for player in (hall.ann, hall.bob)}
    assert "host" in words(answer(await hall.press(hall.bob, "undo", on=tools[hall.bob])))
    await hall.press(hall.bob, "again", on=last)
    assert "over" in words(answer(await hall.press(hall.ann, "undo", on=tools[hall.ann])))
    await hall.type(hall.bob, "adventure end")
    await hall.press(hall.ann, "undo", on=answer(await hall.press(hall.ann, "finale", on=last)))
    assert hall.table().game.ballot and "grisly" not in story(hall)


async def test_a_mature_game_turns_teen_only_once_its_channel_is_known_not_to_be_restricted(hall, monkeypatch):
    parent = hall.bot.get_channel(hall.channel.id)
    parent.nsfw = True
    await hall.type(hall.ann, "adventure start", scenario="crypt", rating="mature", thread=True)
    [table], [thread] = hall.bot.tables.by_id.values(), hall.channel.threads
    with monkeypatch.context() as connecting:
        connecting.setattr(discord.Thread, "parent", None)
        await hall.type(hall.ann, "help", channel=thread)
    assert table.game.settings.rating == "mature"

    parent.nsfw = False
    await hall.type(hall.ann, "help", channel=thread)
    assert table.game.settings.rating == "teen"
