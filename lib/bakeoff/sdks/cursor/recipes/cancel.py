from cursor_sdk import AgentOptions, Client, Run

from ..parts.model import MODEL


def start() -> AgentOptions:
    return AgentOptions(model=MODEL)


def cancel(client: Client, run: Run) -> None:
    run.cancel()
