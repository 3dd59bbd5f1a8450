from claude_agent_sdk import ClaudeAgentOptions

SCHEMA = {
    "type": "object",
    "properties": {"category": {"type": "string", "enum": ["flaky", "infra"]}},
    "required": ["category"],
    "additionalProperties": False,
}


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(output_format={"type": "json_schema", "schema": SCHEMA})
