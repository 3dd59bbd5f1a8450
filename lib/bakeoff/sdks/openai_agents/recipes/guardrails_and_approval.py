from typing import Any

from agents import (
    ApplyPatchOperation,
    RunContextWrapper,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    ToolInputGuardrailData,
)
from agents.sandbox import SandboxAgent
from agents.sandbox.capabilities import Filesystem, FilesystemToolSet

from ..parts.guarded_shell import guarded_shell
from ..parts.here import here
from ..parts.log import log
from ..parts.started import Started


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


def start() -> Started:
    capabilities = [guarded_shell(ToolInputGuardrail(policy)), Filesystem(configure_tools=guard_images_and_edits)]
    return SandboxAgent(name="CI", capabilities=capabilities), {"run_config": here()}
