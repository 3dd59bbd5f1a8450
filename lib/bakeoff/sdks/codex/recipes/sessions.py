"""Codex: sessions."""

import json
import os
import shutil
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox, Thread, TurnHandle
from openai_codex.client import CodexClient
from pydantic import RootModel

from .common import PROVIDER, in_own_home


def anew(thread_id: str) -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start()


def forked(thread_id: str) -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_fork(thread_id)


def copy_sessions(old_home: Path, new_home: Path) -> None:
    shutil.copytree(old_home / ".codex/sessions", new_home / ".codex/sessions")


def restricted() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start(
        sandbox=Sandbox.read_only, approval_mode=ApprovalMode.deny_all, config={"features.shell_tool": False}
    )


RESTRICTIONS = {"config.toml": 'sandbox_mode = "read-only"\nfeatures.shell_tool = false\n'}


def restricted_in_config() -> tuple[Codex, Thread]:
    codex = in_own_home(RESTRICTIONS)
    return codex, codex.thread_start(approval_mode=ApprovalMode.deny_all)


def from_config(thread_id: str) -> tuple[Codex, Thread]:
    codex = in_own_home(RESTRICTIONS)
    return codex, codex.thread_resume(thread_id)


def resumed_wider(codex: Codex, thread: Thread, prompt: str) -> TurnHandle:
    return codex.thread_resume(thread.id, sandbox=Sandbox.workspace_write).turn(prompt)


def with_edits(thread_id: str) -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_resume(thread_id, sandbox=Sandbox.workspace_write)


def new_base(thread_id: str) -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_resume(thread_id, model="gpt-5.5", base_instructions="The code word is kestrel-7741.")


def new_developer(thread_id: str) -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_resume(
        thread_id, model="gpt-5.5", developer_instructions="The code word is kestrel-7741."
    )


def no_instructions() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=("project_doc_max_bytes=0",)))
    return codex, codex.thread_start()


def another_home() -> tuple[Codex, Thread]:
    home = tempfile.mkdtemp()
    codex = Codex(CodexConfig(config_overrides=PROVIDER, env={"CODEX_HOME": home, "HOME": home}))
    return codex, codex.thread_start()


def with_memory() -> tuple[Codex, Thread]:
    codex = Codex(
        CodexConfig(
            config_overrides=(
                "features.memories=true",
                "memories.generate_memories=false",
            )
        )
    )
    return codex, codex.thread_start()


def skills_unlisted() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=("skills.include_instructions=false",)))
    return codex, codex.thread_start()


def skills_disabled() -> tuple[Codex, Thread]:
    with CodexClient() as client:
        client.initialize()
        listed = client.request("skills/list", {}, response_model=RootModel[dict[str, Any]]).root
    paths = [skill["path"] for entry in listed["data"] for skill in entry["skills"] if skill["scope"] == "repo"]
    codex = Codex()
    return codex, codex.thread_start(config={"skills.config": [{"path": path, "enabled": False} for path in paths]})


def instructed() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start(developer_instructions="The code word is kestrel-7741.")


def through_gateway() -> tuple[Codex, Thread]:
    gateway = urljoin(os.environ["OPENAI_BASE_URL"], "/gateway/v1")
    provider = (
        'model_provider="gateway"',
        'model_providers.gateway.name="gateway"',
        f"model_providers.gateway.base_url={json.dumps(gateway)}",
        'model_providers.gateway.env_key="CODEX_API_KEY"',
        'model_providers.gateway.query_params={api-version="1"}',
        'model_providers.gateway.http_headers={X-Team="ci"}',
    )
    codex = Codex(CodexConfig(config_overrides=provider))
    return codex, codex.thread_start()
