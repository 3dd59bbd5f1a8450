from agents import ToolGuardrailFunctionOutput, ToolInputGuardrail, ToolInputGuardrailData
from agents.sandbox import SandboxAgent

from ..parts.guarded_shell import guarded_shell
from ..parts.here import here
from ..parts.log import log
from ..parts.started import Started


def crash(call: ToolInputGuardrailData) -> ToolGuardrailFunctionOutput:
    log(call.context.tool_name)
    raise RuntimeError("the policy has a bug")


def start() -> Started:
    return SandboxAgent(name="CI", capabilities=[guarded_shell(ToolInputGuardrail(crash))]), {"run_config": here()}
