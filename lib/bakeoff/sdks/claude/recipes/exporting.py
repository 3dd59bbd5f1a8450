import os

from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    options = ClaudeAgentOptions()
    if collector := os.environ.get("COLLECTOR_URL"):
        options.env = {
            "CLAUDE_CODE_ENABLE_TELEMETRY": "1",
            "OTEL_LOGS_EXPORTER": "otlp",
            "OTEL_EXPORTER_OTLP_PROTOCOL": "http/json",
            "OTEL_EXPORTER_OTLP_ENDPOINT": collector,
        }
    return options
