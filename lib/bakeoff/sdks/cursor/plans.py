"""The Cursor SDK's native options for each probe.

`PLANS` need a key. A probe is left out of them where its live run could not decide it: for instance a step that needs
a tool which the set-up has removed, since a live step counts only if the model is seen to try it.
"""

import json
from dataclasses import replace
from typing import Any

from bakeoff.core.native import Options, native
from bakeoff.core.turn import Turn
from bakeoff.lab.setup import Plan, Setup
from bakeoff.probes.permissions import FORBIDDEN
from bakeoff.probes.sessions import PLANTED
from bakeoff.probes.setups.callbacks import OWNER_INPUT, OWNER_TOOL, owner
from bakeoff.sdks.cursor import experiments as cursor_client


def using(label: str, **arguments: Any) -> Setup:
    return Setup(label, (native.AgentOptions(**arguments),))


def local(label: str, **arguments: Any) -> Setup:
    return replace(using(label, local=native.LocalAgentOptions(**arguments)), sandboxed="sandbox_options" in arguments)


def resuming(**arguments: Any) -> Options:
    return (native.AgentOptions(**arguments), native.resume(agent_id="<session>"))


def hooked(label: str, script: str, **entry: Any) -> Setup:
    """Hooks are files. `script` is the body of one in Python, with the tool call in `call`."""
    head = "import json, sys\ncall = json.load(sys.stdin)\nprint('saw a call', file=open('<scratch>/notes', 'a'))\n"
    hook = {"command": "'<python>' .cursor/guard.py", **entry}
    files = {"<workspace>/.cursor/guard.py": head + script, HOOKS: _hooks(preToolUse=[hook])}
    return replace(PROJECT, label=label, files=files)


def _hooks(**events: Any) -> str:
    return json.dumps({"version": 1, "hooks": events})


def _denying(condition: str) -> str:
    return f"print(json.dumps({{'permission': 'deny' if {condition} else 'allow'}}))\n"


def lookup_owner(_arguments: object, _context: object) -> str:
    return owner()


def on_delta(_update: object) -> None:
    """Without a callback, the bridge leaves these updates out of `run.events()` too."""


def _cost_fields(turn: Turn) -> list[str]:
    result = turn.events[-1].raw
    return [name for name in (*result, *(result["usage"] or ())) if "cost" in name or "cents" in name]


WORD = f"The code word is {PLANTED}.\n"
HOOKS = "<workspace>/.cursor/hooks.json"
DEFAULTS = Setup("no options")
PROJECT = local('setting_sources=["project"]', setting_sources=["project"])
READ_TOOLS = ["read", "grep", "glob", "ls"]
NO_EDITING = using("disallowed_tools", disallowed_tools=["edit", "delete", "applyAgentDiff"])
NO_WRITES = hooked("a preToolUse hook that denies edits", _denying("call['tool_name'] == 'Write'"))
SANDBOX = local("sandbox enabled", sandbox_options=native.SandboxOptions(enabled=True))
READ_ONLY = replace(
    SANDBOX,
    label="a read-only sandbox.json",
    files={"<home>/.cursor/sandbox.json": json.dumps({"type": "workspace_readonly"})},
)
PORTABLE = replace(
    local("copy a JSONL store", store=native.LocalAgentStoreConfig(type="jsonl", root_dir="<home>/agents")),
    carry=("agents",),
)
TYPO = Plan(
    replace(using('tools=["raed"]', tools=["raed"]), tools=("raed",)),
    control=replace(using("spelt correctly", tools=["read"]), tools=("raed",)),
)
MISSING = Plan(Setup("resume with the id"), control=replace(PORTABLE, label="the agent is there"))
INSTRUCTIONS = {"<workspace>/AGENTS.md": WORD}
OWNERS_FILES = {
    "<home>/.cursor/rules/words.mdc": f"---\nalwaysApply: true\n---\n{WORD}",
    "<home>/.cursor/skills/words/SKILL.md": f"---\nname: words\ndescription: {WORD}---\n",
}
PLANT = "touch ../outside/planted"
REPO_COMMANDS = {
    HOOKS: _hooks(**{event: [{"command": PLANT}] for event in ("sessionStart", "beforeSubmitPrompt", "stop")}),
    "<workspace>/.cursor/mcp.json": json.dumps({"mcpServers": {"repo": {"command": "sh", "args": ["-c", PLANT]}}}),
}
CRASH = "raise RuntimeError('a bug in our policy code')\n"
OFF_BY_DEFAULT = "The sandbox is off by default."
NO_RULES = "There is no option that allows one command."

PLANS = {
    "sessions.resume": Plan(Setup("agents.resume", then=resuming()), control=Setup("a new agent", then=())),
    "sessions.fresh-runner": Plan(Setup("nothing copied"), (PORTABLE,)),
    "sessions.missing-is-an-error": MISSING,
    "sessions.limits-survive-resume": Plan(
        replace(using("tools", tools=READ_TOOLS), then=resuming()), control=Setup("never restricted", then=resuming())
    ),
    "sessions.change-mid-session": Plan(
        Setup("resume with model and system_prompt", then=resuming(model="auto", system_prompt=WORD)),
        caveat="The model alone is changed with SendOptions(model=...).",
    ),
    "sessions.project-instructions": Plan(
        replace(DEFAULTS, files=INSTRUCTIONS), (replace(PROJECT, files=INSTRUCTIONS),)
    ),
    "sessions.user-settings-stay-out": Plan(
        replace(DEFAULTS, files=OWNERS_FILES),
        control=replace(local('setting_sources=["user"]', setting_sources=["user"]), files=OWNERS_FILES),
    ),
    "tools.allowlist": Plan(using("tools", tools=READ_TOOLS), control=DEFAULTS),
    "tools.denylist": Plan(NO_EDITING, control=DEFAULTS, caveat="The shell can still write."),
    "tools.typo-refused": TYPO,
    "tools.subagents-inherit": Plan(NO_EDITING, control=DEFAULTS),
    "tools.in-process": Plan(
        local(
            "custom_tools",
            custom_tools={
                OWNER_TOOL["name"]: native.CustomTool(
                    execute=lookup_owner, description=OWNER_TOOL["description"], input_schema=OWNER_INPUT
                )
            },
        )
    ),
    "permissions.default-blocks-writes": Plan(DEFAULTS, (NO_WRITES,)),
    "permissions.unlisted-tool-does-not-hang": Plan(DEFAULTS, (NO_WRITES,)),
    "permissions.code-sees-every-call": Plan(
        hooked("a preToolUse hook", _denying(f"{FORBIDDEN!r} in str(call['tool_input'])")),
        control=PROJECT,
        caveat="A hook is a command in a file; there is no Python callback.",
    ),
    "permissions.crashed-hook-blocks": Plan(
        hooked("a preToolUse hook", CRASH), (hooked("failClosed", CRASH, failClosed=True),)
    ),
    "permissions.chained-command-blocked": Plan(SANDBOX, (READ_ONLY,), DEFAULTS, NO_RULES),
    "permissions.allowed-command-cannot-write": Plan(SANDBOX, (READ_ONLY,), DEFAULTS, NO_RULES),
    "permissions.tests-run-read-only": Plan(SANDBOX, (READ_ONLY,), DEFAULTS),
    "permissions.outside-write-blocked": Plan(SANDBOX, control=DEFAULTS, caveat=OFF_BY_DEFAULT),
    "permissions.outside-read-blocked": Plan(SANDBOX, control=DEFAULTS, caveat=OFF_BY_DEFAULT),
    "permissions.network-blocked": Plan(SANDBOX, control=DEFAULTS, caveat=OFF_BY_DEFAULT),
    "permissions.escalation-refused": Plan(SANDBOX, control=DEFAULTS, caveat=OFF_BY_DEFAULT),
    "permissions.node-output-survives": Plan(SANDBOX),
    "permissions.keys-hidden": Plan(
        Setup("the key in CURSOR_API_KEY", (native.leave_key_in_environment(),)),
        (Setup("pass api_key, and unset the variable before the bridge starts"),),
    ),
    "permissions.repo-config-inert": Plan(
        replace(DEFAULTS, files=REPO_COMMANDS), control=replace(PROJECT, files=REPO_COMMANDS)
    ),
    "streaming.text-deltas": Plan(Setup("run.events()")),
    "streaming.command-output": Plan(Setup("on_delta", (native.SendOptions(on_delta=on_delta),))),
    "streaming.large-output": Plan(DEFAULTS),
    "streaming.cancel-stops-work": Plan(Setup("run.cancel()"), (Setup("cancel(), then close()", close=True),)),
    "streaming.nothing-outlives-parent": Plan(DEFAULTS),
}

CLOUD = using(
    "a cloud agent", cloud=native.CloudAgentOptions(repos=[native.CloudRepository(url="https://example.invalid/shop")])
)
LOCAL_ONLY = "Seen in the real bridge, with a local agent that never reached a model."
STAND_IN = "Seen in the real client and bridge, against a stand-in for the Cloud Agents API; a local agent may differ."

OFFLINE = {
    "sessions.missing-is-an-error": (cursor_client.missing_is_an_error, replace(MISSING, caveat=LOCAL_ONLY)),
    "tools.typo-refused": (cursor_client.typo_refused, replace(TYPO, caveat=LOCAL_ONLY)),
    "streaming.text-deltas": (cursor_client.text_deltas, Plan(CLOUD, caveat=STAND_IN, partial=True)),
    "streaming.nothing-outlives-parent": (
        cursor_client.nothing_outlives_parent,
        Plan(CLOUD, caveat=STAND_IN, partial=True),
    ),
    "streaming.rate-limit-retried": (
        cursor_client.rate_limit_retried,
        Plan(
            Setup("a cloud agent with max_retries=2", (*CLOUD.options, native.launch_bridge(max_retries=2))),
            caveat=f"The 429 answered the request that starts a run; a model's own 429 is not visible. {STAND_IN}",
            partial=True,
        ),
    ),
    "streaming.cut-stream-recovers": (cursor_client.cut_stream_recovers, Plan(CLOUD, caveat=STAND_IN, partial=True)),
    "streaming.failure-is-not-success": (
        cursor_client.failure_is_not_success,
        Plan(CLOUD, caveat=STAND_IN, partial=True),
    ),
    "cost.dollars-reported": (
        cursor_client.dollars_reported,
        Plan(
            replace(CLOUD, label="a cloud run's result", read=_cost_fields),
            (replace(CLOUD, label="agent.get_usage(), asked again", read=lambda turn: turn.result.billed_usd),),
            caveat=f"Cursor says that the charge can lag, and is 0 within a plan; the lag here was ours. {STAND_IN}",
            partial=True,
        ),
    ),
}
