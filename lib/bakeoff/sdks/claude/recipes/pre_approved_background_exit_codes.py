import re

from claude_agent_sdk import ClaudeAgentOptions, Message, TaskNotificationMessage


def start() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(allowed_tools=["Bash", "Read", "Write"])


def read(messages: list[Message]) -> list[int]:
    summaries = [m.summary for m in messages if isinstance(m, TaskNotificationMessage)]
    # The summary quotes the command first, so only its end is to be trusted.
    return [int(found[1]) for summary in summaries if (found := re.search(r"exit code (\d+)\)?$", summary))]
