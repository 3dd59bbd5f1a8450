from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(env={"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"})
