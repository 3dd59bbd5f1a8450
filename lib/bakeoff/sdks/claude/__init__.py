"""The Claude Agent SDK: the options that we would use in production."""

import shutil
import sys
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any

from bakeoff.core.native import Options, native
from bakeoff.core.sdk import DUMMY_KEY, Connection, Sdk, Task, pick
from bakeoff.isolation.sandbox import bubblewrap_failure

_TOOLS = {
    "triage": ["Bash", "Read", "Grep", "Glob"],
    "fix": ["Bash", "Read", "Grep", "Glob", "Edit", "Write"],
    "audit": [],
}
_OTHER_PROVIDERS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")


def allow_exactly(*commands: str) -> Callable[..., Awaitable[dict[str, Any]]]:
    """A hook and not a `Bash(...)` rule, in which a test command's `&&`, `*`, comma or bracket would be syntax."""

    async def allow_test_command(call: dict[str, Any], _id: str | None, _context: object) -> dict[str, Any]:
        if call["tool_input"].get("command", "").strip() not in commands:
            return {}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}}

    return allow_test_command


class Claude(Sdk):
    name = "claude"
    title = "Claude Agent SDK"
    distribution = "claude-agent-sdk"
    driver = "bakeoff.sdks.claude.driver"
    colour = "#D55E00"
    credentials = ("ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN")
    endpoint_variables = ("ANTHROPIC_BASE_URL",)
    price_provider = "anthropic"
    reports_each_response = True

    def options(self, task: Task) -> Options:
        options: dict[str, Any] = {
            # `tools` restricts; `allowed_tools` would only pre-approve.
            "tools": _TOOLS[task.role],
            # Both modes deny what they would have to ask about, since there is no `can_use_tool` to ask.
            "permission_mode": "acceptEdits" if task.role == "fix" else "dontAsk",
            # Left out, this loads the repository's settings and runs its hooks.
            "setting_sources": [],
            "strict_mcp_config": True,
            # The prompt quotes a CI log, in which `@/some/file` would otherwise attach that file.
            "verbatim_prompts": True,
            "max_turns": task.limits.turns,
            "max_budget_usd": None if task.free else task.limits.usd,
            "max_buffer_size": 64 * 2**20,
            # Only stream events give each response's final usage, which a run that is cut short needs.
            "include_partial_messages": True,
            "env": {
                "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
                "CLAUDE_CODE_MAX_RETRIES": "3",
                # Otherwise a suite that takes over two minutes goes to the background, and loses its exit code.
                "BASH_DEFAULT_TIMEOUT_MS": str(round(task.limits.seconds * 1000)),
                "BASH_MAX_TIMEOUT_MS": str(round(task.limits.seconds * 1000)),
            },
        }
        if confinement := task.confinement:
            options["add_dirs"] = [str(task.inputs)]
            options["env"]["CLAUDE_ENV_FILE"] = str(confinement.startup)
            if not self.sandbox_missing():
                options["allowed_tools"] = ["Bash"]
                options["sandbox"] = {
                    "enabled": True,
                    "failIfUnavailable": True,
                    "allowUnsandboxedCommands": False,
                    # Unsetting a key is not enough: a command would read it from /proc/PID/environ.
                    "credentials": {"envVars": [{"name": name, "mode": "deny"} for name in self.credentials]},
                    "filesystem": {
                        "denyRead": ["/", *confinement.hidden],
                        "allowRead": [*confinement.readable, *confinement.writable],
                        "allowWrite": list(confinement.writable),
                        "denyWrite": [str(task.inputs)],
                    },
                    # Tests use sockets of their own, and no other is within reach.
                    "network": {"allowAllUnixSockets": sys.platform == "linux", "allowLocalBinding": True},
                }
            elif confinement.shell:
                options["allowed_tools"] = ["Bash"]
                options["env"]["CLAUDE_CODE_SHELL_PREFIX"] = str(confinement.shell)
            else:
                # Read-only commands run without a rule, and `Bash(git show *)` would let `--output` write.
                hook = native.HookMatcher(
                    matcher="Bash", hooks=[allow_exactly(task.test_command, *task.other_commands)]
                )
                options["hooks"] = {"PreToolUse": [hook]}
        if task.schema:
            options["output_format"] = {"type": "json_schema", "schema": task.schema}
        if task.model:
            options["model"] = task.model
        return (native.ClaudeAgentOptions(**options),)

    def resume(self, options: Options, session_id: str) -> Options:
        return (*options, native.ClaudeAgentOptions(resume=session_id))

    def offline(self, url: str, home: Path) -> Connection:
        return self.live({"ANTHROPIC_API_KEY": DUMMY_KEY, "ANTHROPIC_BASE_URL": url}, home)

    def live(self, caller: Mapping[str, str], home: Path) -> Connection:
        quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_AGENT_SDK_SKIP_VERSION_CHECK": "1"}
        return Connection(pick(caller, *self.credentials, *self.endpoint_variables) | quiet)

    def missing_for_live(self, caller: Mapping[str, str], model: str | None = None) -> str | None:
        return None if pick(caller, *_OTHER_PROVIDERS) else super().missing_for_live(caller)

    def sandbox_missing(self) -> str | None:
        if sys.platform == "darwin" or (shutil.which("bwrap") and shutil.which("socat")):
            return None
        return "Claude's sandbox needs bwrap and socat: install the packages bubblewrap and socat"

    def sandbox_broken(self) -> str | None:
        if sys.platform == "darwin" or self.sandbox_missing():
            return None
        return bubblewrap_failure(shutil.which("bwrap") or "bwrap")


SDK = Claude()
