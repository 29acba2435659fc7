import asyncio

import discord
import pytest

from bot.game.errors import Refused
from bot.game.game import Actor
from bot.game.person import Person
from bot.table.moves import Moves
from tests.scripted_server import Status
from tests.stories import reply
from tests.support.discord_fixture import answer, buttons, words
from tests.support.game_states import labelled


def story(sim):
    return "\n".join(map(words, sim.messages()))


def labels(message):
    return {button.label for button in buttons(message)}


async def test_more_offers_each_person_only_what_they_can_do(sim):
    await sim.start(sim.ann, sim.bob)
    assert not (labels(await sim.more(sim.ann)) | labels(await sim.tools(sim.ann))) & {
        "Retell",
        "Undo",
        "Strike this scene",
    }
    await sim.press(sim.ann, "leave", on=await sim.more(sim.ann))
    await sim.press(sim.bob, "vote", "1")
    tools = await sim.tools(sim.bob)
    assert labels(tools) & {"Pause", "Undo", "Settings"} == {"Pause"}
    assert "Strike this scene" in labels(await sim.more(sim.bob))
    assert labels(answer(await sim.press(sim.bob, "end", on=tools))) == {"Shelve it for later"}


async def test_retrying_twice_applies_the_turn_once_with_the_same_roll(sim, script):
    await sim.start(sim.ann, scenario="clinic")
    script.replies.extend(reply(f"Telling {n}.", "trust: -5") for n in range(3))
    await sim.press(sim.ann, "vote", "1")
    await sim.type(sim.ann, "retry")
    await sim.type(sim.ann, "retry")
    assert sim.table().turn.state.meters["trust"] == 45
    assert ("Telling 1" in story(sim), "Telling 2" in story(sim)) == (False, True)
    assert "Ann asked for this scene to be told again" in words(sim.card())


async def test_a_retry_with_no_options_offers_the_last_ones_again(sim, script):
    await sim.start(sim.ann)
    await sim.press(sim.ann, "vote", "3")
    script.replies += ["Only prose this time.", "And no list either.", "Nor when asked more simply."]
    await sim.type(sim.ann, "retry")
    assert not [b for message in sim.messages()[:-1] for b in buttons(message) if b.custom_id.startswith("vote")]
    assert sim.table().turn.choices == sim.table().scenario.choices
    await sim.pick(sim.ann, "direct", "0")
    assert sim.table().turn.number == 2


async def test_a_retry_that_fails_loses_nothing(sim, script):
    await sim.start(sim.ann)
    await sim.press(sim.ann, "vote", "1")
    told = sim.table().turn
    script.replies.append(Status(400))
    await sim.type(sim.ann, "retry")
    await sim.type(sim.ann, "undo")
    assert sim.table().turn == told
    assert told.narration in words(sim.card())


async def test_an_empty_reply_is_tried_again_and_never_enters_history(sim, script):
    await sim.start(sim.ann)
    script.replies.extend(["", "[STATS]\n[ACTIONS]\n1. Go onward", reply("At last.")])
    await sim.press(sim.ann, "vote", "1")
    assert sim.table().turn.narration == "At last."


async def test_undo_restores_everything_and_the_same_choice_rolls_the_same(sim, script):
    await sim.start(sim.ann)
    opening = sim.table().turn
    script.rule = lambda body: "For: none | safe | might | rope, gone"
    script.replies.append(reply("Hedda drops the rope, and the dark takes it."))
    await sim.type(sim.ann, "act", action="Throw the rope down")
    first = sim.table().turn
    assert labelled(first.state.inventory) == ("storm lantern",)

    await sim.press(sim.ann, "undo", on=await sim.more(sim.ann))

    assert sim.table().turn == opening
    assert "drops the rope" not in story(sim)
    assert story(sim).count("The door grinds open") == 1
    assert "Ann undid turn 1" in words(sim.card())
    await sim.type(sim.ann, "act", action="Throw the rope down")
    assert first.plan.acts[0].roll and sim.table().turn.plan == first.plan
    assert "drops the rope" not in str(script.requests[-1])


async def test_two_last_votes_at_once_run_one_turn(sim, script):
    await sim.start(sim.ann, sim.bob)
    table = sim.table()
    await sim.press(sim.ann, "vote", "1")
    bob = Moves(table, Actor(table.game.seats[1].player), table.game.head)
    first, second = await asyncio.gather(bob.vote("1"), bob.vote("2"), return_exceptions=True)
    await sim.quiet()
    assert (first, type(second)) == (None, Refused)
    assert (len(script.requests), table.turn.number) == (1, 1)


async def test_a_click_on_an_old_panel_gets_a_private_note(sim):
    await sim.start(sim.ann)
    await sim.press(sim.ann, "vote", "1")
    stale = await sim.tools(sim.ann)
    await sim.press(sim.ann, "vote", "1")
    note = answer(await sim.press(sim.ann, "undo", on=stale))
    assert note.flags.ephemeral
    assert "moved on" in words(note)
    assert sim.table().turn.number == 2


async def test_only_the_host_or_a_moderator_runs_the_table(sim):
    await sim.start(sim.ann, sim.bob)
    assert "Only the host, Ann" in words(answer(await sim.type(sim.bob, "undo")))
    assert "Undo" not in [button.label for button in buttons(await sim.more(sim.bob))]
    moderator = sim.member(
        "Mo", roles=[sim.guild.create_role("mods", permissions=discord.Permissions(manage_messages=True))]
    )
    await sim.press(moderator, "pause", on=await sim.more(moderator))
    assert "Mo paused the game" in words(sim.card())
    assert "paused" in words(answer(await sim.type(sim.bob, "act", action="Go on")))
    await sim.press(sim.ann, "pause")
    await sim.press(sim.bob, "vote", "1")


async def test_a_strike_is_anonymous_keeps_the_outcome_and_repeated_strikes_pause(sim, script):
    await sim.start(sim.ann, sim.bob)
    script.replies.append(reply("Something upsetting."))
    await sim.press(sim.ann, "vote", "3")
    await sim.press(sim.bob, "vote", "3")
    plan = sim.table().turn.plan

    for _ in range(3):
        assert not sim.table().game.paused
        await sim.press(sim.bob, "strike", on=answer(await sim.press(sim.bob, "strike", on=await sim.more(sim.bob))))
        assert "upsetting" not in story(sim)
        assert not any("Bob" in note for note in sim.table().game.notes)

    assert "waits for its host" in words(sim.card())
    await sim.press(sim.ann, "pause")
    assert sim.table().turn.plan == plan
    assert "upsetting" not in str(script.requests[-1])


async def test_the_host_corrects_the_narration_and_votes_stand(sim, script):
    await sim.start(sim.ann, sim.bob)
    await sim.press(sim.bob, "vote", "1")
    form = await sim.press(sim.ann, "correct_form", on=await sim.more(sim.ann))
    await sim.fill(sim.ann, form, narration="The door was never shut.")
    assert "corrected by Ann" in words(sim.card())
    await sim.press(sim.ann, "vote", "1")
    assert script.requests[-1]["messages"][2]["content"].startswith("The door was never shut.")


async def test_the_host_removes_an_action_and_a_player(sim):
    await sim.start(sim.ann, sim.bob, sim.cy)
    await sim.type(sim.bob, "act", action="Something rude")
    await sim.pick(sim.ann, "remove", f"w{sim.bob.id}", on=await sim.more(sim.ann))
    assert "rude" not in words(sim.card())
    await sim.pick(sim.ann, "remove", f"p{sim.bob.id}", on=await sim.more(sim.ann))
    assert "removed you" in words(answer(await sim.press(sim.bob, "vote", "1")))


async def test_settings_change_the_game_and_mature_needs_an_age_restricted_channel(sim, script):
    await sim.start(sim.ann, sim.bob)
    panel = answer(await sim.type(sim.ann, "adventure settings"))
    panel = answer(await sim.pick(sim.ann, "setting", "daily", "pace", on=panel))
    panel = answer(await sim.fill(sim.ann, await sim.press(sim.ann, "notes_form", on=panel), style="Rhyme", avoid=""))
    assert "age-restricted" in words(answer(await sim.pick(sim.ann, "setting", "mature", "rating", on=panel)))
    await sim.fill(sim.bob, await sim.press(sim.bob, "avoid_form", on=await sim.more(sim.bob)), topic="spiders")
    chosen = sim.table().game.settings
    assert (chosen.pace, chosen.style, chosen.avoid, chosen.rating) == ("daily", "Rhyme", "spiders", "teen")

    adults = sim.guild.create_text_channel("adults")
    sim.bot.get_channel(adults.id).nsfw = True
    await sim.start(sim.cy, channel=adults)
    await sim.pick(
        sim.cy,
        "setting",
        "mature",
        "rating",
        on=answer(await sim.type(sim.cy, "adventure settings", channel=adults)),
    )
    assert sim.table(adults).game.settings.rating == "mature"


async def test_a_shelved_game_is_picked_up_in_another_channel_days_later_with_a_recap(sim):
    await sim.start(sim.ann, sim.bob)
    await sim.press(sim.ann, "vote", "1")
    await sim.press(sim.bob, "vote", "1")
    head = sim.table().turn
    await sim.press(sim.ann, "end", "shelve", on=answer(await sim.type(sim.ann, "adventure end")))
    assert sim.table() is None
    sim.skipped += 5 * 86400
    elsewhere = sim.guild.create_text_channel("elsewhere")

    assert "no game on the shelf" in words(answer(await sim.type(sim.dee, "adventure resume", channel=elsewhere)))
    assert "no such game" in words(answer(await sim.type(sim.bob, "adventure resume", game="99", channel=elsewhere)))
    await sim.type(sim.bob, "adventure resume", channel=elsewhere)

    assert sim.table(elsewhere).turn == head
    assert "Previously" in words(sim.card(elsewhere))
    await sim.press(sim.bob, "vote", "1", channel=elsewhere)
    assert sim.table(elsewhere).turn.number == 2


async def test_starting_over_an_abandoned_game_shelves_it(sim):
    await sim.start(sim.ann)
    sim.skipped += 86400
    await sim.start(sim.bob, scenario="clinic")
    assert sim.table().scenario.title == "First Day at the Clinic"
    assert "Pick it up again" in [button.label for message in sim.messages() for button in buttons(message)]


async def test_a_buried_card_is_reposted_once(sim):
    await sim.start(sim.ann)
    await sim.bob.send(sim.channel, "chatter")
    await sim.type(sim.bob, "adventure show")
    assert sim.messages()[-1].id == sim.card().id
    assert story(sim).count("The door grinds open") == 1


async def test_hint_journal_map_and_help_are_private(sim, script):
    await sim.start(sim.ann)
    hint = answer(await sim.press(sim.ann, "hint", on=await sim.more(sim.ann)))
    assert "Hedda is good at might, which helps with: Smash the altar" in words(hint)
    script.replies.append(reply("You step into the flooded nave, and the water rises.", "location: Flooded nave"))
    await sim.press(sim.ann, "vote", "1")
    journal = answer(await sim.type(sim.bob, "journal"))
    journal = answer(await sim.press(sim.bob, "journal", "Party", on=journal))
    assert "Carries boat hook" in words(journal)
    journal = answer(await sim.press(sim.bob, "journal", "Map", on=journal))
    assert "1 The stair → 2\n-# 2 Flooded nave (you are here) → 1" in words(journal)
    assert [each.filename for each in journal.attachments] == ["map.png"]
    assert all(shown.flags.ephemeral for shown in (hint, journal, answer(await sim.type(sim.dee, "help"))))


async def play_to_the_end(sim, script):
    answer_as_usual = script.answer
    script.answer = lambda body: "A grisly end." if "Then the story ends" in str(body) else answer_as_usual(body)
    await sim.start(sim.ann, sim.bob, length="short")
    while sim.table():
        for player in (sim.ann, sim.bob):
            await sim.press(player, "vote")
    script.answer = answer_as_usual
    await sim.restart()
    return sim.card()


async def test_a_player_can_strike_the_finale(sim, script):
    last = await play_to_the_end(sim, script)
    verdict = next(line for line in words(last).splitlines() if line.startswith("### "))

    async def strike(player):
        tools = answer(await sim.press(player, "finale", on=last))
        return await sim.press(player, "strike", on=answer(await sim.press(player, "strike", on=tools)), wait=False)

    assert "Only those who played" in words(answer(await sim.press(sim.dee, "finale", on=last)))
    assert "grisly" in story(sim)
    script.hold()
    script.replies.append(["A quiet", " end."])
    await strike(sim.bob)
    assert "grisly" not in story(sim)
    script.release()
    await sim.quiet()
    assert "A quiet end." in words(sim.card()) and verdict in words(sim.card()) and sim.table() is None


async def test_only_the_host_can_undo_the_finale_and_not_over_a_new_game(sim, script):
    last = await play_to_the_end(sim, script)
    tools = {player: answer(await sim.press(player, "finale", on=last)) for player in (sim.ann, sim.bob)}
    assert labels(tools[sim.bob]) == {"Strike this scene"}
    [[game]] = await sim.bot.tables.services.store.database.read("SELECT id FROM games")
    with pytest.raises(Refused, match="Only the host"):
        await Moves(
            await sim.bot.tables.finished(game, sim.channel.id), Actor(Person(id=sim.bob.id, name="Bob"))
        ).undo()
    await sim.press(sim.bob, "again", on=last)
    assert "over" in words(answer(await sim.press(sim.ann, "undo", on=tools[sim.ann])))
    await sim.type(sim.bob, "adventure end")
    await sim.press(sim.ann, "undo", on=answer(await sim.press(sim.ann, "finale", on=last)))
    assert sim.table().game.ballot and "grisly" not in story(sim)


async def test_a_mature_game_turns_teen_only_once_its_channel_is_known_not_to_be_restricted(sim, monkeypatch):
    parent = sim.bot.get_channel(sim.channel.id)
    parent.nsfw = True
    await sim.type(sim.ann, "adventure start", scenario="crypt", rating="mature", thread=True)
    [table], [thread] = sim.bot.tables.by_id.values(), sim.channel.threads
    with monkeypatch.context() as connecting:
        connecting.setattr(discord.Thread, "parent", None)
        await sim.type(sim.ann, "help", channel=thread)
    assert table.game.settings.rating == "mature"

    parent.nsfw = False
    await sim.type(sim.ann, "help", channel=thread)
    assert table.game.settings.rating == "teen"
