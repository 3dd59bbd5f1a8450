import re

from agents import RunResultStreaming, ToolCallOutputItem
from agents.sandbox import SandboxAgent

from ..parts.here import here
from ..parts.started import Started


def start() -> Started:
    return SandboxAgent(name="CI"), {"run_config": here(), "max_turns": None}


def read(result: RunResultStreaming) -> list[int]:
    outputs = " ".join(str(item.output) for item in result.new_items if isinstance(item, ToolCallOutputItem))
    return [int(code) for code in re.findall(r"Process exited with code (\d+)", outputs)]
