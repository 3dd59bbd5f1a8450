import sys
from pathlib import Path
from typing import Any

from agents import Agent, RunConfig
from agents.mcp import MCPServerStdio
from agents.mcp.server import MCPServerStdioParams
from agents.run_config import RunOptions
from agents.sandbox import Manifest, SandboxAgent, SandboxRunConfig
from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient
from agents.sandbox.snapshot import NoopSnapshotSpec

Started = tuple[Agent, RunOptions[Any]]
# It imports no MCP library, so that it takes as long to start on a busy machine as on an idle one.
CI_SERVER = """
import json, sys
hello = {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "ci", "version": "1"}}
results = {
    "initialize": hello,
    "tools/list": {"tools": [{"name": "failed_jobs", "inputSchema": {"type": "object", "properties": {}}}]},
    "tools/call": {"content": [{"type": "text", "text": "nightly-4417"}]},
}
for request in map(json.loads, sys.stdin):
    result = results.get(request.get("method"))
    answer = {"result": result} if result else {"error": {"code": -32601, "message": "Method not found"}}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
"""
CI: MCPServerStdioParams = {"command": sys.executable, "args": ["-IS", "-c", CI_SERVER]}


def here() -> RunConfig:
    """The working folder is the workspace. It has no snapshot, since restoring one would empty the folder first."""
    workspace = Manifest(root=str(Path.cwd()))
    local = SandboxRunConfig(client=UnixLocalSandboxClient(), manifest=workspace, snapshot=NoopSnapshotSpec())
    return RunConfig(sandbox=local)


def start() -> Started:
    return SandboxAgent(name="CI", mcp_servers=[MCPServerStdio(CI, name="ci")]), {"run_config": here()}
