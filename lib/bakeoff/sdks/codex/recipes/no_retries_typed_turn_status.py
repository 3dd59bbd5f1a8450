from openai_codex import Codex, CodexConfig, Thread, TurnHandle
from openai_codex.generated.v2_all import TurnCompletedNotification, TurnStatus
from openai_codex.models import Notification

from ..parts.provider import PROVIDER
from ..parts.schema import SCHEMA


def start() -> tuple[Codex, Thread]:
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


def turn(thread: Thread, prompt: str) -> TurnHandle:
    return thread.turn(prompt, output_schema=SCHEMA)


def read(events: list[Notification]) -> bool:
    """Whether the turn failed."""
    ended = events[-1].payload
    return not (isinstance(ended, TurnCompletedNotification) and ended.turn.status == TurnStatus.completed)
