import time

from openai_codex import Thread
from openai_codex.client import CodexClient
from openai_codex.generated.v2_all import ThreadLoadedListResponse
from openai_codex.models import Notification

CLIENT = CodexClient()


def start() -> tuple[CodexClient, Thread]:
    CLIENT.start()
    CLIENT.initialize()
    return CLIENT, Thread(
        CLIENT, CLIENT.thread_start({"approvalPolicy": "never", "sandbox": "workspace-write"}).thread.id
    )


def read(events: list[Notification]) -> None:
    """Once the turn has ended, and before the client is closed. Each subagent has a thread of its own."""
    for id in CLIENT.request("thread/loaded/list", {}, response_model=ThreadLoadedListResponse).data:
        while CLIENT.thread_read(id).thread.status.root.type == "active":
            time.sleep(0.1)
