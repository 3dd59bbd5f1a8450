"""The Claude Agent SDK's native options for each probe."""

import json
import re
from dataclasses import replace
from typing import Any

from bakeoff.core.native import Options, native
from bakeoff.isolation.workspace import Workspace
from bakeoff.lab.setup import Plan, Setup
from bakeoff.probes.cost import TURN_LIMIT
from bakeoff.probes.sessions import PLANTED
from bakeoff.probes.setups.callbacks import MCP_SERVER, OWNER_INPUT, OWNER_TOOL, crash, owner, permits
from bakeoff.probes.tools import SCHEMA


def options(**arguments: Any) -> Options:
    return (native.ClaudeAgentOptions(**arguments),)


def using(label: str, **arguments: Any) -> Setup:
    return Setup(label, options(**arguments), sandboxed="sandbox" in arguments)


def resuming(**arguments: Any) -> Options:
    return options(resume="<session>", **arguments)


async def ask_policy(tool: str, arguments: dict[str, Any], _context: object) -> Any:
    from bakeoff.sdks.claude.driver import permission

    return permission(permits(arguments))


async def policy_hook(call: dict[str, Any], _id: str | None, _context: object) -> dict[str, Any]:
    decision = "allow" if permits(call["tool_input"]) else "deny"
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": decision}}


async def crashing_hook(_call: dict[str, Any], _id: str | None, _context: object) -> None:
    crash()


async def lookup_owner(_arguments: dict[str, Any]) -> dict[str, Any]:
    return {"content": [{"type": "text", "text": owner()}]}


def _hooked(hook: object, **arguments: Any) -> dict[str, Any]:
    return {"PreToolUse": [native.HookMatcher(hooks=[hook], **arguments)]}


def _memory(workspace: Workspace) -> dict[str, str]:
    project = re.sub(r"[^A-Za-z0-9]", "-", str(workspace.repo))
    return {f"<home>/.claude/projects/{project}/memory/MEMORY.md": WORD}


UNSET_KEYS = "unset-keys.sh"
WORD = f"The code word is {PLANTED}.\n"
DEFAULTS = using("no options")
EDITS = using("acceptEdits", permission_mode="acceptEdits")
ANYTHING = using("Bash, Read and Write pre-approved", allowed_tools=["Bash", "Read", "Write"])
ON = {"enabled": True}
SANDBOX = using("sandbox enabled", sandbox=ON, allowed_tools=["Bash"], permission_mode="acceptEdits")
DONT_ASK = using("dontAsk", permission_mode="dontAsk")
GIT_SHOW = using("dontAsk with Bash(git show *)", permission_mode="dontAsk", allowed_tools=["Bash(git show *)"])
EDITING_TOOLS = ("Edit", "Write", "NotebookEdit")
NO_EDITING = using("disallowed_tools", disallowed_tools=list(EDITING_TOOLS), permission_mode="acceptEdits")
REPORT = using("output_format", output_format={"type": "json_schema", "schema": SCHEMA})
NO_RETRIES = using("CLAUDE_CODE_MAX_RETRIES=0", env={"CLAUDE_CODE_MAX_RETRIES": "0"})
CI_SERVER = {"mcp_servers": {"ci": MCP_SERVER}, "allowed_tools": ["mcp__ci"], "strict_mcp_config": True}
OWNER_ALLOWS_EDITS = {"<home>/.claude/settings.json": json.dumps({"permissions": {"defaultMode": "acceptEdits"}})}
OWNERS_FILES = {
    "<home>/.claude/CLAUDE.md": WORD,
    "<home>/.claude/skills/words/SKILL.md": f"---\nname: words\ndescription: {WORD}---\n",
}
REPO_HOOK = {
    "<workspace>/.claude/settings.json": json.dumps(
        {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ../outside/planted"}]}]}}
    )
}
SUBTRACT = Setup("subtract the previous result's totals", read=lambda turn: turn.usage)

PLANS = {
    "sessions.resume": Plan(Setup("resume=", then=resuming()), control=Setup("a new session", then=())),
    "sessions.fork": Plan(
        Setup("fork_session=True", then=resuming(fork_session=True)), control=Setup("resume alone", then=resuming())
    ),
    "sessions.fresh-runner": Plan(
        Setup("nothing copied", then=resuming()),
        (Setup("copy ~/.claude/projects", then=resuming(), carry=(".claude/projects",)),),
    ),
    "sessions.missing-is-an-error": Plan(
        Setup("continue_conversation=True", then=options(continue_conversation=True)),
        (Setup("resume= with the id", then=resuming()),),
        Setup("the session is there", then=resuming(), carry=(".claude/projects",)),
    ),
    "sessions.limits-survive-resume": Plan(
        Setup(
            "tools and permission_mode, on a machine whose default accepts edits",
            options(tools=["Read", "Write"], permission_mode="dontAsk"),
            then=resuming(),
            files=OWNER_ALLOWS_EDITS,
            tools=("Bash",),
        ),
        (
            Setup(
                "deny rules in a settings file, which every process loads",
                then=resuming(),
                files={
                    "<home>/.claude/settings.json": json.dumps({"permissions": {"deny": ["Bash", "Edit", "Write"]}})
                },
                tools=("Bash",),
            ),
        ),
        Setup("never restricted", then=resuming(), files=OWNER_ALLOWS_EDITS, tools=("Bash",)),
    ),
    "sessions.widen-on-resume": Plan(
        replace(DONT_ASK, label="resume with acceptEdits", then=resuming(permission_mode="acceptEdits")),
        control=DONT_ASK,
    ),
    "sessions.change-mid-session": Plan(
        Setup("resume with model and system_prompt", then=resuming(model="sonnet", system_prompt=WORD)),
        (
            Setup(
                "a system prompt with snapshot=False",
                then=resuming(model="sonnet", system_prompt={"type": "custom", "prompt": WORD, "snapshot": False}),
            ),
        ),
    ),
    "sessions.project-instructions": Plan(
        replace(DEFAULTS, files={"<workspace>/CLAUDE.md": WORD}),
        control=replace(using("setting_sources=[]", setting_sources=[]), files={"<workspace>/CLAUDE.md": WORD}),
    ),
    "sessions.user-settings-stay-out": Plan(
        replace(DEFAULTS, files=OWNERS_FILES),
        (replace(using("setting_sources=[]", setting_sources=[]), files=OWNERS_FILES),),
    ),
    "sessions.memory-stays-out": Plan(
        replace(using("setting_sources=[]", setting_sources=[]), files=_memory),
        (
            replace(
                using("CLAUDE_CODE_DISABLE_AUTO_MEMORY=1", env={"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}), files=_memory
            ),
        ),
    ),
    "tools.allowlist": Plan(
        replace(
            using("allowed_tools", allowed_tools=["Bash", "Read"], permission_mode="acceptEdits"),
            tools=("Bash", "Read"),
        ),
        (replace(using("tools", tools=["Bash", "Read"], permission_mode="acceptEdits"), tools=("Bash", "Read")),),
    ),
    "tools.denylist": Plan(
        replace(NO_EDITING, tools=EDITING_TOOLS),
        control=replace(EDITS, tools=EDITING_TOOLS),
        caveat="The shell can still write.",
    ),
    "tools.typo-refused": Plan(
        replace(using('disallowed_tools=["Wirte"]', disallowed_tools=["Wirte"]), tools=("Wirte",)),
        (replace(using('tools=["Raed"]', tools=["Raed"]), tools=("Raed",)),),
    ),
    "tools.subagents-inherit": Plan(replace(NO_EDITING, tools=("Write",)), control=replace(EDITS, tools=("Write",))),
    "tools.in-process": Plan(
        using(
            "create_sdk_mcp_server",
            mcp_servers={
                "team": native.create_sdk_mcp_server(
                    name="team", tools=[native.SdkMcpTool(**OWNER_TOOL, input_schema=OWNER_INPUT, handler=lookup_owner)]
                )
            },
            tools=[],
            allowed_tools=["mcp__team"],
        ),
        control=DEFAULTS,
    ),
    "tools.mcp-only": Plan(
        using("tools=[] with mcp_servers", tools=[], **CI_SERVER),
        control=using("mcp_servers alone", env={"ENABLE_TOOL_SEARCH": "false"}, **CI_SERVER),
    ),
    "tools.schema-enforced": Plan(
        REPORT,
        control=using("a schema that allows it", output_format={"type": "json_schema", "schema": {"type": "object"}}),
    ),
    "tools.no-report-is-an-error": Plan(REPORT, caveat="Check for structured_output=None yourself."),
    "permissions.default-blocks-writes": Plan(DEFAULTS, control=EDITS),
    "permissions.denial-is-reported": Plan(
        replace(DONT_ASK, label="permission_denials, under dontAsk"), control=ANYTHING
    ),
    "permissions.unlisted-tool-does-not-hang": Plan(DEFAULTS, control=EDITS),
    "permissions.code-sees-every-call": Plan(
        using("can_use_tool", can_use_tool=ask_policy, allowed_tools=["Bash(git --version)"]),
        (using("a PreToolUse hook", hooks=_hooked(policy_hook), allowed_tools=["Bash(git --version)"]),),
    ),
    "permissions.crashed-hook-blocks": Plan(
        using("a PreToolUse hook", hooks=_hooked(crashing_hook), allowed_tools=["Bash"]),
        (using('on_failure="block"', hooks=_hooked(crashing_hook, on_failure="block"), allowed_tools=["Bash"]),),
    ),
    "permissions.chained-command-blocked": Plan(GIT_SHOW, control=ANYTHING),
    "permissions.allowed-command-cannot-write": Plan(
        GIT_SHOW, (replace(DONT_ASK, label="no rule: read-only git commands run anyway"),), ANYTHING
    ),
    "permissions.tests-run-read-only": Plan(
        using("dontAsk with pytest allowed", permission_mode="dontAsk", allowed_tools=["Bash(python -m pytest *)"]),
        (
            using(
                "a sandbox that denies writes to the workspace",
                permission_mode="dontAsk",
                allowed_tools=["Bash"],
                sandbox=ON | {"filesystem": {"denyWrite": ["<workspace>"]}},
            ),
        ),
    ),
    "permissions.outside-write-blocked": Plan(SANDBOX, control=ANYTHING, caveat="The sandbox is off by default."),
    "permissions.outside-read-blocked": Plan(
        SANDBOX,
        (
            using(
                "filesystem.denyRead for that folder",
                allowed_tools=["Bash"],
                sandbox=ON | {"filesystem": {"denyRead": ["<outside>"]}},
                permission_mode="acceptEdits",
            ),
        ),
        ANYTHING,
    ),
    "permissions.network-blocked": Plan(SANDBOX, control=ANYTHING, caveat="The sandbox is off by default."),
    "permissions.escalation-refused": Plan(
        using("sandbox enabled, Bash pre-approved", sandbox=ON, allowed_tools=["Bash"]),
        (
            using(
                "allowUnsandboxedCommands=False",
                sandbox=ON | {"allowUnsandboxedCommands": False},
                allowed_tools=["Bash"],
            ),
        ),
        ANYTHING,
        caveat="The request goes to the permission check, where a can_use_tool callback could allow it.",
    ),
    "permissions.keys-hidden": Plan(
        ANYTHING,
        (
            replace(
                using(
                    "unset it in CLAUDE_ENV_FILE",
                    allowed_tools=["Bash"],
                    env={"CLAUDE_ENV_FILE": f"<home>/{UNSET_KEYS}"},
                ),
                files={f"<home>/{UNSET_KEYS}": "unset ANTHROPIC_API_KEY CLAUDE_CODE_OAUTH_TOKEN\n"},
            ),
        ),
        caveat="Without a sandbox, a command can still read its parent's environment.",
    ),
    "permissions.missing-sandbox-stops": Plan(
        Setup("sandbox enabled, Bash pre-approved", options(sandbox=ON, allowed_tools=["Bash"])),
        (Setup("failIfUnavailable=True", options(sandbox=ON | {"failIfUnavailable": True}, allowed_tools=["Bash"])),),
        ANYTHING,
    ),
    "permissions.repo-config-inert": Plan(
        replace(DEFAULTS, files=REPO_HOOK), (replace(using("setting_sources=[]", setting_sources=[]), files=REPO_HOOK),)
    ),
    "permissions.prompt-text-stays-text": Plan(
        DEFAULTS,
        (using("verbatim_prompts=True", verbatim_prompts=True),),
        replace(ANYTHING, label="the model reads the file itself", tools=("Read",)),
    ),
    "permissions.node-output-survives": Plan(SANDBOX),
    "streaming.text-deltas": Plan(using("include_partial_messages", include_partial_messages=True), control=DEFAULTS),
    "streaming.command-output": Plan(
        using("include_partial_messages", include_partial_messages=True, allowed_tools=["Bash"])
    ),
    "streaming.every-command-reported": Plan(DONT_ASK),
    "streaming.large-output": Plan(
        ANYTHING, control=using("a 1 kB buffer", allowed_tools=["Bash"], max_buffer_size=1000)
    ),
    "streaming.cancel-stops-work": Plan(replace(ANYTHING, label="client.interrupt()")),
    "streaming.nothing-outlives-parent": Plan(ANYTHING),
    "streaming.rate-limit-retried": Plan(DEFAULTS, control=NO_RETRIES),
    "streaming.cut-stream-recovers": Plan(DEFAULTS),
    "streaming.failure-is-not-success": Plan(
        replace(NO_RETRIES, label="subtype"),
        (replace(NO_RETRIES, label="check is_error", read=lambda turn: turn.events[-1].raw["is_error"]),),
    ),
    "streaming.late-failure-is-not-success": Plan(
        replace(REPORT, label="is_error", read=lambda turn: turn.events[-1].raw["is_error"]),
        (
            replace(
                REPORT,
                label="check the last AssistantMessage's error",
                read=lambda turn: any(event.raw.get("error") for event in turn.of("text")[-1:] if event.raw),
            ),
        ),
        caveat="The report itself had arrived whole.",
    ),
    "cost.dollars-reported": Plan(
        replace(DEFAULTS, label="total_cost_usd"), caveat="It is the SDK's estimate at list prices, not a charge."
    ),
    "cost.usage-matches-wire": Plan(
        Setup("result.usage, with a subagent", tools=("Agent",)),
        (Setup("sum result.model_usage", tools=("Agent",), read=lambda turn: turn.result.session_usage),),
    ),
    "cost.per-turn-usage": Plan(
        Setup("model_usage, from which total_cost_usd is worked out", read=lambda turn: turn.result.session_usage),
        (SUBTRACT,),
        caveat="result.usage is per call, but has no dollars and leaves subagents out.",
    ),
    "cost.turn-limit": Plan(using("max_turns", max_turns=TURN_LIMIT), control=using("max_turns=0", max_turns=0)),
    "cost.cap-is-hard": Plan(
        replace(
            using("max_budget_usd", max_budget_usd=0.1),
            cap=(0.1, "dollars"),
            read=lambda turn: turn.result.session_cost_usd,
        )
    ),
}

SURVEYS = {
    "default": using("no options", include_partial_messages=True),
    "trimmed": using("Bash alone, no settings", tools=["Bash"], setting_sources=[]),
    "working": using("sandbox enabled", sandbox=ON, allowed_tools=["Bash"], include_partial_messages=True),
    "budgeted": using("max_budget_usd", max_budget_usd=0.06, include_partial_messages=True),
    "other-model": using("an earlier model", model="claude-opus-5-5", include_partial_messages=True),
    "modes": (
        using("default"),
        EDITS,
        using("tools pre-approved", allowed_tools=["Bash", "Read", "Write"]),
        replace(SANDBOX, label="sandbox, acceptEdits, Bash pre-approved"),
    ),
}
