"""What a person can do at a table, the same from every front end."""

from collections.abc import Awaitable
from contextlib import suppress
from typing import Any, get_args

from bot.game.access import ratings, spoilers
from bot.game.course.course import Course
from bot.game.errors import Refused, accepts
from bot.game.game import Actor, Game
from bot.game.person import MAX_ACTION, tidy
from bot.game.play import dice_and_heroes, lifecycle, replay, revision, seating, voting
from bot.game.plot import Risk
from bot.game.rules import rulings
from bot.game.scenario import Scenario
from bot.game.story.heroes import Hero
from bot.game.turn import ActionKind, Ruling
from bot.llm.errors import ModelError
from bot.narrator import chapters, new_hero, questions
from bot.store.memories import Fact
from bot.store.pictures import Picture
from bot.table.table import Table
from bot.view import captions, goals, sheet
from bot.view.views import RulingView

MAX_FACTS = 12
_RISKS = (*get_args(Risk), "impossible")
MAX_SUMMARY = chapters.LONGEST_SUMMARY
# Limits are in bytes, because a character of Japanese costs several times the tokens of one in English.
_MAX_FACT_BYTES = MAX_FACTS * MAX_ACTION


class Moves:
    """`turn` is the turn that the person was looking at, where that is known. A move on an old one is refused."""

    def __init__(self, table: Table, actor: Actor, turn: int | None = None, *, age_restricted: bool = True) -> None:
        self._age_restricted = age_restricted
        self.table = table
        self.actor = actor
        self.turn = turn
        self._person = actor.person
        self._now = table.services.now

    @property
    def _scenario(self) -> Scenario:
        return self.table.scenario

    def _open(self, game: Game) -> Game:
        voting.open_to_votes(game, self.turn)
        return game

    def _current(self, game: Game) -> Game:
        game.require_current(self.turn)
        return game

    @staticmethod
    def _unfinished(game: Game) -> Game:
        if game.over:
            raise Refused("This game is over.")
        return game

    def check_join(self) -> None:
        if self.table.game.status == "lobby" and self.table.game.seat_of(self._person.id):
            raise Refused("You are already at the table.")

    def check_begin(self) -> bool:
        """Refuses as the move would. True if it will need the model."""
        return self.table.needs_the_model_to_begin(self.actor)

    def check_write_in(self) -> None:
        """Refuses as the move would, before anything has been typed."""
        seating.seat_for(self._open(self.table.game), self._person)

    def begin_typing(self) -> None:
        self.check_write_in()
        self.table.expect_an_action()

    def check_correct(self) -> None:
        voting.open_to_the_host(self.table.game, self.turn)

    def check_host(self) -> None:
        self.table.game.require_host(self.actor)

    async def join(self, hero: Hero | None = None) -> None:
        await self.table.change(lambda game: seating.join(self._unfinished(game), self._scenario, self._person, hero))

    async def make_hero(self, name: str, sentence: str) -> Hero:
        """A hero made from a player's description. If the model cannot help, it is all that they wrote."""
        hero, table = new_hero.plain(name, tidy(sentence)), self.table
        seating.join(self._unfinished(table.game), self._scenario, self._person, hero)
        async with table.side_calls.turn_of(self._person.id):
            with suppress(ModelError):
                request = new_hero.request(self._scenario, (await table.for_a_prompt()).settings, hero)
                hero = new_hero.read((await table.side_calls.run(table.game, request)).text, self._scenario, hero)
        return hero

    async def leave(self) -> None:
        def rule(game: Game) -> Game:
            if self._unfinished(game).seat_of(self._person.id) is None:
                raise Refused("You are not at this table.")
            return seating.leave(game.noting("{} left.", self._person), self._person.id)

        await self.table.change(rule)

    async def describe(self, pronouns: str, look: str) -> None:
        await self.table.change(lambda game: seating.describe(self._unfinished(game), self._person, pronouns, look))

    async def aim_to_recall(self) -> str | None:
        """Their secret aim, the first time in a scene that it is within reach."""
        table, seat = self.table, self.table.game.seat_of(self._person.id)
        state = table.turn.state
        if (
            not seat
            or seat.reminded_in == state.scene
            or not (aim := sheet.aim_in_reach(table.scenario, table.game, state, seat))
        ):
            return None
        await table.change(
            lambda game: game.with_seat((game.seat_of(self._person.id) or seat).but(reminded_in=state.scene))
        )
        return aim

    async def toggle_ping(self) -> None:
        def rule(game: Game) -> Game:
            seat = seating.seat_for(game, self._person)
            return seating.wake(self._unfinished(game), seat.but(ping=not seat.ping))

        await self.table.change(rule)

    async def begin(self) -> None:
        await self.table.begin(self.actor)

    async def vote(self, option: str) -> None:
        await self.table.change(lambda game: voting.vote(self._open(game), self._person, option, self._now()))

    async def go(self, place: str) -> None:
        def rule(game: Game) -> Game:
            course = Course(self._scenario, game.settings)
            return voting.go(self._open(game), course, self.table.turn.state, self._person, place, self._now())

        await self.table.change(rule)

    async def reread(self, kind: str, text: str | None = None) -> None:
        """Has an action ruled on as the kind that its writer meant. By default it is theirs on the ballot."""
        own = voting.open_to_votes(self.table.game, self.turn).option(voting.written_by(self._person, "").id)
        if kind not in captions.KINDS:
            raise Refused(f"An action is one of: {', '.join(captions.KINDS)}.")
        if not (text := text or (own.text if own else None)):
            raise Refused("You have no action on the ballot.")
        await self.write_in(text, kind)

    async def write_in(self, text: str, read_as: ActionKind | None = None) -> None:
        def rule(game: Game) -> Game:
            after = voting.write_in(self._open(game), self._person, text, self._now(), read_as)
            for option in voting.unruled(after.ballot) if after.ballot else ():
                if game.ballot and option not in game.ballot.options:
                    voting.require_able(game, self.table.turn.state, self._person)
                    self.table.referee.require_room(option)
            return after

        await self.table.change(rule)

    async def odds(self, text: str) -> RulingView:
        """How an action would be ruled. Nothing goes on the ballot."""
        game, text = self.table.game, tidy(text, voting.longest_action(self.table.game.settings))
        option = voting.listed_as(voting.open_to_votes(game, self.turn), self._person, text)
        option = option or voting.written_by(self._person, text)
        if option.ruling is None:
            self.table.referee.require_room(option)
            option = option.but(ruling=await self.table.referee.rule(option))
        view = goals.ruling(Course(self._scenario, game.settings), game, self.table.turn.state, option)
        assert view
        return view

    async def overrule(self, option_id: str, risk: str, goal: int | None, fingerprint: str | None = None) -> None:
        """`fingerprint` is of the words that the host read, which their author may since have changed."""

        def rule(game: Game) -> Game:
            option = voting.open_to_the_host(game, self.turn).option(option_id)
            if option is None or fingerprint not in (None, rulings.fingerprint(option.text)):
                raise Refused("That action is no longer on the ballot.")
            if risk not in _RISKS:
                raise Refused(f"The risk is one of: {', '.join(_RISKS)}.")
            ruling = (option.ruling or Ruling()).but(risk=risk, goal=goal)
            ruling = ruling.but(kind="attempt", place=None, wants=None, who=None) if goal else ruling
            return voting.overrule(game, self._scenario, self.table.turn, self.actor, option_id, ruling)

        await self.table.change(rule)

    async def direct(self, index: int) -> None:
        await self.table.change(
            lambda game: voting.direct(
                self._open(game), self._scenario, self.table.turn, self._person, index, self._now()
            )
        )

    async def say(self, text: str) -> None:
        await self.table.change(lambda game: voting.say(self._open(game), self._person, text))

    async def try_again(self) -> None:
        await self.table.change(lambda game: revision.try_again(self._current(game), self._person))

    async def strike(self) -> None:
        await self.table.change(lambda game: revision.strike(self._current(game), self._person, self.table.turn))

    def ask_for_a_picture(self) -> Awaitable[Picture | str]:
        """Gives the picture, or why there is none."""
        seating.seat_for(self._current(self.table.game), self._person)
        return self.table.media.ask()

    async def retry(self) -> None:
        """Tell the last turn again, whether it was told or failed."""
        head, failed = self.table.set_aside or (None, None)
        if failed and (head, failed.id) == (self.table.game.head, self.table.game.last_id):
            await self.table.change(lambda game: revision.take_up_again(game, failed))
            self.table.set_aside = None
        elif (telling := self.table.game.telling) and telling.error:
            await self.try_again()
        else:
            await self.table.change(lambda game: revision.retry(self._current(game), self.actor, self.table.turn))

    async def set_aside_failure(self) -> str | None:
        """Reopen the vote on a turn that could not be told, and say why it failed. `retry` takes it up again."""
        if (pending := self.table.game.telling) is None:
            return None
        self.table.set_aside = self.table.game.head, pending
        await self.table.change(revision.back_to_the_vote)
        return pending.error

    async def undo(self) -> None:
        await self.table.undo(self.actor, self.turn)

    async def correct(self, narration: str) -> None:
        await self.table.correct(self.actor, self.turn, narration)

    async def configure(self, **changes: Any) -> None:
        if changes.get("rating") == "mature" and not self._age_restricted:
            raise Refused(ratings.MATURE_ELSEWHERE)

        def rule(game: Game) -> Game:
            changed = lifecycle.configure(self._unfinished(game), self.actor, **changes)
            changed = dice_and_heroes.configured(game, changed, self._scenario)
            if self.table.head and changed.settings.length != game.settings.length:
                # The length decides which goals are open, and the ballot's rulings name them.
                return replay.with_only(changed, self._scenario, self.table.stored_turn, changed.asides)
            return changed

        await self.table.change(rule)

    async def avoid(self, topic: str) -> None:
        await self.table.change(lambda game: lifecycle.avoid(self._unfinished(game), self._person, topic))

    async def pause(self, paused: bool) -> None:
        await self.table.change(lambda game: lifecycle.pause(game, self.actor, paused, self._now()))

    async def remove_player(self, player: int) -> None:
        await self.table.change(lambda game: lifecycle.remove_player(self._unfinished(game), self.actor, player))

    async def remove_action(self, option: str) -> None:
        await self.table.change(lambda game: lifecycle.remove_action(self._current(game), self.actor, option))

    def may_stop(self, *, shelve: bool) -> bool:
        return accepts(lifecycle.stop, self.table.game, self.actor, self._now(), shelve=shelve)

    async def stop(self, *, shelve: bool) -> None:
        await self.table.change(lambda game: lifecycle.stop(game, self.actor, self._now(), shelve=shelve))

    async def note_plot_download(self) -> None:
        await self.table.change(lambda game: game.noting(spoilers.NEWS, self._person))

    async def remember(self, text: str) -> Fact:
        """Pinned at once for the host, and on the host's approval for anyone else."""
        async with self.table.lock:
            game, text = self.table.game, tidy(text)
            lifecycle.require_playing(game)
            if not (by_host := game.hosted_by(self.actor)):
                seating.seat_for(game, self._person)
            await self._require_room_for_fact(text)
            fact = await self.table.services.store.memories.add_fact(
                game.id, self.table.turn.number, self._person.id, text, pinned=by_host
            )
        if by_host:
            await self._memory_changed("pinned a fact")
        return fact

    async def decide_fact(self, fact_id: int, *, keep: bool) -> Fact:
        """Approve a fact, or turn down or remove it."""
        memories, game = self.table.services.store.memories, self.table.game
        async with self.table.lock:
            game.require_host(self.actor)
            if (fact := next((f for f in await memories.facts(game.id) if f.id == fact_id), None)) is None:
                raise Refused("That fact is gone.")
            if keep and not fact.pinned:
                await self._require_room_for_fact(fact.text)
            await (memories.pin if keep else memories.remove_fact)(game.id, fact_id)
        if keep or fact.pinned:
            await self._memory_changed("pinned a fact" if keep else "removed a fact")
        return fact

    async def edit_summary(self, text: str) -> None:
        memories, text = self.table.services.store.memories, text.strip()
        async with self.table.lock:
            self.table.game.require_host(self.actor)
            if not 0 < len(text.encode()) <= MAX_SUMMARY:
                raise Refused(
                    f"A summary takes from 1 to {MAX_SUMMARY:,} characters, or a third as many in some scripts."
                )
            if (chapter := await memories.latest_chapter(self.table.game.id)) is None:
                raise Refused("There is no summary until the first chapter closes. Pin a fact instead.")
            await memories.keep_chapter(self.table.game.id, chapter.but(so_far=text, edited=True))
        await self._memory_changed("edited the story so far")

    async def ask(self, question: str) -> str:
        table, hero = self.table, seating.seat_for(self.table.game, self._person).hero
        async with table.side_calls.turn_of(self._person.id):
            builder = table.turn_writer.context_builder
            request = await builder.for_question(table.game, table.turn, tidy(question), hero)
            job = await table.side_calls.run(table.game, request)
        return questions.read(job.text)

    async def _require_room_for_fact(self, text: str) -> None:
        pinned = [
            fact.text for fact in await self.table.services.store.memories.facts(self.table.game.id) if fact.pinned
        ]
        if len(pinned) >= MAX_FACTS or len("".join([*pinned, text]).encode()) > _MAX_FACT_BYTES:
            raise Refused(f"{len(pinned)} facts are pinned, and there is room for no more. The host can remove one.")

    async def _memory_changed(self, what: str) -> None:
        self.table.turn_writer.context_builder.forget()
        await self.table.change(lambda game: game.noting("{} {}.", self._person, what))
