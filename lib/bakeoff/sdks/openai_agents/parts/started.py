from typing import Any

from agents import Agent
from agents.run_config import RunOptions

Started = tuple[Agent, RunOptions[Any]]
