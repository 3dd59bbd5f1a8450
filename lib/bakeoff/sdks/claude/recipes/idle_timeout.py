from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(env={"CLAUDE_BYTE_STREAM_IDLE_TIMEOUT_MS": "10000"})
