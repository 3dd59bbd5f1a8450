"""Codex: streaming."""

from openai_codex import Codex, CodexConfig, Thread, TurnHandle
from openai_codex.generated.v2_all import TurnCompletedNotification, TurnStatus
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
