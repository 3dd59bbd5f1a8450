from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    # Empty is the default. bakeoff sets this variable for its other runs.
    return ClaudeAgentOptions(env={"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": ""})
