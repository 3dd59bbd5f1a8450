from openai_codex import CodexConfig, Thread
from openai_codex.client import CodexClient
from openai_codex.models import JsonObject

from ..parts.low_level import low_level
from ..parts.quoted import quoted
from ..parts.trusted_hooks import trusted_hooks


def with_a_hook(command: str, *settings: str) -> tuple[CodexClient, Thread]:
    hook = f'hooks.PreToolUse=[{{hooks=[{{type="command",onFailure="block",command={quoted(command)}}}]}}]'
    config = CodexConfig(config_overrides=(hook, *settings))
    thread: JsonObject = {"approvalPolicy": "never", "sandbox": "workspace-write", "config": trusted_hooks(config)}
    return low_level(CodexClient(config), thread)


BUGGY_POLICY = "echo about to fail >> policy.log; exit 1"


def start() -> tuple[CodexClient, Thread]:
    return with_a_hook(BUGGY_POLICY)
