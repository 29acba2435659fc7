"""Letting players see and correct what the narrator remembers."""

from bot.game import lifecycle, seating, voting
from bot.game.errors import Refused
from bot.game.game import Actor
from bot.llm.errors import ModelError
from bot.llm.queue.scheduler import Priority
from bot.narrator import chapters, questions
from bot.store.memories import Fact
from bot.table.drafts import community
from bot.table.table import Table

MAX_FACTS = 12
MAX_SUMMARY = chapters.LONGEST_SUMMARY
# Limits are in bytes, because a character of Japanese costs several times the tokens of one in English.
_MAX_FACT_BYTES = MAX_FACTS * voting.MAX_ACTION
# A question has a prompt of its own. Under this name, the table's cache is saved before it is displaced.
_NO_TABLE = 0


async def remember(table: Table, actor: Actor, text: str) -> Fact:
    """Pinned at once for the host, and on the host's approval for anyone else."""
    async with table.lock:
        game, text = table.game, voting.tidy(text)
        lifecycle.require_playing(game)
        if not (by_host := game.hosted_by(actor)):
            seating.seat_for(game, actor.person)
        await _require_room(table, text)
        fact = await table.services.store.memories.add_fact(
            game.id, table.turn.number, actor.person.id, text, pinned=by_host
        )
    if by_host:
        await _changed(table, actor, "pinned a fact")
    return fact


async def decide(table: Table, actor: Actor, fact_id: int, *, keep: bool) -> Fact:
    """Approve a fact, or turn down or remove it."""
    memories, game = table.services.store.memories, table.game
    async with table.lock:
        game.require_host(actor)
        if (fact := next((f for f in await memories.facts(game.id) if f.id == fact_id), None)) is None:
            raise Refused("That fact is gone.")
        if keep and not fact.pinned:
            await _require_room(table, fact.text)
        await (memories.pin if keep else memories.remove_fact)(game.id, fact_id)
    if keep or fact.pinned:
        await _changed(table, actor, "pinned a fact" if keep else "removed a fact")
    return fact


async def edit_summary(table: Table, actor: Actor, text: str) -> None:
    memories, text = table.services.store.memories, text.strip()
    async with table.lock:
        table.game.require_host(actor)
        if not 0 < len(text.encode()) <= MAX_SUMMARY:
            raise Refused(f"A summary takes from 1 to {MAX_SUMMARY:,} characters, or a third as many in some scripts.")
        if (chapter := await memories.latest_chapter(table.game.id)) is None:
            raise Refused("There is no summary until the first chapter closes. Pin a fact instead.")
        await memories.keep_chapter(table.game.id, chapter.but(so_far=text, edited=True))
    await _changed(table, actor, "edited the story so far")


async def ask(table: Table, question: str) -> str:
    if table.asking.locked():
        raise Refused("The narrator is answering another question. Ask again in a moment.")
    try:
        async with table.asking:
            request = await table.turn_writer.context_builder.for_question(
                table.game, table.turn, voting.tidy(question)
            )
            job = table.services.queue.submit(
                request, table=_NO_TABLE, guild=community(table.game), priority=Priority.LIVE
            )
            return questions.read(await job.result(), request)
    except ModelError as error:
        raise Refused(str(error)) from error


async def _require_room(table: Table, text: str) -> None:
    pinned = [fact.text for fact in await table.services.store.memories.facts(table.game.id) if fact.pinned]
    if len(pinned) >= MAX_FACTS or len("".join([*pinned, text]).encode()) > _MAX_FACT_BYTES:
        raise Refused(f"{len(pinned)} facts are pinned, and there is room for no more. The host can remove one.")


async def _changed(table: Table, actor: Actor, deed: str) -> None:
    table.turn_writer.context_builder.forget()
    await table.change(lambda game: game.noting("{} {}.", actor.person, deed))
