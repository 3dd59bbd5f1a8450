from pathlib import Path

from agents.sandbox import SandboxAgent
from agents.sandbox.capabilities import Capabilities, LocalDirLazySkillSource, Skills
from agents.sandbox.entries import LocalDir

from ..parts.here import here
from ..parts.started import Started


def start() -> Started:
    source = LocalDirLazySkillSource(source=LocalDir(src=Path(".agents/skills")))
    agent = SandboxAgent(name="CI", capabilities=[*Capabilities.default(), Skills(lazy_from=source)])
    return agent, {"run_config": here()}
