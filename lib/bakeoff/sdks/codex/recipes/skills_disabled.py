from typing import Any

from openai_codex import Codex, Thread
from openai_codex.client import CodexClient
from pydantic import RootModel


def start() -> tuple[Codex, Thread]:
    with CodexClient() as client:
        client.initialize()
        listed = client.request("skills/list", {}, response_model=RootModel[dict[str, Any]]).root
    paths = [skill["path"] for entry in listed["data"] for skill in entry["skills"] if skill["scope"] == "repo"]
    codex = Codex()
    return codex, codex.thread_start(config={"skills.config": [{"path": path, "enabled": False} for path in paths]})
