"""Every command, button and form, in an order in which each is allowed. Ann hosts, and Bob and Cy play."""

import zlib

from simcord import actors
from simcord.backend import serializers

from bot.game import voting
from bot.game.rules import rulings
from bot.game.scenario_draft import ScenarioDraft
from bot.game.settings import Settings
from bot.library.generator.outline import FORMS
from bot.library.parsing.scenario_file import dump
from tests.benchmarks.speed import crowd
from tests.library.outline import ANSWERS

_WISHES = '["normal", null, false]'
_WORDS = "Wedge the rusted door shut with the oar"


async def send(player, card, kind, data):
    stored = player._message(card)
    channel = actors.ChannelHandle(player._env, player.guild, player._env.backend.get_channel(stored.channel_id))
    message = {"message": dict(serializers.message_payload(player._env.backend, stored))}
    return await player._dispatch_interaction(kind.value, channel, data, extra=message, source_message_id=stored.id)


async def begin(watch, scenario):
    sim = watch.sim
    await watch.suggest(sim.ann, "adventure start", "scenario")
    await watch.slash(sim.ann, "adventure start", scenario=scenario)
    for player in (sim.bob, sim.cy):
        await watch.click(player, "join")
    await watch.click(sim.ann, "begin")


async def play(watch):
    ann, bob, cy, dee = watch.sim.ann, watch.sim.bob, watch.sim.cy, watch.sim.dee
    for _ in range(3):
        safest = min(watch.table.game.ballot.options, key=crowd.safety)
        for player in (ann, bob, cy):
            await watch.click(player, "vote", safest.id)
    await watch.slash(bob, "say", words=_WORDS)
    await watch.click(bob, "said", form={"words": _WORDS})
    await watch.click(bob, "direct", pick="0")
    await watch.click(bob, "write")
    await watch.click(bob, "written", form={"action": _WORDS})
    await watch.click(ann, "overrule_form", pick=f"w{bob.id}")
    detail = f"w{bob.id} {rulings.fingerprint(_WORDS)}"
    await watch.click(ann, "overruled", detail, selects={"goal": "0", "risk": "safe"})
    await watch.slash(cy, "act", action="Listen at the wall")
    await watch.click(ann, "remove", pick=f"w{cy.id}")
    await watch.slash(ann, "retry")
    await watch.click(ann, "retry")
    await watch.click(bob, "strike", "yes")
    await watch.click(ann, "undo")
    table = watch.table
    await watch.click(ann, "vote", "1")
    failed = voting.close(table.game, table.scenario, table.turn)
    await table.change(lambda _: failed.but(telling=failed.telling.but(error="The server is off.")))
    await watch.click(ann, "try_again")
    await watch.slash(ann, "undo")
    await watch.click(dee, "heroes")
    await watch.click(dee, "hero_chosen", pick=table.scenario.heroes[-1].name)
    await watch.click(dee, "hero_form")
    await watch.click(dee, "hero_made", form={"name": "Nell", "role": "Cook", "skill": "wits", "about": ""})
    await watch.click(dee, "leave")


async def look_and_edit(watch):
    ann, bob, table = watch.sim.ann, watch.sim.bob, watch.table
    for verb in (
        "more",
        "hint",
        "ping",
        "ping",
        "settings",
        "notes_form",
        "avoid_form",
        "correct_form",
        "summary_form",
        "say_form",
        "ask_form",
        "fact_form",
        "finale",
        "how_to_play",
        "show",
    ):
        await watch.click(ann, verb)
    for tab in ("Story", "Party", "Map"):
        await watch.click(ann, "journal", tab)
    for command in ("journal", "help", "model", "access", "adventure show", "adventure settings", "scenario list"):
        await watch.slash(ann, command)
    await watch.slash(bob, "ask", question="Who keeps the key?")
    await watch.click(bob, "asked", form={"question": "Who keeps the key?"})
    await watch.click(bob, "fact_given", form={"fact": "The key is rusty"})
    await watch.slash(bob, "remember", fact="The key is under the mat")
    fact = (await table.services.store.memories.facts(table.game.id))[-1]
    await watch.click(ann, "pin", fact.id)
    await watch.click(ann, "unpin", fact.id)
    await watch.click(ann, "summary", form={"summary": "They came, and they saw."})
    await watch.click(ann, "corrected", form={"narration": f"{table.turn.narration} It rains."})
    await watch.click(ann, "setting", "difficulty", pick="easy")
    await watch.click(ann, "notes", form={"style": "Dry", "avoid": ""})
    await watch.click(bob, "avoid", form={"topic": "spiders"})
    for paused in (1, 0):
        await watch.click(ann, "pause", paused)


async def manage(watch):
    sim, game = watch.sim, watch.table.game.id
    await watch.click(sim.ann, "idle_work", pick="draft")
    await watch.click(sim.ann, "pick_model", pick=str(zlib.crc32(b"simulated")))
    await watch.slash(sim.ann, "adventure end")
    await watch.click(sim.ann, "end", "shelve")
    await watch.suggest(sim.ann, "adventure resume", "game")
    await watch.slash(sim.ann, "adventure resume", game=str(game))
    await watch.click(sim.ann, "end", "shelve")
    await watch.click(sim.ann, "pick_up", game=game)


async def terminal(watch):
    ann = watch.sim.ann
    for line in ("/hint", "/journal", "/help", "/settings reply normal", f"/say {_WORDS}", _WORDS):
        await watch.enter(ann, line)
    for line in ("/odds Listen at the wall", "/overrule 1 safe"):
        await watch.enter(ann, line)
    for line in ("/remember The cat is grey", "/forget cat is grey", "/summary They came.", "/correct It rains."):
        await watch.enter(ann, line)
    for player in (ann, watch.sim.bob, watch.sim.cy):
        await watch.enter(player, "1")
    for line in ("/retry", "/strike", "/undo", "/ask Who keeps the key?"):
        await watch.enter(ann, line)


async def _draft_by(watch, author):
    """The id of a new draft that is already written."""
    draft = ScenarioDraft(
        author=author.id,
        guild=watch.sim.guild.id,
        channel=watch.channel.id,
        settings=Settings(),
        answers=ANSWERS | {"Title": "Mine"},
        written=len(FORMS),
    )
    return str((await watch.sim.bot.tables.services.store.scenario_drafts.add(draft)).id)


async def take_home(watch, number):
    sim, mine = watch.sim, watch.scenario.but(title="Mine")
    await watch.slash(sim.ann, "adventure export")
    await watch.click(sim.ann, "export", "save")
    await watch.enter(sim.ann, f"/export {sim.folder}/{watch.table.game.id}-{number}.html")
    await watch.slash(sim.admin, "scenario add", file=("mine.json", dump(mine).encode()))
    await watch.slash(sim.admin, "scenario export", scenario="mine")
    await watch.slash(sim.admin, "scenario remove", scenario="mine")
    await watch.click(sim.admin, "keep_draft", await _draft_by(watch, sim.admin))
    await watch.slash(sim.admin, "scenario remove", scenario="mine")
    await watch.click(sim.admin, "access")
    await watch.slash(sim.dee, "forget-me")
    await watch.click(sim.dee, "forget_me")


async def finish(watch):
    ann, game = watch.sim.ann, watch.table.game.id
    await watch.enter(ann, "/end")
    await watch.click(ann, "again", game=game)
    await watch.click(ann, "end")
    await watch.slash(ann, "adventure start")
    await watch.click(ann, "stories", _WISHES, game=game)
    await watch.click(ann, "premise_form", _WISHES, game=game)
    await watch.click(ann, "story_chosen", _WISHES, game=game, pick="dead-air")
    await watch.click(ann, "end")
    await watch.click(ann, "play_upload", "dead-air", game=game)
    await watch.click(ann, "end")
    await watch.click(ann, "play_draft", await _draft_by(watch, ann), game=game)
