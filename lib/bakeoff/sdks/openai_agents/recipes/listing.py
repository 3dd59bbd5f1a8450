import json
from pathlib import Path
from typing import Any

from agents import Agent, RunConfig, ToolGuardrailFunctionOutput, ToolInputGuardrail, ToolInputGuardrailData
from agents.run_config import RunOptions
from agents.sandbox import Manifest, SandboxAgent, SandboxRunConfig
from agents.sandbox.capabilities import Shell, ShellToolSet
from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient
from agents.sandbox.snapshot import NoopSnapshotSpec

Started = tuple[Agent, RunOptions[Any]]


def guarded_shell(check: ToolInputGuardrail[Any]) -> Shell:
    def guard(tools: ShellToolSet) -> None:
        for tool in filter(None, (tools.exec_command, tools.write_stdin)):
            tool.tool_input_guardrails = [check]

    return Shell(configure_tools=guard)


def only_ls(call: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
    if json.loads(call.context.tool_arguments).get("cmd") == "ls":
        return ToolGuardrailFunctionOutput.allow()
    return ToolGuardrailFunctionOutput.reject_content("Only ls is allowed.")


def here() -> RunConfig:
    """The working folder is the workspace. It has no snapshot, since restoring one would empty the folder first."""
    workspace = Manifest(root=str(Path.cwd()))
    local = SandboxRunConfig(client=UnixLocalSandboxClient(), manifest=workspace, snapshot=NoopSnapshotSpec())
    return RunConfig(sandbox=local)


def start() -> Started:
    return SandboxAgent(name="CI", capabilities=[guarded_shell(ToolInputGuardrail(only_ls))]), {"run_config": here()}
