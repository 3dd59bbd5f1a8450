import os

from claude_agent_sdk import ClaudeAgentOptions


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        env={
            "CLAUDE_CODE_USE_BEDROCK": "1",
            "AWS_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_BEARER_TOKEN_BEDROCK": os.environ["ANTHROPIC_API_KEY"],
            "ANTHROPIC_BEDROCK_BASE_URL": os.environ["ANTHROPIC_BASE_URL"],
        }
    )
