from typing import Literal

from agents import ItemHelpers, MessageOutputItem, RunResultStreaming
from agents.sandbox import SandboxAgent
from pydantic import BaseModel

from ..parts.here import here
from ..parts.started import Started


class Verdict(BaseModel):
    category: Literal["flaky", "infra"]


def start() -> Started:
    return SandboxAgent(name="CI", output_type=Verdict), {"run_config": here()}


def read(result: RunResultStreaming) -> object:
    first = next(item for item in result.new_items if isinstance(item, MessageOutputItem))
    return Verdict.model_validate_json(ItemHelpers.text_message_output(first)).model_dump()
