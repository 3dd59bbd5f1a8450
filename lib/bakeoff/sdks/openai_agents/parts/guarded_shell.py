from typing import Any

from agents import ToolInputGuardrail
from agents.sandbox.capabilities import Shell, ShellToolSet


def guarded_shell(check: ToolInputGuardrail[Any]) -> Shell:
    def guard(tools: ShellToolSet) -> None:
        for tool in filter(None, (tools.exec_command, tools.write_stdin)):
            tool.tool_input_guardrails = [check]

    return Shell(configure_tools=guard)
