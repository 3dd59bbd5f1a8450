"""The Claude Agent SDK."""

import re
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from bakeoff.core.recipe import Recipe
from bakeoff.core.sdk import DUMMY_KEY, Connection, Sdk, Task, pick
from bakeoff.isolation.sandbox import bubblewrap_failure
from bakeoff.sdks.claude import clouds

_TOOLS = {
    "triage": ["Bash", "Read", "Grep", "Glob"],
    "fix": ["Bash", "Read", "Grep", "Glob", "Edit", "Write"],
    "audit": [],
}
_SWITCHES = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")


def _for_a_cloud(caller: Mapping[str, str]) -> list[str]:
    """The variables that the starter would keep, if one of them turns Bedrock, Vertex or Foundry on."""
    pattern = clouds.own_variables(caller)
    names = [name for name in caller if re.fullmatch(pattern, name)]
    return names if set(names) & set(_SWITCHES) else []


class Claude(Sdk):
    name = "claude"
    title = "Claude Agent SDK"
    distribution = "claude-agent-sdk"
    driver = "bakeoff.sdks.claude.driver"
    folder = __name__
    starter_parts = ("sdks/claude/clouds.py",)
    colour = "#D55E00"
    credentials = ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN")
    endpoint_variables = ("ANTHROPIC_BASE_URL", *_SWITCHES)
    efforts = ("low", "medium", "high", "xhigh", "max")
    price_provider = "anthropic"
    reports_each_response = True

    def triage(self, task: Task, session_id: str | None = None) -> Recipe:
        swaps = []
        if task.confinement is None:
            swaps = ["confine = no_commands"]
        elif self.sandbox_missing():
            swaps = ["confine = in_another_sandbox" if task.confinement.shell else "confine = by_exact_command"]
        limits = {"MAX_TURNS": task.limits.turns, "MAX_USD": None if task.free else task.limits.usd}
        commands = {"COMMANDS": [task.test_command, *task.other_commands], "SECONDS": task.limits.seconds}
        return self.from_starter(task, session_id, *swaps, TOOLS=_TOOLS[task.role], **limits, **commands)

    def offline(self, url: str, home: Path) -> Connection:
        return self.live({"ANTHROPIC_API_KEY": DUMMY_KEY, "ANTHROPIC_BASE_URL": url}, home)

    def redirected(self, url: str, home: Path) -> Mapping[str, str]:
        return {"ANTHROPIC_API_KEY": DUMMY_KEY, "ANTHROPIC_BASE_URL": url}

    def live(self, caller: Mapping[str, str], home: Path) -> Connection:
        quiet = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1", "CLAUDE_AGENT_SDK_SKIP_VERSION_CHECK": "1"}
        return Connection(pick(caller, *self.own_variables(caller), *self.endpoint_variables) | quiet)

    def own_variables(self, caller: Mapping[str, str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*self.credentials, *_for_a_cloud(caller)]))

    def missing_for_live(self, caller: Mapping[str, str], model: str | None = None) -> str | None:
        return None if _for_a_cloud(caller) else super().missing_for_live(caller)

    def knows_price_of(self, model: str | None) -> bool:
        # It charges any other name at the rates of one of its own models.
        return model is None or bool(re.search("claude|opus|sonnet|haiku|^(default|best)$", model, re.IGNORECASE))

    def sandbox_missing(self) -> str | None:
        if sys.platform == "darwin" or (shutil.which("bwrap") and shutil.which("socat")):
            return None
        return "Claude's sandbox needs bwrap and socat: install the packages bubblewrap and socat"

    def sandbox_broken(self) -> str | None:
        if sys.platform == "darwin" or self.sandbox_missing():
            return None
        return bubblewrap_failure(shutil.which("bwrap") or "bwrap")


SDK = Claude()
