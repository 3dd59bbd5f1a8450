import os

from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    gateway = f"{os.environ['ANTHROPIC_BASE_URL']}/gateway?api-version=1"
    return ClaudeAgentOptions(env={"ANTHROPIC_BASE_URL": gateway, "ANTHROPIC_CUSTOM_HEADERS": "X-Team: ci"})
