from uuid import uuid4

from agents import SQLiteSession

from .sessions_file import sessions_file


def stored() -> SQLiteSession:
    return SQLiteSession(str(uuid4()), sessions_file())
