import json
import os
from urllib.parse import urljoin

from openai_codex import Codex, CodexConfig, Thread


def start() -> tuple[Codex, Thread]:
    gateway = urljoin(os.environ["OPENAI_BASE_URL"], "/gateway/v1")
    provider = (
        'model_provider="gateway"',
        'model_providers.gateway.name="gateway"',
        f"model_providers.gateway.base_url={json.dumps(gateway)}",
        'model_providers.gateway.env_key="CODEX_API_KEY"',
        'model_providers.gateway.query_params={api-version="1"}',
        'model_providers.gateway.http_headers={X-Team="ci"}',
    )
    codex = Codex(CodexConfig(config_overrides=provider))
    return codex, codex.thread_start()
