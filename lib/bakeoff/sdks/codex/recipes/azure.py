import json
import os
from urllib.parse import urljoin

from openai_codex import Codex, CodexConfig, Thread


def start() -> tuple[Codex, Thread]:
    azure = urljoin(os.environ["OPENAI_BASE_URL"], "/openai/v1")
    provider = (
        'model_provider="azure"',
        'model_providers.azure.name="azure"',
        f"model_providers.azure.base_url={json.dumps(azure)}",
        'model_providers.azure.env_key="CODEX_API_KEY"',
    )
    codex = Codex(CodexConfig(config_overrides=provider))
    return codex, codex.thread_start()
