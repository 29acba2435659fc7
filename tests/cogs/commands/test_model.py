import pytest

from cogs.ui.widgets import Route
from tests.conftest import eventually
from tests.stories import reply
from tests.support.discord_fixture import answer, control, walk, words


def own(sim):
    sim.bot.owner_id = sim.ann.id


async def report(sim, player, **options):
    return answer(await sim.type(player, "model", **options))


def menus(message):
    found = (c for c in walk(message.components) if hasattr(c, "options"))
    return {Route.parse(menu.custom_id).verb: {o.label: o.value for o in menu.options} for menu in found}


def queue(sim):
    return sim.bot.tables.services.queue


@pytest.fixture
def several(script):
    script.kind, script.other_models = "vllm", ["grander"]


async def test_anyone_sees_the_model_its_speed_and_the_queue_but_no_address(sim, script):
    own(sim)
    assert "not measured yet" in words(await report(sim, sim.bob))
    await sim.start(sim.bob)
    await sim.press(sim.bob, "vote", "1")
    script.hold()
    await sim.press(sim.bob, "vote", "1", wait=False)
    await eventually(lambda: script.parked)
    shown = answer(await sim.bob.slash(sim.channel, "model"))
    for fact in ("**scripted** on KoboldCpp", "8,192 tokens", "tokens a second", "1 being written, 0 waiting"):
        assert fact in words(shown)
    assert shown.flags.ephemeral and not menus(shown) and "127.0.0.1" not in words(shown)


async def test_a_server_that_is_down_is_reported_and_the_switch_still_works(sim, script):
    own(sim)
    script.stop()
    shown = await report(sim, sim.ann)
    assert "not answering" in words(shown) and str(script.port) not in words(shown)
    await sim.pick(sim.ann, "idle_work", "draft", on=shown)
    assert queue(sim).idle_work


@pytest.mark.parametrize(("level", "expected"), [("draft", (True, True)), ("read", (True, False))])
async def test_the_owners_switch_outlasts_a_restart(sim, level, expected):
    own(sim)
    await sim.pick(sim.ann, "idle_work", level, on=await report(sim, sim.ann))
    await sim.restart()
    assert (queue(sim).idle_work, queue(sim).drafting) == expected


async def test_switching_off_stops_a_draft_at_once(sim, script):
    own(sim)
    queue(sim).idle_work = True
    script.hold()
    await sim.start(sim.bob)
    await eventually(lambda: script.requests)
    shown = await report(sim, sim.ann)
    await sim.pick(sim.ann, "idle_work", "rest", on=shown)
    await eventually(lambda: not script.parked)
    assert len(script.requests) == 1 and "During a vote: rests" in words(sim.channel.history(viewer=sim.ann)[-1])


async def test_a_picked_model_outlasts_a_restart_but_not_its_withdrawal(several, sim, script):
    own(sim)
    shown = await report(sim, sim.ann)
    await sim.pick(sim.ann, "pick_model", menus(shown)["pick_model"]["grander"], on=shown)
    await sim.restart()
    await sim.start(sim.bob)
    await sim.press(sim.bob, "vote", "1")
    script.other_models = []
    await sim.press(sim.bob, "vote", "1")
    assert [body["model"] for body in script.requests] == ["grander", "scripted"]


async def test_a_long_list_of_models_can_be_searched(several, sim, script):
    own(sim)
    script.other_models = [f"maker/model-{number}-{'x' * 120}" for number in range(60)]
    assert "Showing 25 of 61" in words(await report(sim, sim.ann))
    shown = await report(sim, sim.ann, find="MODEL-47")
    [value] = menus(shown)["pick_model"].values()
    await sim.pick(sim.ann, "pick_model", value, on=shown)
    assert queue(sim).model == script.other_models[47]


async def test_only_the_owner_changes_anything(several, sim):
    for verb in ("idle_work", "pick_model"):
        own(sim)
        shown = await report(sim, sim.ann)
        sim.bot.owner_id = sim.bob.id
        result = await sim.pick(sim.ann, verb, list(menus(shown)[verb].values())[1], on=shown)
        assert "Only the bot's owner" in words(answer(result))
    assert (queue(sim).idle_work, queue(sim).model) == (False, "scripted")


async def test_a_finished_draft_arrives_as_one_whole_card_and_the_others_never_do(sim, script):
    script.answer = lambda body: reply(
        "A secret " + ("hollow" if "Smash" in body["messages"][-1]["content"] else "eel")
    )
    queue(sim).idle_work = True
    await sim.start(sim.ann, sim.bob)
    await eventually(lambda: len(script.requests) == 3 and not queue(sim)._attempts)
    await sim.press(sim.ann, "vote", "3")
    await sim.press(sim.ann, "journal")
    assert not any("secret" in str(request.json) for request in sim.env.http_requests)
    script.hold(0)
    await sim.press(sim.bob, "vote", "3")
    assert "A secret hollow" in words(sim.card()) and control(sim.card(), "vote", "1")
    assert not any("secret eel" in str(request.json) for request in sim.env.http_requests)


async def test_a_half_written_draft_streams_on_in_the_channel(sim, script):
    script.answer = lambda body: ["The altar cracks. ", reply("It falls.")]
    queue(sim).idle_work = True
    script.hold()
    await sim.start(sim.ann, sim.bob)
    await sim.press(sim.ann, "vote", "3")
    await eventually(lambda: script.parked and "Smash" in script.requests[-1]["messages"][-1]["content"])
    asked = len(script.requests)
    await sim.press(sim.bob, "vote", "3", wait=False)
    await eventually(lambda: "The altar cracks." in words(sim.card()))
    assert len(script.requests) == asked
    script.release()
    await sim.quiet()
    assert "The altar cracks. It falls." in words(sim.card())
