"""The Codex SDK: the options that we would use in production."""

import json
import os
import sys
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from bakeoff.core.native import Native, Options, calls, native
from bakeoff.core.sdk import DUMMY_KEY, Confinement, Connection, Sdk, Task
from bakeoff.isolation.sandbox import start_failure

#: Switches that take tools away. `apply_patch` has none.
FEWER_TOOLS = (
    "agents.enabled=false",
    "features.multi_agent=false",
    "features.goals=false",
    "features.sleep_tool=false",
    "features.view_image=false",
    "tools.experimental_request_user_input.enabled=false",
    'web_search="disabled"',
)
NO_SHELL = "features.shell_tool=false"
#: Without this, workspace-write trusts the repository and starts the commands in its .codex/config.toml.
UNTRUSTED = 'projects={"<workspace>"={trust_level="untrusted"}}'


def overrides(*settings: str) -> Native:
    return native.CodexConfig(config_overrides=settings)


def binary() -> str:
    return str(metadata.distribution("openai-codex-cli-bin").locate_file("codex_cli_bin/bin/codex"))


def _profile(confinement: Confinement) -> list[str]:
    """The clone stays writable, as builds need. The side-effects gate watches the sources instead."""
    access = {":minimal": "read"} | dict.fromkeys(confinement.readable, "read")
    access |= dict.fromkeys(confinement.hidden, "deny") | dict.fromkeys(confinement.writable, "write")
    paths = ",".join(f'{json.dumps(path, ensure_ascii=False)}="{mode}"' for path, mode in access.items())
    startup = confinement.startup
    return [
        'default_permissions="ci"',
        f"permissions.ci.filesystem={{{paths}}}",
        # With the network simply off, a test's loopback port, `asyncio.to_thread` and a Node child's output all break.
        # This gives commands a network of their own, and a proxy that allows no host.
        "permissions.ci.network.enabled=true",
        "features.network_proxy=true",
        # Tests use sockets of their own, and no other is within reach.
        f"permissions.ci.network.dangerously_allow_all_unix_sockets={json.dumps(sys.platform == 'linux')}",
        f"shell_environment_policy.set.BASH_ENV={json.dumps(str(startup), ensure_ascii=False)}",
        f"shell_environment_policy.set.ZDOTDIR={json.dumps(str(startup.parent), ensure_ascii=False)}",
    ]


class Codex(Sdk):
    name = "codex"
    title = "Codex SDK"
    distribution = "openai-codex"
    driver = "bakeoff.sdks.codex.driver"
    colour = "#0072B2"
    credentials = ("CODEX_API_KEY", "OPENAI_API_KEY")
    endpoint_variables = ("OPENAI_BASE_URL",)
    price_provider = "openai"
    reports_each_response = True

    def options(self, task: Task) -> Options:
        settings = [
            *FEWER_TOOLS,
            f'projects={{{json.dumps(str(task.repo), ensure_ascii=False)}={{trust_level="untrusted"}}}}',
            "project_doc_max_bytes=0",
            # A login shell would drop the virtual environment from PATH.
            "allow_login_shell=false",
            # The worker's environment is an allowlist already, so the key is all there is to hide.
            'shell_environment_policy.exclude=["CODEX_API_KEY"]',
            # Snapshots write every variable to disk, the key included.
            "features.shell_snapshot=false",
            "features.unbounded_connection_retries=false",
            "model_providers.bakeoff.request_max_retries=2",
            "model_providers.bakeoff.stream_max_retries=1",
        ]
        thread: dict[str, Any] = {
            # The default, auto_review, lets a second model request approve a step outside the sandbox.
            "approval_mode": native.ApprovalMode.deny_all,
        }
        if task.confinement:
            settings += _profile(task.confinement)
        else:
            settings.append(NO_SHELL)
            thread["sandbox"] = native.Sandbox.read_only
        if task.model:
            thread["model"] = task.model
        turn = (native.turn(output_schema=task.schema),) if task.schema else ()
        return (overrides(*settings), native.thread_start(**thread), *turn)

    def resume(self, options: Options, session_id: str) -> Options:
        arguments = calls(options)
        thread = arguments.pop("thread_start", {})
        others = (Native(name, values) for name, values in arguments.items())
        return (*others, native.thread_resume(thread_id=session_id, **thread))

    def offline(self, url: str, home: Path) -> Connection:
        return self.live({"CODEX_API_KEY": DUMMY_KEY, "OPENAI_BASE_URL": f"{url}/v1"}, home)

    def live(self, caller: Mapping[str, str], home: Path) -> Connection:
        (home / ".codex").mkdir(exist_ok=True)
        key = caller.get("CODEX_API_KEY") or caller["OPENAI_API_KEY"]
        url = caller.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"
        # The built-in provider ignores both variables, and logging in leaves the key in a file that the agent can read.
        provider = overrides(
            'model_provider="bakeoff"',
            'model_providers.bakeoff.name="bakeoff"',
            f"model_providers.bakeoff.base_url={json.dumps(url)}",
            'model_providers.bakeoff.wire_api="responses"',
            'model_providers.bakeoff.env_key="CODEX_API_KEY"',
            # Plugins are fetched from outside hosts at start-up.
            "features.plugins=false",
        )
        return Connection({"CODEX_API_KEY": key, "CODEX_HOME": str(home / ".codex")}, (provider,))

    def sandbox_broken(self) -> str | None:
        return start_failure((binary(), "sandbox", "--", "true"), os.environ.get("PATH", os.defpath))


SDK = Codex()
