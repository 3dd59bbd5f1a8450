from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(env={"CLAUDE_CODE_MAX_RETRIES": "0"})
