"""The roles for `Workbook.attempt`, from a `ClaudeAgentOptions` or its keywords."""

from dataclasses import replace
from typing import Any

import claude_agent_sdk as claude

from bakeoff.core.recipe import one_of_each


def roles(objects: list[Any], keywords: dict[str, Any]) -> dict[str, Any]:
    [options] = one_of_each(objects, claude.ClaudeAgentOptions)
    return {"start": lambda: replace(options or claude.ClaudeAgentOptions(), **keywords)}
