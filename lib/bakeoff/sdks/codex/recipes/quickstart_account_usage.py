import json
import os

from openai_codex import Codex, CodexConfig, InvalidRequestError, Thread
from openai_codex.client import CodexClient
from openai_codex.generated.v2_all import GetAccountTokenUsageResponse, TurnCompletedNotification
from openai_codex.models import Notification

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


def thread_of(events: list[Notification]) -> str:
    return next(e.payload.thread_id for e in events if isinstance(e.payload, TurnCompletedNotification))


def read(events: list[Notification]) -> float | None:
    with CodexClient(CodexConfig(config_overrides=BUILT_IN)) as client:
        client.initialize()
        client.account_login_start({"type": "apiKey", "apiKey": os.environ["CODEX_API_KEY"]})
        try:
            usage = client.request(
                "account/usage/read", {"threadId": thread_of(events)}, response_model=GetAccountTokenUsageResponse
            ).thread_usage
        except InvalidRequestError as error:
            if "chatgpt authentication required" in str(error):
                return None
            raise
    return usage.estimated_usage_usd_micros / 1e6 if usage and usage.estimated_usage_usd_micros else None
