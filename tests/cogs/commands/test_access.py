import discord
import pytest

from bot.game.access.guild_rules import RateLimit
from bot.game.errors import Refused
from cogs.checks.gate import LIMITS, InteractionChecks
from tests.scripted_server import Status
from tests.support.discord_fixture import answer, control, words

NOT_HERE = "does not play in this server"


@pytest.fixture
def owned(sim):
    """Dee runs the bot, with the limits that it has outside tests."""
    sim.bot.application.owner = discord.Object(sim.dee.id)
    sim.bot.checks = InteractionChecks(sim.bot, None, lambda: sim.bot.tables)
    return sim


@pytest.fixture
def admin(sim):
    return sim.member("Ada", roles=[sim.guild.create_role("Admin", permissions=discord.Permissions(manage_guild=True))])


async def elsewhere(sim):
    guild = sim.env.create_guild("Elsewhere")
    channel, stranger = guild.create_text_channel("general"), guild.add_member(sim.env.create_user("Zed"))
    await sim.env.settle()
    return guild, channel, stranger


async def start(sim, player, channel=None):
    return words(answer(await sim.type(player, "adventure start", scenario="crypt", channel=channel)))


async def start_in_private(player):
    return words(answer(await player.user.slash("adventure start", scenario="crypt")))


async def choose(sim, admin, name, *chosen):
    panel = answer(await sim.type(admin, "access"))
    return await admin.select(panel, list(chosen), custom_id=control(panel, "access", name))


async def test_by_default_the_bot_plays_only_where_its_owner_is(owned):
    guild, channel, stranger = await elsewhere(owned)
    assert "lobby is open" in await start(owned, owned.ann)
    assert f"add {guild.id} to" in await start(owned, stranger, channel)
    assert "only with people from" in await start_in_private(stranger)
    assert "lobby is open" in await start_in_private(owned.bob)
    assert "cannot be undone" in words(answer(await owned.type(stranger, "forget-me", channel=channel)))

    guild.add_member(owned.dee.user)
    await owned.skip(61)
    assert "lobby is open" in await start(owned, stranger, channel)

    guild.remove_member(owned.dee.user)
    await owned.skip(3601)
    assert NOT_HERE in words(answer(await owned.press(stranger, "begin", channel=channel)))


async def test_the_host_can_list_the_guilds_or_serve_them_all(owned):
    guild, channel, stranger = await elsewhere(owned)
    owned.bot.checks = InteractionChecks(owned.bot, frozenset([guild.id]), lambda: owned.bot.tables)
    assert NOT_HERE in await start(owned, owned.ann)
    assert "only with people from" in await start_in_private(owned.ann)
    assert "lobby is open" in await start(owned, stranger, channel)
    assert "lobby is open" in await start_in_private(stranger)

    owned.bot.checks = InteractionChecks(owned.bot, "all", lambda: owned.bot.tables)
    assert "lobby is open" in words(
        answer(await owned.env.create_user("Nobody").slash("adventure start", scenario="crypt"))
    )


async def test_trouble_at_discord_neither_stops_a_game_nor_lets_a_stranger_in(owned):
    _, channel, stranger = await elsewhere(owned)
    await owned.start(owned.ann)
    owned.env.inject_error("GET", "/guilds/*/members/*", times=None)
    await owned.skip(3601)
    await owned.press(owned.ann, "vote", "1")
    assert owned.table().turn.number == 1
    assert "Try that again" in await start(owned, stranger, channel)
    assert "Try that again" in await start_in_private(stranger)


async def test_admins_choose_the_channels_and_threads_follow_theirs(sim, admin):
    other = sim.guild.create_text_channel("general")
    await choose(sim, admin, "channels", sim.channel)
    await sim.restart()
    assert "other channels" in await start(sim, sim.ann, other)
    assert sim.channel.mention in words(answer(await sim.type(sim.ann, "access")))

    await sim.type(sim.ann, "adventure start", scenario="crypt", thread=True)
    [thread] = sim.channel.threads
    await sim.press(sim.bob, "join", channel=thread)
    assert len(sim.table(thread).game.seats) == 2

    await choose(sim, admin, "channels")
    assert "lobby is open" in await start(sim, sim.ann, other)


async def test_admins_choose_who_starts_and_who_joins(sim, admin):
    leaders, players = sim.guild.create_role("Leaders"), sim.guild.create_role("Players")
    leader, player = sim.member("Lea", roles=[leaders]), sim.member("Pat", roles=[players])
    await choose(sim, admin, "start", leaders)
    await choose(sim, admin, "join", players)
    assert "takes a role to start" in await start(sim, player)
    await start(sim, leader)

    assert "takes a role to join" in words(answer(await sim.press(sim.bob, "join")))
    await sim.pick(sim.bob, "hero_chosen", "Tamsin", on=answer(await sim.press(sim.bob, "heroes")))
    await sim.press(player, "join")
    await sim.press(admin, "join")
    assert [seat.player.name for seat in sim.table().game.seats] == ["Lea", "Pat", "Ada"]

    await sim.press(admin, "access", "", on=answer(await sim.type(admin, "access")))
    await sim.press(sim.bob, "join")
    assert sim.table().game.seat_of(sim.bob.id)


async def test_an_admin_who_has_lost_the_permission_cannot_use_an_open_panel(sim, admin):
    panel = answer(await sim.type(admin, "access"))
    await sim.bot.get_guild(sim.guild.id).get_role(sim.guild.roles["Admin"].id).delete()
    refusal = await admin.select(panel, [sim.channel], custom_id=control(panel, "access", "channels"))
    assert "Manage Server" in words(answer(refusal))
    assert sim.bot.checks.rules == {}


async def test_a_flood_of_questions_is_stopped_and_stops_nobody_else(owned, script):
    await owned.start(owned.ann, owned.bob, owned.dee)
    owned.bot.tables.services.now = lambda: 2e9 + owned.skipped
    burst, seconds = LIMITS["reply"]

    async def ask(player):
        return words(answer(await owned.type(player, "ask", question="Where are we?")))

    for _ in range(burst):
        await ask(owned.ann)
        await ask(owned.dee)
    assert f"Try again in {seconds} s" in await ask(owned.ann)
    assert len(script.requests) == 2 * burst
    assert "Try again" not in await ask(owned.bob) + await ask(owned.dee)
    await owned.press(owned.ann, "vote", "1")
    assert owned.ann.id in owned.table().game.ballot.votes
    await owned.skip(seconds)
    assert "Try again" not in await ask(owned.ann)


@pytest.mark.parametrize(("command", "options"), [("remember", {"fact": "Bob was here"}), ("adventure show", {})])
async def test_only_the_host_can_have_the_bot_post_without_end(owned, command, options):
    await owned.start(owned.ann, owned.bob)
    burst, _ = LIMITS["post"]

    async def refusals(player):
        answers = [answer(await owned.type(player, command, **options)) for _ in range(burst + 2)]
        return sum("a lot at once" in words(each) and each.flags.ephemeral for each in answers)

    assert (await refusals(owned.bob), await refusals(owned.ann)) == (2, 0)
    await owned.type(owned.bob, "act", action="1")
    assert owned.bob.id in owned.table().game.ballot.votes


async def test_writing_a_scenario_takes_the_role_that_starts_games_and_has_the_tightest_limit(owned, admin, script):
    script.answer = lambda body: Status(400)
    leaders = owned.guild.create_role("Leaders")
    leader = owned.member("Lea", roles=[leaders])
    await choose(owned, admin, "start", leaders)

    async def write(player, command):
        return words(answer(await owned.type(player, command, premise="A heist on a glacier")))

    assert "takes a role" in await write(owned.ann, "scenario create")
    assert script.requests == []
    for _ in range(LIMITS["world"][0]):
        assert "a lot at once" not in await write(leader, "scenario create")
    assert "a lot at once" in await write(leader, "adventure start")
    assert "lobby is open" in await start(owned, leader)


def test_a_click_a_second_is_never_held_up_and_a_flood_is():
    limit = RateLimit(*LIMITS["click"])
    for second in range(1000):
        limit.spend(1, second)
    for _ in range(LIMITS["click"][0]):
        limit.spend(1, 1000)
    with pytest.raises(Refused, match="Try again in 1 s"):
        limit.spend(1, 1000)
