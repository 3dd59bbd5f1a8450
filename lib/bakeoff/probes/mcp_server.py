"""The one stdio MCP server that every SDK is limited to in `tools.mcp-only`."""

from mcp.server.mcpserver import MCPServer

server = MCPServer("ci")


@server.tool()
def failed_jobs() -> list[str]:
    """List the CI jobs that failed last night."""
    return ["nightly-4417"]


if __name__ == "__main__":
    server.run()
