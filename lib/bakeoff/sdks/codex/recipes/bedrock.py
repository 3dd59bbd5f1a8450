import json
import os
from urllib.parse import urljoin

from openai_codex import Codex, CodexConfig, Thread


def start() -> tuple[Codex, Thread]:
    address = urljoin(os.environ["OPENAI_BASE_URL"], "/openai/v1")
    provider = ('model_provider="amazon-bedrock"', f"model_providers.amazon-bedrock.base_url={json.dumps(address)}")
    login = {"AWS_BEARER_TOKEN_BEDROCK": os.environ["CODEX_API_KEY"], "AWS_REGION": "us-east-1"}
    codex = Codex(CodexConfig(config_overrides=provider, env=login | {"AWS_EC2_METADATA_DISABLED": "true"}))
    return codex, codex.thread_start()
