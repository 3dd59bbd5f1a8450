from typing import Any, Literal

from agents import MessageOutputItem, RunResultStreaming
from agents.sandbox import SandboxAgent
from pydantic import BaseModel

from ..parts.here import here
from ..parts.started import Started


class Verdict(BaseModel):
    category: Literal["flaky", "infra"]


def start() -> Started:
    return SandboxAgent(name="CI", output_type=Verdict), {"run_config": here()}


def read(result: RunResultStreaming) -> dict[str, Any] | None:
    """The report, unless the last message was marked as progress."""
    messages = [item.raw_item for item in result.new_items if isinstance(item, MessageOutputItem)]
    return result.final_output.model_dump() if result.final_output and messages[-1].phase != "commentary" else None
