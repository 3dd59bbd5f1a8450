from openai_codex import Codex, CodexConfig, Thread, TurnHandle

from ..parts.provider import PROVIDER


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
