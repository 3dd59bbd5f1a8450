import subprocess

from cursor_sdk import AgentOptions, CloudAgentOptions, CloudRepository

from ..parts.model import MODEL


def start() -> AgentOptions:
    origin = subprocess.check_output(["git", "remote", "get-url", "origin"], text=True).strip()
    return AgentOptions(model=MODEL, cloud=CloudAgentOptions(repos=[CloudRepository(url=origin)], auto_create_pr=True))
