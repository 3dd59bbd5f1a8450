"""Codex: streaming."""

import json
import os
from collections.abc import Iterator

from openai_codex import Codex, CodexConfig, Thread, TurnHandle
from openai_codex.generated.v2_all import (
    AgentMessageThreadItem,
    ItemCompletedNotification,
    TurnCompletedNotification,
    TurnStatus,
)
from openai_codex.models import Notification

from .common import PROVIDER


def interrupt(codex: Codex, handle: TurnHandle) -> None:
    handle.interrupt()


def interrupt_and_close(codex: Codex, handle: TurnHandle) -> None:
    handle.interrupt()
    codex.close()


def no_retries() -> tuple[Codex, Thread]:
    codex = Codex(
        CodexConfig(
            config_overrides=(
                *PROVIDER,
                "model_providers.ci.request_max_retries=0",
                "model_providers.ci.stream_max_retries=0",
            )
        )
    )
    return codex, codex.thread_start()


def status(events: list[Notification]) -> bool:
    """Whether the turn failed."""
    ended = events[-1].payload
    return not (isinstance(ended, TurnCompletedNotification) and ended.turn.status == TurnStatus.completed)


def idle_timeout() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=(*PROVIDER, "model_providers.ci.stream_idle_timeout_ms=1500")))
    return codex, codex.thread_start()


class Replayed(TurnHandle):
    """A turn can be streamed or run, but not both. This gives `run()` the events that were streamed."""

    def __init__(self, events: list[Notification]) -> None:
        ended = events[-1].payload
        assert isinstance(ended, TurnCompletedNotification)
        self.id, self.events = ended.turn.id, events

    def stream(self) -> Iterator[Notification]:
        yield from self.events


def final_response(events: list[Notification]) -> object:
    return json.loads(Replayed(events).run().final_response or "null")


def first_text(events: list[Notification]) -> object:
    items = (e.payload.item.root for e in events if isinstance(e.payload, ItemCompletedNotification))
    return json.loads(next(item.text for item in items if isinstance(item, AgentMessageThreadItem)))


def exporting() -> tuple[Codex, Thread]:
    config = CodexConfig()
    if collector := os.environ.get("COLLECTOR_URL"):
        config.config_overrides = (f'otel.exporter.otlp-http={{endpoint="{collector}/v1/logs",protocol="json"}}',)
    codex = Codex(config)
    return codex, codex.thread_start()
