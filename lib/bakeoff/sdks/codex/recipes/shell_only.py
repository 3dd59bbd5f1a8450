from typing import Any

from openai_codex import Codex, CodexConfig, Sandbox, Thread

from ..parts.edited_catalog import edited_catalog
from ..parts.fewer_tools import FEWER_TOOLS

PLAIN_TOOLS: dict[str, Any] = {
    "apply_patch_tool_type": None,
    "tool_mode": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}


def start() -> tuple[Codex, Thread]:
    codex = Codex(
        CodexConfig(
            config_overrides=(
                *FEWER_TOOLS,
                edited_catalog(PLAIN_TOOLS),
            )
        )
    )
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write)
