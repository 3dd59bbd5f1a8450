from openai_codex import Thread
from openai_codex.client import CodexClient
from openai_codex.models import JsonObject

from ..parts.low_level import low_level


def decline(method: str, request: JsonObject | None) -> JsonObject:
    return {"decision": "decline"}


def start() -> tuple[CodexClient, Thread]:
    """Codex marks a call as declined only if it asked, and our handler said no."""
    ask: JsonObject = {"granular": {"sandbox_approval": True, "rules": True, "mcp_elicitations": False}}
    return low_level(CodexClient(approval_handler=decline), {"approvalPolicy": ask, "sandbox": "workspace-write"})
