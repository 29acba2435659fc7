"""Scenarios that are being written or edited."""

from bot.game.scenario_draft import ScenarioDraft
from bot.store.database import Database


class ScenarioDrafts:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def add(self, draft: ScenarioDraft) -> ScenarioDraft:
        insert = "INSERT INTO scenario_drafts VALUES (NULL, ?, ?, ?, 1, ?) RETURNING id"
        [(key,)] = await self._database.write(
            (insert, (draft.author, draft.guild, draft.community, draft.model_dump_json()))
        )
        return draft.but(id=key)

    async def save(self, draft: ScenarioDraft, *, unfinished: bool) -> bool:
        """Saves a draft. False if it has been deleted, which a late save must not undo."""
        update = "UPDATE scenario_drafts SET unfinished = ?, body = ? WHERE id = ? RETURNING id"
        return bool(await self._database.write((update, (unfinished, draft.model_dump_json(), draft.id))))

    async def _select(self, where: str, *values: object) -> list[ScenarioDraft]:
        select = f"SELECT id, body FROM scenario_drafts WHERE {where} ORDER BY id DESC"
        rows = await self._database.read(select, *values)
        return [ScenarioDraft.model_validate_json(body).but(id=key) for key, body in rows]

    async def get(self, key: int) -> ScenarioDraft | None:
        return next(iter(await self._select("id = ?", key)), None)

    async def of(self, community: int) -> list[ScenarioDraft]:
        """The newest comes first."""
        return await self._select("community = ?", community)

    async def unfinished(self) -> list[ScenarioDraft]:
        """The drafts that the model was writing when the bot stopped."""
        return await self._select("unfinished")

    async def delete(self, key: int) -> None:
        await self._database.write(("DELETE FROM scenario_drafts WHERE id = ?", (key,)))

    async def delete_by(self, author: int) -> None:
        await self._database.write(("DELETE FROM scenario_drafts WHERE author = ?", (author,)))
