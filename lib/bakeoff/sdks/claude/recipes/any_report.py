from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(output_format={"type": "json_schema", "schema": {"type": "object"}})
