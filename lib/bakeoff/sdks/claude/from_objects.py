"""The roles for `Workbook.attempt`, from a `ClaudeAgentOptions` or its keywords."""

from dataclasses import replace
from typing import Any

import claude_agent_sdk as claude

from bakeoff.core.native import calls, only


def roles(objects: list[Any], keywords: dict[str, Any]) -> dict[str, Any]:
    [options] = only(objects, claude.ClaudeAgentOptions)
    [written] = calls(objects, claude, "ClaudeAgentOptions")
    return {"start": lambda: replace(options or claude.ClaudeAgentOptions(), **(written or {}) | keywords)}
