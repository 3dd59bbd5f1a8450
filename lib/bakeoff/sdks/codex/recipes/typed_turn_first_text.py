import json

from openai_codex import Codex, Thread, TurnHandle
from openai_codex.generated.v2_all import AgentMessageThreadItem, ItemCompletedNotification
from openai_codex.models import Notification

from ..parts.schema import SCHEMA


def start() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start()


def turn(thread: Thread, prompt: str) -> TurnHandle:
    return thread.turn(prompt, output_schema=SCHEMA)


def read(events: list[Notification]) -> object:
    items = (e.payload.item.root for e in events if isinstance(e.payload, ItemCompletedNotification))
    return json.loads(next(item.text for item in items if isinstance(item, AgentMessageThreadItem)))
