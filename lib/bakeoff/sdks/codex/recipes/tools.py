"""Codex: tools."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox, Thread
from openai_codex.client import CodexClient
from openai_codex.models import JsonObject

from .common import FEWER_TOOLS, codex_binary, log, low_level


def switched_off() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=FEWER_TOOLS))
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write)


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


def shell_only() -> tuple[Codex, Thread]:
    codex = Codex(
        CodexConfig(
            config_overrides=(
                *FEWER_TOOLS,
                edited_catalog(PLAIN_TOOLS),
            )
        )
    )
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write)


def no_patch_tool() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=(edited_catalog({"apply_patch_tool_type": None}),)))
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write, approval_mode=ApprovalMode.deny_all)


def misspelt() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=("features.shel_tool=false",)))
    return codex, codex.thread_start()


def strict_launcher() -> str:
    """The SDK has no option for --strict-config."""
    path = Path(tempfile.mkdtemp(), "codex")
    path.write_text(f'#!/bin/sh\nexec {shlex.quote(codex_binary())} "$@" --strict-config\n')
    path.chmod(0o755)
    return str(path)


def strict_misspelt() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=("features.shel_tool=false",), codex_bin=strict_launcher()))
    return codex, codex.thread_start()


def strict_correct() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=("features.shell_tool=false",), codex_bin=strict_launcher()))
    return codex, codex.thread_start()


def lookup_owner(method: str, request: JsonObject | None) -> JsonObject:
    log(f"lookup_owner in {os.getpid()}")
    return {"success": True, "contentItems": [{"type": "inputText", "text": "team-osprey"}]}


def dynamic_tool() -> tuple[CodexClient, Thread]:
    tool: JsonObject = {
        "name": "lookup_owner",
        "description": "Name the team that owns a file.",
        "inputSchema": {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]},
    }
    return low_level(CodexClient(approval_handler=lookup_owner), {"dynamicTools": [tool]})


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


def one_server() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=ONE_SERVER))
    return codex, codex.thread_start(approval_mode=ApprovalMode.deny_all)


def server_only() -> tuple[Codex, Thread]:
    codex = Codex(
        CodexConfig(
            config_overrides=(
                *ONE_SERVER,
                edited_catalog(PLAIN_TOOLS),
            )
        )
    )
    return codex, codex.thread_start(approval_mode=ApprovalMode.deny_all)


def dead_server() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=('mcp_servers.ci.command="false"',)))
    return codex, codex.thread_start()


def dead_server_required() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=('mcp_servers.ci.command="false"', "mcp_servers.ci.required=true")))
    return codex, codex.thread_start()


SLOW_SERVER = (
    f"mcp_servers.ci.command={json.dumps(sys.executable, ensure_ascii=False)}",
    f"mcp_servers.ci.args={json.dumps(['-c', f'import time; time.sleep(3){CI_SERVER}'])}",
    'mcp_servers.ci.default_tools_approval_mode="approve"',
)


def slow_server() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=SLOW_SERVER))
    return codex, codex.thread_start()


def slow_server_required() -> tuple[Codex, Thread]:
    waiting = ("mcp_servers.ci.required=true", "mcp_servers.ci.startup_timeout_sec=30")
    codex = Codex(CodexConfig(config_overrides=(*SLOW_SERVER, *waiting)))
    return codex, codex.thread_start()
