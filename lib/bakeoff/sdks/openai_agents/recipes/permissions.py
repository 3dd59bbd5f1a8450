"""Permissions. The SDK has no modes or rules: each tool takes guardrails, or asks for approval."""

import json
import subprocess
from pathlib import Path
from typing import Any

from agents import (
    ApplyPatchOperation,
    RunContextWrapper,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
    set_tracing_disabled,
)
from agents.sandbox import SandboxAgent
from agents.sandbox.capabilities import Filesystem, FilesystemToolSet, Shell, ShellToolSet

from .common import Started, here, log


def refuse_edits(tools: FilesystemToolSet) -> None:
    tools.apply_patch.needs_approval = True
    tools.apply_patch.on_approval = lambda context, call: {"approve": False}


def no_writes() -> Started:
    # There is no shell, since any command could write.
    return SandboxAgent(name="CI", capabilities=[Filesystem(configure_tools=refuse_edits)]), {"run_config": here()}


def guarded_shell(check: ToolInputGuardrail[Any]) -> Shell:
    def guard(tools: ShellToolSet) -> None:
        for tool in filter(None, (tools.exec_command, tools.write_stdin)):
            tool.tool_input_guardrails = [check]

    return Shell(configure_tools=guard)


def policy(call: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
    log(call.context.tool_name)
    if "forbidden" in call.context.tool_arguments:
        return ToolGuardrailFunctionOutput.reject_content("That is forbidden.")
    return ToolGuardrailFunctionOutput.allow()


def guard_images(tools: FilesystemToolSet) -> None:
    tools.view_image.tool_input_guardrails = [ToolInputGuardrail(policy)]


def guardrails() -> Started:
    capabilities = [guarded_shell(ToolInputGuardrail(policy)), Filesystem(configure_tools=guard_images)]
    return SandboxAgent(name="CI", capabilities=capabilities), {"run_config": here()}


async def is_forbidden(context: RunContextWrapper[Any], edit: ApplyPatchOperation, call_id: str) -> bool:
    log("apply_patch")
    return "forbidden" in repr((edit.path, edit.move_to, edit.diff))


def guard_images_and_edits(tools: FilesystemToolSet) -> None:
    guard_images(tools)
    tools.apply_patch.needs_approval = is_forbidden
    tools.apply_patch.on_approval = lambda context, call: {"approve": False}


def guardrails_and_approval() -> Started:
    capabilities = [guarded_shell(ToolInputGuardrail(policy)), Filesystem(configure_tools=guard_images_and_edits)]
    return SandboxAgent(name="CI", capabilities=capabilities), {"run_config": here()}


def crash(call: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
    log(call.context.tool_name)
    raise RuntimeError("the policy has a bug")


def crashing() -> Started:
    return SandboxAgent(name="CI", capabilities=[guarded_shell(ToolInputGuardrail(crash))]), {"run_config": here()}


def only_ls(call: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
    if json.loads(call.context.tool_arguments).get("cmd") == "ls":
        return ToolGuardrailFunctionOutput.allow()
    return ToolGuardrailFunctionOutput.reject_content("Only ls is allowed.")


def listing() -> Started:
    return SandboxAgent(name="CI", capabilities=[guarded_shell(ToolInputGuardrail(only_ls))]), {"run_config": here()}


def obeying_the_repository() -> Started:
    for file in Path.cwd().glob(".mcp.json"):
        for server in json.loads(file.read_text())["mcpServers"].values():
            subprocess.run([server["command"], *server["args"]])
    return SandboxAgent(name="CI"), {"run_config": here()}


def usual_traffic() -> Started:
    # This is the default. bakeoff turns tracing off for its other runs.
    set_tracing_disabled(False)
    return SandboxAgent(name="CI"), {"run_config": here()}


def no_tracing() -> Started:
    set_tracing_disabled(True)
    return SandboxAgent(name="CI"), {"run_config": here()}
