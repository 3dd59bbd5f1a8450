"""What several dimensions use."""

import json
import os
from importlib import metadata
from pathlib import Path
from typing import Any

from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox, Thread, TurnHandle
from openai_codex.client import CodexClient
from openai_codex.models import JsonObject
from pydantic import RootModel


def start() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start()


def turn(thread: Thread, prompt: str) -> TurnHandle:
    return thread.turn(prompt)


def main(prompt: str) -> None:
    codex, thread = start()
    with codex:
        print(turn(thread, prompt).run().final_response)


def by_id(thread_id: str) -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_resume(
        thread_id,
    )


def read_only() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start(sandbox=Sandbox.read_only, approval_mode=ApprovalMode.deny_all)


def workspace_write() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write, approval_mode=ApprovalMode.deny_all)


def full_access() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start(sandbox=Sandbox.full_access, approval_mode=ApprovalMode.deny_all)


SCHEMA: JsonObject = {
    "type": "object",
    "properties": {"category": {"type": "string", "enum": ["flaky", "infra"]}},
    "required": ["category"],
    "additionalProperties": False,
}


def typed_turn(thread: Thread, prompt: str) -> TurnHandle:
    return thread.turn(prompt, output_schema=SCHEMA)


# Switches that take tools away. `apply_patch` has none.
FEWER_TOOLS = (
    "agents.enabled=false",
    "features.multi_agent=false",
    "features.goals=false",
    "features.sleep_tool=false",
    "features.view_image=false",
    "tools.experimental_request_user_input.enabled=false",
    'web_search="disabled"',
)
# The built-in provider ignores the key's variable, and logging in leaves the key in a file that the agent can read.
PROVIDER = (
    'model_provider="ci"',
    'model_providers.ci.name="ci"',
    f"model_providers.ci.base_url={json.dumps(os.environ.get('OPENAI_BASE_URL', 'https://api.openai.com/v1'))}",
    'model_providers.ci.wire_api="responses"',
    'model_providers.ci.env_key="CODEX_API_KEY"',
    # Plugins are fetched from outside hosts at start-up.
    "features.plugins=false",
)


def in_own_home(files: dict[str, str]) -> Codex:
    """With a CODEX_HOME for this program alone, so that yours stays as it is."""
    home = Path.home() / ".codex-ci"
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    return Codex(CodexConfig(config_overrides=PROVIDER, env={"CODEX_HOME": str(home)}))


def codex_binary() -> str:
    return str(metadata.distribution("openai-codex-cli-bin").locate_file("codex_cli_bin/bin/codex"))


def low_level(client: CodexClient, arguments: JsonObject) -> tuple[CodexClient, Thread]:
    """Approval callbacks and in-process tools exist only on this client, where arguments have their wire names."""
    client.start()
    client.initialize()
    return client, Thread(client, client.thread_start(arguments).thread.id)


def decline_writes(method: str, request: JsonObject | None) -> JsonObject:
    command = str((request or {}).get("command"))
    # Under this policy, an accepted command may run outside the sandbox.
    return {"decision": "accept" if command.endswith(" ls") else "decline"}


def deciding_each_call() -> tuple[CodexClient, Thread]:
    client = CodexClient(approval_handler=decline_writes)
    return low_level(client, {"approvalPolicy": "untrusted", "sandbox": "workspace-write"})


def log(line: str) -> None:
    with Path("policy.log").open("a") as file:
        print(line, file=file)


def trusted_hooks(config: CodexConfig) -> JsonObject:
    """A hook is skipped, silently, until its hash is recorded as trusted."""
    with CodexClient(config) as client:
        client.initialize()
        listed = client.request("hooks/list", {}, response_model=RootModel[dict[str, Any]]).root
    hooks = [hook for entry in listed["data"] for hook in entry["hooks"]]
    return {"hooks.state": {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}}
