import json
import os

from openai_codex import Codex, CodexConfig, Thread

# The provider that the quickstart uses. The key is kept in memory, so that your own sign-in stays as it is.
BUILT_IN = (
    'model_provider="openai"',
    f"openai_base_url={json.dumps(os.environ.get('OPENAI_BASE_URL', 'https://api.openai.com/v1'))}",
    'cli_auth_credentials_store="ephemeral"',
)


def start() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=BUILT_IN))
    codex.login_api_key(os.environ["CODEX_API_KEY"])
    return codex, codex.thread_start()


def resume(thread_id: str) -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=BUILT_IN))
    codex.login_api_key(os.environ["CODEX_API_KEY"])
    return codex, codex.thread_resume(thread_id)
