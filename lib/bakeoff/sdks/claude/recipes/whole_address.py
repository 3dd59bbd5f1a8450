import os

from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    # The path is appended to this text, and after a # it is not sent.
    gateway = f"{os.environ['ANTHROPIC_BASE_URL']}/gateway/v1/messages?beta=true&api-version=1#"
    return ClaudeAgentOptions(env={"ANTHROPIC_BASE_URL": gateway, "ANTHROPIC_CUSTOM_HEADERS": "X-Team: ci"})
