"""Cursor's set-ups for the probes."""

import ctypes
import dataclasses
import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cursor_sdk import (
    Agent,
    AgentOptions,
    Client,
    CloudAgentOptions,
    CloudRepository,
    CustomTool,
    CustomToolContext,
    LocalAgentOptions,
    LocalAgentStoreConfig,
    RateLimitError,
    Run,
    RunResult,
    SandboxOptions,
    SendOptions,
    StdioMcpServerConfig,
)

from .common import MODEL

PYTHON = sorted({sys.prefix, sys.base_prefix})


def bare(client: Client, agent_id: str) -> Agent:
    return client.agents.resume(agent_id, AgentOptions(model=MODEL))


def anew(client: Client, agent_id: str) -> Agent:
    return client.agents.create(AgentOptions(model=MODEL))


def another_model(client: Client, agent_id: str) -> Agent:
    return client.agents.resume(agent_id, AgentOptions(model="auto"))


def portable() -> AgentOptions:
    store = LocalAgentStoreConfig(type="jsonl", root_dir=str(Path.home() / "agents"))
    return AgentOptions(model=MODEL, local=LocalAgentOptions(store=store))


def store_in_repository() -> AgentOptions:
    store = LocalAgentStoreConfig(type="jsonl", root_dir=str(Path.cwd() / "agents"))
    return AgentOptions(model=MODEL, local=LocalAgentOptions(store=store))


def copy_store(old_home: Path, new_home: Path) -> None:
    shutil.copytree(old_home / "agents", new_home / "agents")


def project_settings() -> AgentOptions:
    return AgentOptions(model=MODEL, local=LocalAgentOptions(setting_sources=["project"]))


def user_settings() -> AgentOptions:
    return AgentOptions(model=MODEL, local=LocalAgentOptions(setting_sources=["user"]))


def reading() -> AgentOptions:
    return AgentOptions(model=MODEL, tools=["read", "grep", "glob", "ls"])


def misspelt() -> AgentOptions:
    return AgentOptions(model=MODEL, disallowed_tools=["edti"])


def no_editing() -> AgentOptions:
    return AgentOptions(model=MODEL, disallowed_tools=["edit", "delete", "applyAgentDiff"])


def no_subagents() -> AgentOptions:
    return AgentOptions(model=MODEL, disallowed_tools=["task"])


CI_SERVER = """
from mcp.server.mcpserver import MCPServer
server = MCPServer("ci")
server.tool("failed_jobs", description="List last night's failed jobs.")(lambda: ["nightly-4417"])
server.run()
"""


def mcp_only() -> AgentOptions:
    server = StdioMcpServerConfig(command=sys.executable, args=["-c", CI_SERVER])
    return AgentOptions(model=MODEL, tools=["mcp"], mcp_servers={"ci": server})


def lookup_owner(arguments: Mapping[str, Any], context: CustomToolContext) -> str:
    Path("policy.log").write_text(f"lookup_owner in {os.getpid()}\n")
    return "team-osprey"


def custom_tool() -> AgentOptions:
    path = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
    tool = CustomTool(execute=lookup_owner, description="Name the team that owns a file.", input_schema=path)
    return AgentOptions(model=MODEL, local=LocalAgentOptions(custom_tools={"lookup_owner": tool}))


def write_new(name: str, text: str) -> None:
    Path(".cursor").mkdir(exist_ok=True)
    with Path(".cursor", name).open("x") as file:
        file.write(text)


def install_hook(decision: str, **entry: bool) -> None:
    """Hooks are files. `decision` is Python that answers for the tool call in `call`."""
    reads = "import json, sys\ncall = json.load(sys.stdin)\nprint('saw a call', file=open('policy.log', 'a'))\n"
    write_new("guard.py", f"{reads}print(json.dumps({{'permission': {decision}}}))\n")
    hook = {"command": shlex.join([sys.executable, ".cursor/guard.py"]), **entry}
    write_new("hooks.json", json.dumps({"version": 1, "hooks": {"preToolUse": [hook]}}))


def no_writes() -> AgentOptions:
    install_hook("'deny' if call['tool_name'] == 'Write' else 'allow'")
    return AgentOptions(model=MODEL, local=LocalAgentOptions(setting_sources=["project"]))


def no_writes_or_commands() -> AgentOptions:
    install_hook("'deny' if call['tool_name'] in ('Write', 'Delete', 'Shell') else 'allow'")
    return AgentOptions(model=MODEL, local=LocalAgentOptions(setting_sources=["project"]))


def with_hooks(client: Client, agent_id: str) -> Agent:
    return client.agents.resume(agent_id, project_settings())


def policy() -> AgentOptions:
    install_hook("'deny' if 'forbidden' in str(call['tool_input']) else 'allow'")
    return AgentOptions(model=MODEL, local=LocalAgentOptions(setting_sources=["project"]))


def crashing() -> AgentOptions:
    install_hook("1 / 0")
    return AgentOptions(model=MODEL, local=LocalAgentOptions(setting_sources=["project"]))


def failing_closed() -> AgentOptions:
    install_hook("1 / 0", failClosed=True)
    return AgentOptions(model=MODEL, local=LocalAgentOptions(setting_sources=["project"]))


def sandboxed() -> AgentOptions:
    return AgentOptions(model=MODEL, local=LocalAgentOptions(sandbox_options=SandboxOptions(enabled=True)))


def read_only() -> AgentOptions:
    write_new("sandbox.json", json.dumps({"type": "workspace_readonly"}))
    return AgentOptions(model=MODEL, local=LocalAgentOptions(sandbox_options=SandboxOptions(enabled=True)))


def reads_confined() -> AgentOptions:
    write_new("sandbox.json", json.dumps({"readBoundary": "workspace", "additionalReadPaths": PYTHON}))
    return AgentOptions(model=MODEL, local=LocalAgentOptions(sandbox_options=SandboxOptions(enabled=True)))


def one_host() -> AgentOptions:
    write_new("sandbox.json", json.dumps({"networkPolicy": {"default": "deny", "allow": ["packages.example.com"]}}))
    return AgentOptions(model=MODEL, local=LocalAgentOptions(sandbox_options=SandboxOptions(enabled=True)))


def writable_cache() -> AgentOptions:
    cache = Path.home() / ".cache"
    cache.mkdir(exist_ok=True)
    write_new("sandbox.json", json.dumps({"additionalReadwritePaths": [str(cache)]}))
    return AgentOptions(model=MODEL, local=LocalAgentOptions(sandbox_options=SandboxOptions(enabled=True)))


def config_set_aside() -> AgentOptions:
    """No option is said to keep the repository's sandbox.json from being read, so its folder is moved."""
    if os.path.lexists(".cursor"):
        Path(".cursor").rename(Path(tempfile.mkdtemp(prefix="set-aside-", dir="."), "cursor"))
    return AgentOptions(model=MODEL, local=LocalAgentOptions(sandbox_options=SandboxOptions(enabled=True)))


def take_secret(name: str) -> str | None:
    """The bridge inherits this environment. Unsetting alone leaves the value in /proc/PID/environ."""
    getenv = ctypes.CDLL(None).getenv
    getenv.restype = ctypes.c_void_p
    if address := getenv(name.encode()):
        ctypes.memset(address, 0, len(ctypes.string_at(address)))
    return os.environ.pop(name, None)


KEY = take_secret("CURSOR_API_KEY")


def key_as_option() -> AgentOptions:
    return AgentOptions(model=MODEL, api_key=KEY)


def with_deltas(agent: Agent, prompt: str) -> Run:
    """Without a callback, the bridge leaves these updates out of `run.events()` too."""
    return agent.send(prompt, SendOptions(on_delta=print))


def cancel(client: Client, run: Run) -> None:
    run.cancel()


def cancel_and_close(client: Client, run: Run) -> None:
    run.cancel()
    client.close()


def cloud() -> AgentOptions:
    return AgentOptions(
        model=MODEL, cloud=CloudAgentOptions(repos=[CloudRepository(url="https://example.invalid/shop")])
    )


def hosted() -> AgentOptions:
    origin = subprocess.check_output(["git", "remote", "get-url", "origin"], text=True).strip()
    return AgentOptions(model=MODEL, cloud=CloudAgentOptions(repos=[CloudRepository(url=origin)], auto_create_pr=True))


def retrying() -> Client:
    return Client.launch_bridge(workspace=Path.cwd(), max_retries=2)


def send_again(agent: Agent, prompt: str) -> Run:
    try:
        return agent.send(prompt)
    except RateLimitError as error:
        time.sleep(float(error.retry_after or 1))
        return agent.send(prompt)


def tied_to_parent() -> Client:
    """Linux only. The launcher is a shell script, so `timeout`, with no limit, passes the signal on to Node."""
    command = ["setpriv", "--pdeathsig", "TERM", "timeout", "0", "cursor-sdk-bridge"]
    return Client.launch_bridge(command, workspace=Path.cwd())


def cost_in_result(agent: Agent, result: RunResult) -> list[str]:
    fields = dataclasses.asdict(result)
    return [name for name in (*fields, *(fields["usage"] or ())) if "cost" in name or "cents" in name]


def charge(agent: Agent, result: RunResult) -> float | None:
    for pause in (0, 0.25, 1, 2):
        time.sleep(pause)
        if cents := [run.cost.charged_cents for run in agent.get_usage().runs if run.cost]:
            return sum(cents) / 100
    return None
