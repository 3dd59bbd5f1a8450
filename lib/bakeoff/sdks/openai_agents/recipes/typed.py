from typing import Literal

from agents.sandbox import SandboxAgent
from pydantic import BaseModel

from ..parts.here import here
from ..parts.started import Started


class Verdict(BaseModel):
    category: Literal["flaky", "infra"]


def start() -> Started:
    return SandboxAgent(name="CI", output_type=Verdict), {"run_config": here()}
