import json
import sqlite3
from typing import Any
from uuid import uuid4

from agents import Agent, SessionABC, TResponseInputItem
from agents.run_config import RunOptions

# It stands for a database that every runner can reach.
DATABASE = sqlite3.connect("sessions.db", isolation_level=None, check_same_thread=False)
DATABASE.execute("CREATE TABLE IF NOT EXISTS items (session, item)")


class Store(SessionABC):
    def __init__(self, session_id: str) -> None:
        self.session_id = session_id

    async def get_items(self, limit: int | None = None) -> list[TResponseInputItem]:
        rows = DATABASE.execute("SELECT item FROM items WHERE session = ? ORDER BY rowid", [self.session_id])
        return [json.loads(item) for (item,) in rows][-(limit or 0) :]

    async def add_items(self, items: list[TResponseInputItem]) -> None:
        DATABASE.executemany("INSERT INTO items VALUES (?, ?)", [(self.session_id, json.dumps(i)) for i in items])

    async def pop_item(self) -> TResponseInputItem | None:
        last = await self.get_items(1)
        DATABASE.execute(
            "DELETE FROM items WHERE rowid = (SELECT max(rowid) FROM items WHERE session = ?)", [self.session_id]
        )
        return last[0] if last else None

    async def clear_session(self) -> None:
        DATABASE.execute("DELETE FROM items WHERE session = ?", [self.session_id])


def start() -> tuple[Agent, RunOptions[Any]]:
    return resume(str(uuid4()))


def resume(session_id: str) -> tuple[Agent, RunOptions[Any]]:
    return Agent(name="CI"), {"session": Store(session_id)}
