"""The connection, its transactions and its migrations."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib import resources
from pathlib import Path
from typing import Any, Self

import aiosqlite

from bot.game.errors import Refused

Statement = tuple[str, Sequence[object]]


class StoreError(Refused):
    """The database could not be read or written. Nothing was changed."""


def migrations() -> list[str]:
    files = sorted((resources.files("bot.store") / "migrations").iterdir(), key=lambda file: file.name)
    return [file.read_text("utf-8") for file in files]


class Database:
    def __init__(self, connection: aiosqlite.Connection) -> None:
        self._connection = connection
        # One connection serves every table, so a reader must not see into another's transaction.
        self._turn = asyncio.Lock()

    @classmethod
    async def open(cls, path: Path) -> Self:
        try:
            path.touch(mode=0o600) if not path.exists() else None  # noqa: ASYNC240
            database = cls(await aiosqlite.connect(path, isolation_level=None, timeout=10))
        except (OSError, sqlite3.Error) as error:
            raise StoreError(f"Cannot open {path}: {error}") from error
        try:
            await database._migrate(path)
        except BaseException:
            await database.close()
            raise
        return database

    async def _migrate(self, path: Path) -> None:
        [(version,)], scripts = await self.read("PRAGMA user_version"), migrations()
        if version > len(scripts):
            raise StoreError(f"{path} was written by a newer Hearthtale. Upgrade to open it; it has not been changed.")
        if 0 < version < len(scripts):
            await self.back_up(path.with_name(f"{path.stem}-before-v{len(scripts)}.db"))
        async with self._exclusively() as connection:
            await connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; "
                "PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;"
            )
            for number, script in enumerate(scripts[version:], version + 1):
                await connection.executescript(f"BEGIN IMMEDIATE; {script} PRAGMA user_version = {number}; COMMIT;")

    @asynccontextmanager
    async def _exclusively(self) -> AsyncIterator[aiosqlite.Connection]:
        async with self._turn:
            try:
                yield self._connection
            except BaseException as error:
                await self._connection.rollback()
                if isinstance(error, sqlite3.Error):
                    raise StoreError(f"The host's database failed ({error}), so nothing was changed.") from error
                raise

    async def read(self, sql: str, *values: object) -> list[Any]:
        async with self._exclusively() as connection:
            return list(await connection.execute_fetchall(sql, values))

    async def write(self, *statements: Statement) -> list[Any]:
        """One transaction. Returns the last statement's rows."""
        async with self._exclusively() as connection:
            await connection.execute("BEGIN IMMEDIATE")
            for sql, values in statements:
                rows = await connection.execute_fetchall(sql, values)
            await connection.commit()
            return list(rows)

    async def back_up(self, path: Path) -> None:
        path.touch(mode=0o600)  # noqa: ASYNC240
        async with self._exclusively() as connection, aiosqlite.connect(path) as copy:
            await connection.backup(copy)

    async def close(self) -> None:
        async with self._turn:
            await self._connection.close()
