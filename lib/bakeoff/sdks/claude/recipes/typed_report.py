from claude_agent_sdk import ClaudeAgentOptions

from ..parts.schema import SCHEMA


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(output_format={"type": "json_schema", "schema": SCHEMA})
