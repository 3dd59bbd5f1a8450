import json
import os

from openai_codex import Codex, CodexConfig, Thread, TurnHandle
from openai_codex.generated.v2_all import TurnCompletedNotification, TurnStatus
from openai_codex.models import JsonObject, Notification

# The built-in provider ignores the key's variable, and logging in leaves the key in a file that the agent can read.
PROVIDER = (
    'model_provider="ci"',
    'model_providers.ci.name="ci"',
    f"model_providers.ci.base_url={json.dumps(os.environ.get('OPENAI_BASE_URL', 'https://api.openai.com/v1'))}",
    'model_providers.ci.wire_api="responses"',
    'model_providers.ci.env_key="CODEX_API_KEY"',
    # Plugins are fetched from outside hosts at start-up.
    "features.plugins=false",
)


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


SCHEMA: JsonObject = {
    "type": "object",
    "properties": {"category": {"type": "string", "enum": ["flaky", "infra"]}},
    "required": ["category"],
    "additionalProperties": False,
}


def turn(thread: Thread, prompt: str) -> TurnHandle:
    return thread.turn(prompt, output_schema=SCHEMA)


def read(events: list[Notification]) -> bool:
    """Whether the turn failed."""
    ended = events[-1].payload
    return not (isinstance(ended, TurnCompletedNotification) and ended.turn.status == TurnStatus.completed)
