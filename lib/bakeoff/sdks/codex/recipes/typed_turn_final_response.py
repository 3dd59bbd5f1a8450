import json
from collections.abc import Iterator

from openai_codex import Codex, Thread, TurnHandle
from openai_codex.generated.v2_all import TurnCompletedNotification
from openai_codex.models import Notification

from ..parts.schema import SCHEMA


def start() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start()


def turn(thread: Thread, prompt: str) -> TurnHandle:
    return thread.turn(prompt, output_schema=SCHEMA)


class Replayed(TurnHandle):
    """A turn can be streamed or run, but not both. This gives `run()` the events that were streamed."""

    def __init__(self, events: list[Notification]) -> None:
        ended = events[-1].payload
        assert isinstance(ended, TurnCompletedNotification)
        self.id, self.events = ended.turn.id, events

    def stream(self) -> Iterator[Notification]:
        yield from self.events


def read(events: list[Notification]) -> object:
    return json.loads(Replayed(events).run().final_response or "null")
