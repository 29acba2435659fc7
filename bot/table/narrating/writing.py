"""One scene on its way from the model: its story, and then its blocks if those are asked for apart.

A draft and a live turn are both one of these, so a draft that wins its vote simply carries on.
"""

import asyncio
from collections.abc import Callable

from bot.game.game import Game
from bot.llm.errors import ModelError
from bot.llm.queue.scheduler import GpuQueue, Job, Priority
from bot.memory.context import Part
from bot.narrator import block_prompt
from bot.narrator.replies import parser
from bot.narrator.replies.parser import ParsedReply
from bot.narrator.request import Request

# A little faster than people read, which leaves time to write the options before anyone needs them.
_CHARACTERS_READ_A_SECOND = 30


class Writing:
    def __init__(self, queue: GpuQueue, game: Game, part: Part, priority: Priority) -> None:
        self.part = part
        self._queue = queue
        self._game = game
        self._blocks_priority: Priority | None = None
        self._is_draft = priority is not Priority.LIVE
        self._told: ParsedReply | None = None
        self.blocks: Job | None = None
        self.story = self._submit(part.request, priority)
        self.story.watch(self._follow_up)

    def prioritise(self, story: Priority, blocks: Priority | None) -> None:
        """With no priority for the blocks, they are not written."""
        self.story.prioritise(story)
        self._blocks_priority = blocks
        self._follow_up()

    def go_live(self) -> None:
        self._is_draft = False
        self.prioritise(Priority.LIVE, Priority.SOON if self._queue.switches_cheaply else Priority.LIVE)

    def cancel(self) -> None:
        self._blocks_priority = None
        for job in filter(None, [self.story, self.blocks]):
            job.cancel()

    async def result(self, on_change: Callable[[], None]) -> ParsedReply:
        self.go_live()
        self.story.watch(on_change)
        try:
            await self.story.result()
            self._follow_up()
            assert self._told
            return await self._with_blocks(self._told, self.blocks) if self.blocks else self._told
        finally:
            self.cancel()

    async def _with_blocks(self, told: ParsedReply, blocks: Job) -> ParsedReply:
        """They give way to other tables' scenes for as long as this one takes to read."""
        reading = len(told.narration) / _CHARACTERS_READ_A_SECOND
        overdue = asyncio.get_running_loop().call_later(reading, blocks.prioritise, Priority.LIVE)
        try:
            text = await blocks.result()
        except ModelError as error:
            if error.transient:
                raise
            # The scene is kept, and its options are asked for in a simpler way.
            return told
        finally:
            overdue.cancel()
        return parser.with_blocks(told, text, self.part.past.scenario, self.part.plan, cut_off=blocks.cut_off)

    def _submit(self, request: Request, priority: Priority) -> Job:
        game = self._game
        return self._queue.submit(
            request, table=game.id, guild=game.community, priority=priority, optional=self._is_draft
        )

    def _follow_up(self) -> None:
        story, part, priority = self.story, self.part, self._blocks_priority
        if not story.done or story.error:
            return
        self._told = self._told or parser.parse(story.text, part.past.scenario, part.plan, cut_off=story.cut_off)
        # A model that was not asked for them may still have written them.
        if not (part.request.reserve and self._told.narration) or "[ACTIONS]" in story.text:
            return
        self._told = self._told._replace(actions="")
        if priority is None:
            if self.blocks:
                self.blocks.cancel()
        elif self.blocks is None or (self.blocks.error and self.blocks.optional):
            request = block_prompt.for_blocks(part.past, part.plan, part.request, self._told.narration)
            self.blocks = self._submit(request, priority)
        elif not self.blocks.live:
            self.blocks.optional = self._is_draft
            self.blocks.prioritise(priority)
