from typing import Any

from openai_codex import CodexConfig
from openai_codex.client import CodexClient
from openai_codex.models import JsonObject
from pydantic import RootModel


def trusted_hooks(config: CodexConfig) -> JsonObject:
    """A hook is skipped, silently, until its hash is recorded as trusted."""
    with CodexClient(config) as client:
        client.initialize()
        listed = client.request("hooks/list", {}, response_model=RootModel[dict[str, Any]]).root
    hooks = [hook for entry in listed["data"] for hook in entry["hooks"]]
    return {"hooks.state": {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}}
