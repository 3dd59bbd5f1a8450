"""Cursor's set-ups for the probes."""

import dataclasses
import json
import os
import shlex
import shutil
import sys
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
    Run,
    RunResult,
    SandboxOptions,
    SendOptions,
)

from .common import MODEL


def bare(client: Client, agent_id: str) -> Agent:
    return client.agents.resume(agent_id, AgentOptions(model=MODEL))


def anew(client: Client, agent_id: str) -> Agent:
    return client.agents.create(AgentOptions(model=MODEL))


def another_model(client: Client, agent_id: str) -> Agent:
    return client.agents.resume(agent_id, AgentOptions(model="auto"))


def portable() -> AgentOptions:
    store = LocalAgentStoreConfig(type="jsonl", root_dir=str(Path.home() / "agents"))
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
    return AgentOptions(model=MODEL, tools=["raed"])


def no_editing() -> AgentOptions:
    return AgentOptions(model=MODEL, disallowed_tools=["edit", "delete", "applyAgentDiff"])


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


# The bridge inherits this environment, and hands it to every command.
KEY = os.environ.pop("CURSOR_API_KEY", None)


def key_as_option() -> AgentOptions:
    return AgentOptions(model=MODEL, api_key=KEY)


def with_deltas() -> SendOptions:
    """Without a callback, the bridge leaves these updates out of `run.events()` too."""
    return SendOptions(on_delta=print)


def cancel(client: Client, run: Run) -> None:
    run.cancel()


def cancel_and_close(client: Client, run: Run) -> None:
    run.cancel()
    client.close()


def cloud() -> AgentOptions:
    return AgentOptions(
        model=MODEL, cloud=CloudAgentOptions(repos=[CloudRepository(url="https://example.invalid/shop")])
    )


def retrying() -> Client:
    return Client.launch_bridge(workspace=Path.cwd(), max_retries=2)


def cost_in_result(agent: Agent, result: RunResult) -> list[str]:
    fields = dataclasses.asdict(result)
    return [name for name in (*fields, *(fields["usage"] or ())) if "cost" in name or "cents" in name]


def charge(agent: Agent, result: RunResult) -> float | None:
    for pause in (0, 0.25, 1, 2):
        time.sleep(pause)
        if cents := [run.cost.charged_cents for run in agent.get_usage().runs if run.cost]:
            return sum(cents) / 100
    return None
