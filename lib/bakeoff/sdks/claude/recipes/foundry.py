import os

from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        env={
            "CLAUDE_CODE_USE_FOUNDRY": "1",
            "ANTHROPIC_FOUNDRY_API_KEY": os.environ["ANTHROPIC_API_KEY"],
            "ANTHROPIC_FOUNDRY_BASE_URL": os.environ["ANTHROPIC_BASE_URL"] + "/anthropic",
        }
    )
