from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(env={"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"})
