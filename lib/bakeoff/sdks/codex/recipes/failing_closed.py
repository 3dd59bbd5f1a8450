import json
from typing import Any

from openai_codex import CodexConfig, Thread
from openai_codex.client import CodexClient
from openai_codex.models import JsonObject
from pydantic import RootModel


def quoted(path: object) -> str:
    return json.dumps(str(path), ensure_ascii=False)


def trusted_hooks(config: CodexConfig) -> JsonObject:
    """A hook is skipped, silently, until its hash is recorded as trusted."""
    with CodexClient(config) as client:
        client.initialize()
        listed = client.request("hooks/list", {}, response_model=RootModel[dict[str, Any]]).root
    hooks = [hook for entry in listed["data"] for hook in entry["hooks"]]
    return {"hooks.state": {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}}


def low_level(client: CodexClient, arguments: JsonObject) -> tuple[CodexClient, Thread]:
    """Approval callbacks and in-process tools exist only on this client, where arguments have their wire names."""
    client.start()
    client.initialize()
    return client, Thread(client, client.thread_start(arguments).thread.id)


def with_a_hook(command: str, *settings: str) -> tuple[CodexClient, Thread]:
    hook = f'hooks.PreToolUse=[{{hooks=[{{type="command",onFailure="block",command={quoted(command)}}}]}}]'
    config = CodexConfig(config_overrides=(hook, *settings))
    thread: JsonObject = {"approvalPolicy": "never", "sandbox": "workspace-write", "config": trusted_hooks(config)}
    return low_level(CodexClient(config), thread)


BUGGY_POLICY = "echo about to fail >> policy.log; exit 1"


def start() -> tuple[CodexClient, Thread]:
    return with_a_hook(BUGGY_POLICY)
