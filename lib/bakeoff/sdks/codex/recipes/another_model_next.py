import json
import os

from openai_codex import Codex, CodexConfig, Thread, TurnHandle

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


def next_turn(codex: Codex, thread: Thread, prompt: str) -> TurnHandle:
    """For when the first turn has failed."""
    return codex.thread_start(model="gpt-5.5").turn(prompt)
