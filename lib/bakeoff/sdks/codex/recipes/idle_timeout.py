from openai_codex import Codex, CodexConfig, Thread

from ..parts.provider import PROVIDER


def start() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=(*PROVIDER, "model_providers.ci.stream_idle_timeout_ms=1500")))
    return codex, codex.thread_start()
