from openai_codex import Codex, CodexConfig, Thread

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
