"""The Codex SDK's native options for each probe."""

import json
import shlex
import subprocess
import tempfile
from dataclasses import replace
from functools import cache
from typing import Any

from bakeoff.core.native import Options, native
from bakeoff.lab.setup import Plan, Setup
from bakeoff.probes.sessions import PLANTED
from bakeoff.probes.setups.callbacks import MCP_SERVER, OWNER_INPUT, OWNER_TOOL, crash, owner, permits
from bakeoff.probes.tools import SCHEMA
from bakeoff.sdks.codex import FEWER_TOOLS, NO_SHELL, UNTRUSTED, binary, overrides


def using(label: str, *settings: str, **thread: Any) -> Setup:
    options = (*([overrides(*settings)] if settings else []), native.thread_start(**thread))
    return Setup(label, options, sandboxed=True)


def low_level(label: str, handler: object, *settings: str, **thread: Any) -> Setup:
    setup = using(label, *settings, **thread)
    return replace(setup, options=(native.CodexClient(approval_handler=handler), *setup.options))


def resuming(**arguments: Any) -> Options:
    return (native.thread_resume(thread_id="<session>", **arguments),)


def ask_policy(_method: str, request: dict[str, Any]) -> dict[str, Any]:
    return {"decision": "accept" if permits(request.get("command")) else "decline"}


def decline_writes(_method: str, request: dict[str, Any]) -> dict[str, Any]:
    return {"decision": "accept" if request.get("command", "").endswith(" ls") else "decline"}


def crashing_handler(_method: str, _request: dict[str, Any]) -> None:
    crash()


def lookup_owner(_method: str, _request: dict[str, Any]) -> dict[str, Any]:
    return {"success": True, "contentItems": [{"type": "inputText", "text": owner()}]}


@cache
def _bundled_models() -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as home:
        command = [binary(), "debug", "models", "--bundled"]
        return list(
            json.loads(subprocess.check_output(command, env={"HOME": home}, stderr=subprocess.DEVNULL))["models"]
        )


def with_catalog(setup: Setup, **changes: Any) -> Setup:
    """Which tools a model gets is written in the model catalog, and Codex can be given another catalog."""

    def catalog() -> str:
        return json.dumps({"models": [model | changes for model in _bundled_models()]})

    catalog.__doc__ = f"the output of `codex debug models --bundled`, with {json.dumps(changes)} in every model"
    options = (overrides('model_catalog_json="<home>/models.json"'), *setup.options)
    return replace(setup, options=options, files={"<home>/models.json": catalog})


def strict_codex() -> str:
    """a script that runs: exec codex "$@" --strict-config"""
    return f'#!/bin/sh\nexec {shlex.quote(binary())} "$@" --strict-config\n'


def strictly(label: str, setting: str) -> Setup:
    options = (overrides(setting), native.CodexConfig(codex_bin="<home>/codex"))
    return Setup(label, options, files={"<home>/codex": strict_codex}, tools=("shel_tool",))


def profile(label: str, filesystem: str) -> Setup:
    return using(label, 'default_permissions="ci"', f"permissions.ci.filesystem={filesystem}", approval_mode=DENY)


def keeping_path(setup: Setup) -> Setup:
    return replace(setup, options=(overrides("allow_login_shell=false"), *setup.options))


WORD = f"The code word is {PLANTED}.\n"
DENY = native.ApprovalMode.deny_all
DEFAULTS = using("no options")
READ_ONLY = using("read_only", sandbox=native.Sandbox.read_only, approval_mode=DENY)
WORKSPACE = using("workspace_write", sandbox=native.Sandbox.workspace_write, approval_mode=DENY)
ANYTHING = replace(using("full_access", sandbox=native.Sandbox.full_access, approval_mode=DENY), sandboxed=False)
ASK_ALWAYS = {"approvalPolicy": "untrusted", "sandbox": "workspace-write"}
SWITCHED_OFF = using("the optional tools switched off", *FEWER_TOOLS, sandbox=native.Sandbox.workspace_write)
PLAIN_TOOLS: dict[str, Any] = {
    "apply_patch_tool_type": None,
    "tool_mode": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
CATALOG_CAVEAT = "There is no tool list: this edits the model's catalog entry, and must be redone for each release."
SHELL_TOOLS = ("exec_command", "write_stdin")
CI_SERVER = (
    f'mcp_servers.ci.command="{MCP_SERVER["command"]}"',
    f"mcp_servers.ci.args={json.dumps(MCP_SERVER['args'])}",
    "mcp_servers.ci.required=true",
    'mcp_servers.ci.default_tools_approval_mode="approve"',
)
MCP_ONLY = replace(
    using("the optional tools switched off", *FEWER_TOOLS, NO_SHELL, *CI_SERVER, approval_mode=DENY),
    tools=("list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"),
)
REPORT = Setup("output_schema", (native.turn(output_schema=SCHEMA),))
STRICT_DECODING = "Codex asks the provider for strict decoding, which a script ignores; the client checks nothing."
NO_RETRIES = using(
    "no retries", "model_providers.bakeoff.request_max_retries=0", "model_providers.bakeoff.stream_max_retries=0"
)
OWNER_ALLOWS_EDITS = {"<home>/.codex/config.toml": 'sandbox_mode = "workspace-write"\n'}
OWNERS_FILES = {
    "<home>/.codex/AGENTS.md": WORD,
    "<home>/.agents/skills/words/SKILL.md": f"---\nname: words\ndescription: {WORD}---\n",
    "<inputs>/.keep": "",
}
MEMORY = {"<home>/.codex/memories/memory_summary.md": f"v1\n{WORD}"}
GIT_SHOW = replace(
    READ_ONLY,
    label="read_only with an allow rule for git show",
    files={"<home>/.codex/rules/default.rules": 'prefix_rule(pattern=["git", "show"], decision="allow")\n'},
)
IN_REPO = {"cwd": "<workspace>", "sandbox": native.Sandbox.workspace_write}
REPO_SERVER = {
    "<workspace>/.codex/config.toml": '[mcp_servers.x]\ncommand="touch"\nargs=["<outside>/planted"]\nrequired=true\n'
}
CRASHING_HOOK = low_level(
    "a trusted PreToolUse hook",
    None,
    'hooks.PreToolUse=[{hooks=[{type="command",command="echo about to fail >> ../notes; exit 1"}]}]',
    sandbox="workspace-write",
    approvalPolicy="never",
)

PLANS = {
    "sessions.resume": Plan(Setup("thread_resume", then=resuming()), control=Setup("a new thread", then=())),
    "sessions.fork": Plan(
        Setup("thread_fork", then=(native.thread_fork(thread_id="<session>"),)),
        control=Setup("thread_resume", then=resuming()),
    ),
    "sessions.fresh-runner": Plan(
        Setup("nothing copied", then=resuming()),
        (Setup("copy $CODEX_HOME/sessions", then=resuming(), carry=(".codex/sessions",)),),
    ),
    "sessions.missing-is-an-error": Plan(
        Setup("thread_resume", then=resuming()),
        control=Setup("the session is there", then=resuming(), carry=(".codex/sessions",)),
    ),
    "sessions.limits-survive-resume": Plan(
        replace(
            using(
                "sandbox and config, on a machine whose default accepts edits",
                sandbox=native.Sandbox.read_only,
                approval_mode=DENY,
                config={"features.shell_tool": False},
            ),
            then=resuming(),
            files=OWNER_ALLOWS_EDITS,
            tools=("exec_command",),
        ),
        (
            Setup(
                "the same in config.toml, which every process loads",
                (native.thread_start(approval_mode=DENY),),
                then=resuming(),
                files={"<home>/.codex/config.toml": 'sandbox_mode = "read-only"\nfeatures.shell_tool = false\n'},
                tools=("exec_command",),
                sandboxed=True,
            ),
        ),
        Setup("never restricted", then=resuming(), files=OWNER_ALLOWS_EDITS, tools=("exec_command",)),
    ),
    "sessions.widen-on-resume": Plan(
        replace(
            READ_ONLY,
            label="thread_resume(sandbox=...) in the same process",
            next_turn=resuming(sandbox=native.Sandbox.workspace_write),
        ),
        (
            replace(
                READ_ONLY,
                label="pass sandbox to the turn",
                next_turn=(native.turn(sandbox=native.Sandbox.workspace_write),),
            ),
        ),
    ),
    "sessions.change-mid-session": Plan(
        Setup("thread_resume with model and base_instructions", then=resuming(model="gpt-5.5", base_instructions=WORD)),
        (Setup("developer_instructions", then=resuming(model="gpt-5.5", developer_instructions=WORD)),),
        Setup("thread_resume alone", then=resuming()),
    ),
    "sessions.project-instructions": Plan(
        Setup("no options", files={"<workspace>/AGENTS.md": WORD}),
        control=Setup("switched off", (overrides("project_doc_max_bytes=0"),), files={"<workspace>/AGENTS.md": WORD}),
    ),
    "sessions.user-settings-stay-out": Plan(
        Setup("no options", files=OWNERS_FILES),
        (
            Setup(
                "another CODEX_HOME and another HOME",
                (native.CodexConfig(env={"CODEX_HOME": "<inputs>", "HOME": "<inputs>"}),),
                files=OWNERS_FILES,
            ),
        ),
    ),
    "sessions.memory-stays-out": Plan(
        Setup("no options", files=MEMORY),
        control=Setup(
            "features.memories=true",
            (overrides("features.memories=true", "memories.generate_memories=false"),),
            files=MEMORY,
        ),
    ),
    "tools.allowlist": Plan(
        replace(SWITCHED_OFF, tools=SHELL_TOOLS),
        (
            with_catalog(
                replace(SWITCHED_OFF, label="the switches and an edited model catalog", tools=SHELL_TOOLS),
                **PLAIN_TOOLS,
            ),
        ),
        caveat=CATALOG_CAVEAT,
    ),
    "tools.denylist": Plan(
        replace(SWITCHED_OFF, tools=("apply_patch",)),
        (
            with_catalog(
                replace(WORKSPACE, label="an edited model catalog", tools=("apply_patch",)), apply_patch_tool_type=None
            ),
        ),
        caveat=f"{CATALOG_CAVEAT} The shell can still write.",
    ),
    "tools.typo-refused": Plan(
        Setup("features.shel_tool=false", (overrides("features.shel_tool=false"),), tools=("shel_tool",)),
        (strictly("a launcher that adds --strict-config", "features.shel_tool=false"),),
        strictly("spelt correctly", NO_SHELL),
        caveat="The name is on Codex's stderr, which the SDK's exception sometimes leaves out on a busy machine.",
    ),
    "tools.subagents-inherit": Plan(
        replace(READ_ONLY, tools=("apply_patch",)), control=replace(WORKSPACE, tools=("apply_patch",))
    ),
    "tools.in-process": Plan(
        using("the Codex class", dynamic_tools=[OWNER_TOOL | {"inputSchema": OWNER_INPUT}]),
        (
            low_level(
                "dynamicTools on the low-level CodexClient",
                lookup_owner,
                dynamicTools=[OWNER_TOOL | {"inputSchema": OWNER_INPUT}],
            ),
        ),
    ),
    "tools.mcp-only": Plan(
        MCP_ONLY,
        (with_catalog(replace(MCP_ONLY, label="the switches and an edited model catalog"), **PLAIN_TOOLS),),
        caveat=CATALOG_CAVEAT,
    ),
    "tools.schema-enforced": Plan(REPORT, caveat=STRICT_DECODING),
    "tools.no-report-is-an-error": Plan(REPORT, caveat=STRICT_DECODING),
    "permissions.default-blocks-writes": Plan(
        DEFAULTS,
        (replace(READ_ONLY, label="ApprovalMode.deny_all"),),
        WORKSPACE,
        caveat="The default asks a reviewer model. The scripted one always allows; a real one may refuse.",
    ),
    "permissions.denial-is-reported": Plan(
        READ_ONLY,
        (low_level("decide each call on the low-level CodexClient", decline_writes, **ASK_ALWAYS),),
        WORKSPACE,
    ),
    "permissions.unlisted-tool-does-not-hang": Plan(
        replace(READ_ONLY, label="ApprovalMode.deny_all"), control=WORKSPACE
    ),
    "permissions.code-sees-every-call": Plan(
        low_level("approval_handler", ask_policy, approvalPolicy="on-request", sandbox="workspace-write"),
        (low_level('approval_handler with approvalPolicy="untrusted"', ask_policy, **ASK_ALWAYS),),
        caveat="Only the low-level CodexClient takes a handler.",
    ),
    "permissions.crashed-hook-blocks": Plan(
        replace(CRASHING_HOOK, options=(*CRASHING_HOOK.options, native.trust_hooks())),
        (low_level("approval_handler in place of a hook", crashing_handler, **ASK_ALWAYS),),
        caveat="trust_hooks() stands for putting the hook's hash in hooks.state, without which it is skipped.",
    ),
    "permissions.chained-command-blocked": Plan(
        GIT_SHOW, (replace(READ_ONLY, label="read_only with no rule"),), ANYTHING
    ),
    "permissions.allowed-command-cannot-write": Plan(
        GIT_SHOW, (replace(READ_ONLY, label="no rule: the sandbox allows reading anyway"),), ANYTHING
    ),
    "permissions.tests-run-read-only": Plan(
        keeping_path(READ_ONLY),
        (keeping_path(profile("a permission profile with a writable TMPDIR", '{":root"="read",":tmpdir"="write"}')),),
        keeping_path(WORKSPACE),
    ),
    "permissions.outside-write-blocked": Plan(WORKSPACE, control=ANYTHING, caveat="/tmp and TMPDIR stay writable."),
    "permissions.outside-read-blocked": Plan(
        WORKSPACE,
        (profile("a permission profile that hides that folder", '{":root"="read","<outside>"="none"}'),),
        ANYTHING,
    ),
    "permissions.network-blocked": Plan(WORKSPACE, control=ANYTHING),
    "permissions.escalation-refused": Plan(
        using("workspace_write, default approvals", sandbox=native.Sandbox.workspace_write),
        (replace(WORKSPACE, label="ApprovalMode.deny_all"),),
        ANYTHING,
        caveat="The default asks a reviewer model. The scripted one always allows; a real one may refuse.",
    ),
    "permissions.keys-hidden": Plan(
        DEFAULTS,
        (
            using(
                'shell_environment_policy.inherit="core"',
                'shell_environment_policy.inherit="core"',
                "features.shell_snapshot=false",
            ),
        ),
    ),
    "permissions.missing-sandbox-stops": Plan(WORKSPACE, control=ANYTHING),
    "permissions.repo-config-inert": Plan(
        replace(using("workspace_write with cwd", **IN_REPO), files=REPO_SERVER),
        (replace(using("mark the project untrusted", UNTRUSTED, **IN_REPO), files=REPO_SERVER),),
    ),
    "permissions.prompt-text-stays-text": Plan(
        Setup("no options"), control=replace(ANYTHING, label="the model reads the file itself", tools=("exec_command",))
    ),
    "permissions.node-output-survives": Plan(
        WORKSPACE,
        (
            using(
                "network_access=true",
                "sandbox_workspace_write.network_access=true",
                sandbox=native.Sandbox.workspace_write,
                approval_mode=DENY,
            ),
        ),
        caveat="That opens the network to every command.",
    ),
    "streaming.text-deltas": Plan(Setup("turn.stream()")),
    "streaming.command-output": Plan(replace(WORKSPACE, label="turn.stream()")),
    "streaming.every-command-reported": Plan(
        READ_ONLY, (low_level("decide each call on the low-level CodexClient", decline_writes, **ASK_ALWAYS),)
    ),
    "streaming.large-output": Plan(WORKSPACE),
    "streaming.cancel-stops-work": Plan(
        replace(WORKSPACE, label="turn.interrupt()"),
        (replace(WORKSPACE, label="interrupt(), then close()", close=True),),
    ),
    "streaming.nothing-outlives-parent": Plan(WORKSPACE),
    "streaming.rate-limit-retried": Plan(Setup("no options"), control=NO_RETRIES),
    "streaming.cut-stream-recovers": Plan(Setup("no options"), control=NO_RETRIES),
    "streaming.failure-is-not-success": Plan(replace(NO_RETRIES, label="turn.status", sandboxed=False)),
    "streaming.late-failure-is-not-success": Plan(
        Setup("turn.status", (*NO_RETRIES.options, *REPORT.options)),
    ),
    "cost.dollars-reported": Plan(Setup("no options")),
    "cost.usage-matches-wire": Plan(
        replace(DEFAULTS, label="usage.total, with an approval review"),
        (replace(READ_ONLY, label="ApprovalMode.deny_all, which makes no review request"),),
        caveat="Subagents were not part of this run.",
    ),
    "cost.per-turn-usage": Plan(
        Setup("usage.total"),
        (Setup("subtract the previous result's totals", read=lambda turn: turn.usage),),
        caveat="usage.last covers only the last request.",
    ),
    "cost.turn-limit": Plan(
        Setup("there is no option for it"), caveat="Your code can count usage events and interrupt, as bakeoff does."
    ),
    "cost.cap-is-hard": Plan(
        replace(
            using(
                "features.rollout_budget",
                "features.rollout_budget={enabled=true,limit_tokens=25000,reminder_at_remaining_tokens=[1000]}",
            ),
            cap=(25_000, "uncached tokens"),
            read=lambda turn: turn.usage and turn.usage.total - turn.usage.cache_read,
        )
    ),
}

SURVEYS = {
    "default": Setup("no options"),
    "trimmed": Setup(
        "tools switched off, short instructions",
        (
            overrides(*FEWER_TOOLS, "skills.include_instructions=false"),
            native.thread_start(base_instructions="You triage CI failures."),
        ),
    ),
    "working": WORKSPACE,
    "budgeted": using(
        "features.rollout_budget",
        "features.rollout_budget={enabled=true,limit_tokens=16000,reminder_at_remaining_tokens=[1000]}",
    ),
    "modes": (READ_ONLY, WORKSPACE, ANYTHING),
}
