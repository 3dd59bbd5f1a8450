import json

from agents import ToolGuardrailFunctionOutput, ToolInputGuardrail, ToolInputGuardrailData
from agents.sandbox import SandboxAgent

from ..parts.guarded_shell import guarded_shell
from ..parts.here import here
from ..parts.started import Started


def only_ls(call: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
    if json.loads(call.context.tool_arguments).get("cmd") == "ls":
        return ToolGuardrailFunctionOutput.allow()
    return ToolGuardrailFunctionOutput.reject_content("Only ls is allowed.")


def start() -> Started:
    return SandboxAgent(name="CI", capabilities=[guarded_shell(ToolInputGuardrail(only_ls))]), {"run_config": here()}
