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
