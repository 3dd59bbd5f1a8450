# /// script
# requires-python = ">=3.11"
# dependencies = [
#   "openai-codex==0.173.0", "jsonschema>=4", "kingfisher-secret-scanner==1.5.0", "httpx2[socks]>=2.18,<3",
# ]
# ///
"""An agent for CI on the Codex SDK. It does the task in PROMPT, below, and prints the report as JSON.

    uv run FILE --repo DIR --log FILE --test-command CMD

It needs CODEX_API_KEY or OPENAI_API_KEY. Codex reports no dollars, so the limits are turns and time.
With no valid report it prints none, and exits with 1. It works in a throwaway copy of DIR.
A comment such as `permissions.keys-hidden` names the bakeoff probe behind a guard. After a change, run `bakeoff check`.
"""

import json
import os
import subprocess
import sys
import threading
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

from openai_codex import ApprovalMode, Codex, CodexConfig, Thread, TurnHandle

from ..shared_starter import command_line, folders
from ..triage_task import ALLOWED_HOSTS, SCHEMA

MODEL: str | None = None
EFFORT = "medium"
MAX_TURNS = 30
SECONDS = 600
KEPT = r"OPENAI_BASE_URL|(CODEX|OPENAI)_API_KEY"
ENDPOINT = ("OPENAI_BASE_URL", "https://api.openai.com/v1")


def quoted(text: object) -> str:
    return json.dumps(str(text), ensure_ascii=False)


def installation() -> Path:
    return Path(str(metadata.distribution("openai-codex-cli-bin").locate_file("codex_cli_bin"))).resolve()


def confine(seen: dict[str, Any]) -> tuple[str, ...]:
    # permissions.outside-write-blocked, permissions.credentials-unreadable, permissions.outside-read-blocked
    # permissions.missing-sandbox-stops needs no option: without its sandbox, Codex runs no command.
    # Codex starts its own binary inside the sandbox, and `uv run` installs it away from the toolchains.
    access = dict.fromkeys([":minimal", str(installation()), *seen["readable"]], "read")
    access |= dict.fromkeys(seen["hidden"], "deny") | dict.fromkeys(seen["writable"], "write")
    return (
        'default_permissions="ci"',
        "permissions.ci.filesystem={" + ",".join(f'{quoted(path)}="{mode}"' for path, mode in access.items()) + "}",
        # permissions.network-blocked: commands get a network of their own, and a proxy for ALLOWED_HOSTS. With the
        # network simply off, permissions.tests-can-listen and permissions.tests-can-use-threads would fail.
        "permissions.ci.network.enabled=true",
        "features.network_proxy=true",
        # permissions.one-host-allowed
        "permissions.ci.network.domains={" + ",".join(f'{quoted(host)}="allow"' for host in ALLOWED_HOSTS) + "}",
        # Tests use sockets of their own, and no other is within reach.
        f"permissions.ci.network.dangerously_allow_all_unix_sockets={json.dumps(sys.platform == 'linux')}",
        f"shell_environment_policy.set.BASH_ENV={quoted(seen['startup'])}",
        f"shell_environment_policy.set.ZDOTDIR={quoted(Path(seen['startup']).parent)}",
    )


def adjust(config: CodexConfig) -> CodexConfig:
    """The place for changes of your own."""
    return config


def connect(seen: dict[str, Any]) -> Codex:
    url, _, query = (os.environ.get(ENDPOINT[0]) or ENDPOINT[1]).partition("?")
    key = "CODEX_API_KEY" if os.environ.get("CODEX_API_KEY") else "OPENAI_API_KEY"
    settings = (
        # The built-in provider ignores the key's variable, and logging in leaves the key in a file.
        'model_provider="ci"',
        f'model_providers.ci={{name="ci",base_url={quoted(url)},wire_api="responses",env_key="{key}"}}',
        # Codex adds its path to the end of base_url, so Azure's ?api-version= has to be given apart.
        *(f"model_providers.ci.query_params.{name}={quoted(value)}" for name, value in parse_qsl(query)),
        "model_providers.ci.request_max_retries=2",
        "model_providers.ci.stream_max_retries=3",  # streaming.rate-limit-retried
        "features.unbounded_connection_retries=false",
        f"model_reasoning_effort={quoted(EFFORT)}",
        "features.plugins=false",  # permissions.no-other-hosts
        *(f"features.{tool}=false" for tool in ("multi_agent", "goals", "sleep_tool", "view_image")),
        *("agents.enabled=false", "tools.experimental_request_user_input.enabled=false", 'web_search="disabled"'),
        # permissions.repo-config-inert, permissions.repo-cannot-loosen-sandbox
        f'projects={{{quoted(Path.cwd())}={{trust_level="untrusted"}}}}',
        "project_doc_max_bytes=0",
        "allow_login_shell=false",  # A login shell would drop the virtual environment from PATH.
        # permissions.keys-hidden: a snapshot would write every variable to disk.
        'shell_environment_policy.exclude=["CODEX_API_KEY", "OPENAI_API_KEY"]',
        "features.shell_snapshot=false",
        *confine(seen),
    )
    return Codex(adjust(CodexConfig(config_overrides=settings)))


def start(seen: dict[str, Any] | None = None) -> tuple[Codex, Thread]:
    codex = connect(seen or folders())
    # permissions.escalation-refused, permissions.unlisted-tool-does-not-hang: by default, a second model may approve.
    return codex, codex.thread_start(model=MODEL, approval_mode=ApprovalMode.deny_all)


def turn(thread: Thread, prompt: str) -> TurnHandle:
    return thread.turn(prompt, output_schema=SCHEMA)


def triage(prompt: str, seen: dict[str, Any]) -> object:
    # If the sandbox can't start, every command fails, and the model still gives a verdict.
    settings = (f"--config={setting}" for setting in confine(seen))
    trial = subprocess.run([installation() / "bin/codex", *settings, "sandbox", "--", "true"], capture_output=True)
    if trial.returncode:
        sys.exit(f"The sandbox can't start: allow unprivileged user namespaces. {os.fsdecode(trial.stderr)}")
    codex, thread = start(seen)
    with codex:
        handle, answer, totals = turn(thread, prompt), "", set()
        deadline = threading.Timer(SECONDS, handle.interrupt)
        deadline.daemon = True
        deadline.start()
        for event in handle.stream():
            payload: Any = event.payload
            if event.method == "item/completed" and (item := payload.item.root).type != "reasoning":
                # streaming.draft-is-not-final: a progress message fits the schema too.
                answer = item.text if item.type == "agentMessage" and "commentary" not in str(item.phase) else ""
            elif event.method == "thread/tokenUsage/updated":
                # Codex has no turn limit of its own. Each response changes the total, and the event can repeat.
                totals.add(payload.token_usage.total.total_tokens)
                if len(totals) >= MAX_TURNS and not answer:
                    sys.exit(f"The run was stopped at its limit of {MAX_TURNS} responses (MAX_TURNS).")
        deadline.cancel()
    if payload.turn.status.value == "interrupted":
        sys.exit(f"The run was stopped at its limit of {SECONDS} seconds (SECONDS).")
    # streaming.failure-is-not-success, streaming.late-failure-is-not-success
    if payload.turn.status.value != "completed":
        sys.exit(f"The run ended as {payload.turn.status.value}. {payload.turn.error or ''}")
    try:
        return json.loads(answer)
    except ValueError:
        return answer


def main() -> None:
    command_line(triage, KEPT, ENDPOINT)


if __name__ == "__main__":
    main()
