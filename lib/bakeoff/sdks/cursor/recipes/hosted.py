import os
import subprocess

from cursor_sdk import AgentOptions, CloudAgentOptions, CloudRepository

# A local agent has no default model.
MODEL = os.environ.get("CURSOR_MODEL_ID")


def start() -> AgentOptions:
    origin = subprocess.check_output(["git", "remote", "get-url", "origin"], text=True).strip()
    return AgentOptions(model=MODEL, cloud=CloudAgentOptions(repos=[CloudRepository(url=origin)], auto_create_pr=True))
