import os

from openai_codex import Codex, CodexConfig, Thread


def start() -> tuple[Codex, Thread]:
    config = CodexConfig()
    if collector := os.environ.get("COLLECTOR_URL"):
        config.config_overrides = (f'otel.exporter.otlp-http={{endpoint="{collector}/v1/logs",protocol="json"}}',)
    codex = Codex(config)
    return codex, codex.thread_start()
