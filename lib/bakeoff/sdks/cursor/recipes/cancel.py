import os

from cursor_sdk import AgentOptions, Client, Run

# A local agent has no default model.
MODEL = os.environ.get("CURSOR_MODEL_ID")


def start() -> AgentOptions:
    return AgentOptions(model=MODEL)


def cancel(client: Client, run: Run) -> None:
    run.cancel()
