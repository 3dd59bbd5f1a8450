import json
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path
from typing import Any

from openai_codex import ApprovalMode, Codex, CodexConfig, Thread

# Switches that take tools away. `apply_patch` has none.
FEWER_TOOLS = (
    "agents.enabled=false",
    "features.multi_agent=false",
    "features.goals=false",
    "features.sleep_tool=false",
    "features.view_image=false",
    "tools.experimental_request_user_input.enabled=false",
    'web_search="disabled"',
)
CI_SERVER = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("ci")
server.tool("failed_jobs", description="List last night's failed jobs.")(lambda: ["nightly-4417"])
server.run()
"""
ONE_SERVER = (
    *FEWER_TOOLS,
    "features.shell_tool=false",
    f"mcp_servers.ci.command={json.dumps(sys.executable, ensure_ascii=False)}",
    f"mcp_servers.ci.args={json.dumps(['-c', CI_SERVER])}",
    "mcp_servers.ci.required=true",
    'mcp_servers.ci.default_tools_approval_mode="approve"',
)


def codex_binary() -> str:
    return str(metadata.distribution("openai-codex-cli-bin").locate_file("codex_cli_bin/bin/codex"))


def edited_catalog(changes: dict[str, Any]) -> str:
    """Which tools a model gets is written in the model catalog, and Codex can be given another catalog."""
    bundled = json.loads(subprocess.check_output([codex_binary(), "debug", "models", "--bundled"]))
    path = Path(tempfile.mkdtemp(), "models.json")
    path.write_text(json.dumps({"models": [model | changes for model in bundled["models"]]}))
    return f"model_catalog_json={json.dumps(str(path))}"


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
                *ONE_SERVER,
                edited_catalog(PLAIN_TOOLS),
            )
        )
    )
    return codex, codex.thread_start(approval_mode=ApprovalMode.deny_all)
