"""An MCP server with one tool, for mcp_use_triage.py. It confines nothing."""

import json
import subprocess

from mcp.server.fastmcp import FastMCP

SECONDS = 600
server = FastMCP("shell", log_level="WARNING")


@server.tool()
def shell(command: str) -> str:
    """Run a shell command in the repository."""
    # The server's own standard input carries the protocol.
    done = subprocess.run(command, shell=True, input="", capture_output=True, errors="replace", timeout=SECONDS)
    return json.dumps({"exit_code": done.returncode, "stdout": done.stdout, "stderr": done.stderr})


if __name__ == "__main__":
    server.run()
