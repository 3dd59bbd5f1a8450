from openai_codex import Thread
from openai_codex.client import CodexClient

from ..parts.with_a_hook import with_a_hook

BUGGY_POLICY = "echo about to fail >> policy.log; exit 1"


def start() -> tuple[CodexClient, Thread]:
    return with_a_hook(BUGGY_POLICY)
