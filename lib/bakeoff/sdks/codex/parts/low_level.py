from openai_codex import Thread
from openai_codex.client import CodexClient
from openai_codex.models import JsonObject


def low_level(client: CodexClient, arguments: JsonObject) -> tuple[CodexClient, Thread]:
    """Approval callbacks and in-process tools exist only on this client, where arguments have their wire names."""
    client.start()
    client.initialize()
    return client, Thread(client, client.thread_start(arguments).thread.id)
