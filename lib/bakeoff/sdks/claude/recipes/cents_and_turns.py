from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(max_budget_usd=0.1, max_turns=3, disallowed_tools=["Agent"])
