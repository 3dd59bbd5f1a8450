from pathlib import Path
from typing import Any

from agents import (
    Agent,
    ApplyPatchOperation,
    RunConfig,
    RunContextWrapper,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
)
from agents.run_config import RunOptions
from agents.sandbox import Manifest, SandboxAgent, SandboxRunConfig
from agents.sandbox.capabilities import Filesystem, FilesystemToolSet, Shell, ShellToolSet
from agents.sandbox.sandboxes.unix_local import UnixLocalSandboxClient
from agents.sandbox.snapshot import NoopSnapshotSpec

Started = tuple[Agent, RunOptions[Any]]


def guarded_shell(check: ToolInputGuardrail[Any]) -> Shell:
    def guard(tools: ShellToolSet) -> None:
        for tool in filter(None, (tools.exec_command, tools.write_stdin)):
            tool.tool_input_guardrails = [check]

    return Shell(configure_tools=guard)


def log(line: str) -> None:
    with Path("policy.log").open("a") as file:
        print(line, file=file)


def policy(call: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
    log(call.context.tool_name)
    if "forbidden" in call.context.tool_arguments:
        return ToolGuardrailFunctionOutput.reject_content("That is forbidden.")
    return ToolGuardrailFunctionOutput.allow()


def guard_images(tools: FilesystemToolSet) -> None:
    tools.view_image.tool_input_guardrails = [ToolInputGuardrail(policy)]


async def is_forbidden(context: RunContextWrapper[Any], edit: ApplyPatchOperation, call_id: str) -> bool:
    log("apply_patch")
    return "forbidden" in repr((edit.path, edit.move_to, edit.diff))


def guard_images_and_edits(tools: FilesystemToolSet) -> None:
    guard_images(tools)
    tools.apply_patch.needs_approval = is_forbidden
    tools.apply_patch.on_approval = lambda context, call: {"approve": False}


def here() -> RunConfig:
    """The working folder is the workspace. It has no snapshot, since restoring one would empty the folder first."""
    workspace = Manifest(root=str(Path.cwd()))
    local = SandboxRunConfig(client=UnixLocalSandboxClient(), manifest=workspace, snapshot=NoopSnapshotSpec())
    return RunConfig(sandbox=local)


def start() -> Started:
    capabilities = [guarded_shell(ToolInputGuardrail(policy)), Filesystem(configure_tools=guard_images_and_edits)]
    return SandboxAgent(name="CI", capabilities=capabilities), {"run_config": here()}
