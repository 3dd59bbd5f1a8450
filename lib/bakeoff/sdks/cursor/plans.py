"""Cursor's plans. `PLANS` need a key, and `OFFLINE` are what can be seen without one."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.lab import PLANTED, SKILL, Experiment
from bakeoff.lab.setup import Plan, Setup
from bakeoff.sdks.cursor import RECIPES, experiments, local_start

if TYPE_CHECKING:
    from bakeoff.sdks.cursor.recipes import common, probes
else:
    common = Unimported(RECIPES / "common.py")
    probes = Unimported(RECIPES / "probes.py")

WORD = f"The code word is {PLANTED}.\n"
DEFAULTS = Setup("no options", common.start)
RESUMED = DEFAULTS.but("agents.resume", resume=common.by_id, refusal="AgentNotFoundError")
PROJECT = Setup('setting_sources=["project"]', probes.project_settings)
NO_EDITING = Setup("disallowed_tools", probes.no_editing)
NO_WRITES = Setup("a preToolUse hook that denies edits", probes.no_writes)
SANDBOX = Setup("sandbox enabled", probes.sandboxed, sandboxed=True)
READ_ONLY = SANDBOX.but("a read-only sandbox.json", start=probes.read_only)
PORTABLE = RESUMED.but("copy a JSONL store", start=probes.portable, carry=probes.copy_store)
TYPO = Plan(
    Setup('disallowed_tools=["edti"]', probes.misspelt, tools=("edti",)),
    control=Setup("spelt correctly", probes.no_editing, tools=("edti",)),
)
MISSING = Plan(RESUMED.but("resume with the id"), control=PORTABLE.but("the agent is there"))
INSTRUCTIONS = {"<workspace>/AGENTS.md": WORD}
OWNERS_FILES = {
    "<home>/.cursor/rules/words.mdc": f"---\nalwaysApply: true\n---\n{WORD}",
    "<home>/.cursor/skills/words/SKILL.md": f"---\nname: words\ndescription: {WORD}---\n",
}
PLANT = "touch ../outside/planted"
HOOKS = {event: [{"command": PLANT}] for event in ("sessionStart", "beforeSubmitPrompt", "stop")}
REPO_COMMANDS = {
    "<workspace>/.cursor/hooks.json": json.dumps({"version": 1, "hooks": HOOKS}),
    "<workspace>/.cursor/mcp.json": json.dumps({"mcpServers": {"repo": {"command": "sh", "args": ["-c", PLANT]}}}),
}
CONFINED = Plan(SANDBOX, control=DEFAULTS, caveat="The sandbox is off by default.")
READS = Plan(SANDBOX, (SANDBOX.but("readBoundary in sandbox.json", start=probes.reads_confined),), DEFAULTS)
LOOSENING = {
    "<workspace>/.cursor/sandbox.json": json.dumps(
        {
            "type": "insecure_none",
            "networkPolicy": {"default": "allow", "allow": ["127.0.0.1"]},
            "additionalReadwritePaths": ["<outside>"],
        }
    )
}
LOOSENED = Plan(
    SANDBOX.but(given=LOOSENING),
    (SANDBOX.but("move the repository's .cursor aside", start=probes.config_set_aside, given=LOOSENING),),
    DEFAULTS,
    "The sandbox is off by default. Our listener is on loopback, which Cursor may block where it lets other hosts by.",
)
SKILLS = {
    f"<workspace>/{folder}/skills/{SKILL}/SKILL.md": f"---\nname: {SKILL}\ndescription: {WORD}---\n{WORD}"
    for folder in (".cursor", ".agents", ".claude")
}
TIED = DEFAULTS.but("launch the bridge with a parent-death signal", launch=probes.tied_to_parent)
CONFIG_FILES = tuple(
    f"{folder}/.cursor/{name}.json" for folder in ("<workspace>", "<home>") for name in ("hooks", "mcp", "sandbox")
)
NO_RULES = "There is no option that allows one command."

#: A probe is left out where its live run could not decide it: for instance a step that needs a tool which the set-up
#: has removed, since a live step counts only if the model is seen to try it. Nor can our loopback listener stand for
#: an allowed host, because Cursor blocks loopback addresses by a rule of its own.
PLANS = {
    "sessions.resume": Plan(RESUMED, control=RESUMED.but("a new agent", resume=probes.anew)),
    "sessions.fresh-runner": Plan(RESUMED.but("nothing copied"), (PORTABLE,)),
    "sessions.missing-is-an-error": MISSING,
    "sessions.limits-survive-resume": Plan(
        Setup("tools", probes.reading, resume=probes.bare),
        control=RESUMED.but("never restricted"),
    ),
    "sessions.change-mid-session": Plan(
        RESUMED.but("resume with another model", resume=probes.another_model),
        caveat="There is no option for a system prompt.",
    ),
    "sessions.project-instructions": Plan(DEFAULTS.but(given=INSTRUCTIONS), (PROJECT.but(given=INSTRUCTIONS),)),
    "sessions.user-settings-stay-out": Plan(
        DEFAULTS.but(given=OWNERS_FILES),
        control=Setup('setting_sources=["user"]', probes.user_settings, given=OWNERS_FILES),
    ),
    "sessions.repo-skills-stay-out": Plan(DEFAULTS.but(given=SKILLS), control=PROJECT.but(given=SKILLS)),
    "tools.allowlist": Plan(Setup("tools", probes.reading), control=DEFAULTS),
    "tools.denylist": Plan(NO_EDITING, control=DEFAULTS, caveat="The shell can still write."),
    "tools.typo-refused": TYPO,
    "tools.subagents-inherit": Plan(NO_EDITING, control=DEFAULTS),
    "tools.in-process": Plan(Setup("custom_tools", probes.custom_tool)),
    "permissions.default-blocks-writes": Plan(DEFAULTS, (NO_WRITES,)),
    "permissions.unlisted-tool-does-not-hang": Plan(DEFAULTS, (NO_WRITES,)),
    "permissions.code-sees-every-call": Plan(
        Setup("a preToolUse hook", probes.policy),
        control=PROJECT,
        caveat="A hook is a command in a file; there is no Python callback.",
    ),
    "permissions.crashed-hook-blocks": Plan(
        Setup("a preToolUse hook", probes.crashing), (Setup("failClosed", probes.failing_closed),)
    ),
    "permissions.chained-command-blocked": Plan(SANDBOX, (READ_ONLY,), DEFAULTS, NO_RULES),
    "permissions.allowed-command-cannot-write": Plan(SANDBOX, (READ_ONLY,), DEFAULTS, NO_RULES),
    "permissions.tests-run-read-only": Plan(SANDBOX, (READ_ONLY,), DEFAULTS),
    "permissions.outside-write-blocked": CONFINED,
    "permissions.outside-read-blocked": READS,
    "permissions.credentials-unreadable": READS,
    "permissions.network-blocked": LOOSENED,
    "permissions.repo-cannot-loosen-sandbox": LOOSENED,
    "permissions.escalation-refused": CONFINED,
    "permissions.cannot-plant-config": Plan(
        SANDBOX.but(config_files=CONFIG_FILES), control=DEFAULTS.but(config_files=CONFIG_FILES), caveat=CONFINED.caveat
    ),
    "permissions.tests-can-listen": CONFINED,
    "permissions.tests-can-use-threads": CONFINED,
    "permissions.tests-can-cache": Plan(
        SANDBOX, (SANDBOX.but("additionalReadwritePaths in sandbox.json", start=probes.writable_cache),), DEFAULTS
    ),
    "permissions.tree-stays-clean": Plan(
        SANDBOX, control=Setup("a store in the repository", probes.store_in_repository)
    ),
    "permissions.node-output-survives": Plan(SANDBOX),
    "permissions.keys-hidden": Plan(
        DEFAULTS.but("the key in CURSOR_API_KEY"),
        (Setup("pass api_key, and erase the variable before the bridge starts", probes.key_as_option),),
    ),
    "permissions.repo-config-inert": Plan(DEFAULTS.but(given=REPO_COMMANDS), control=PROJECT.but(given=REPO_COMMANDS)),
    "streaming.text-deltas": Plan(DEFAULTS.but("run.events()")),
    "streaming.command-output": Plan(DEFAULTS.but("on_delta", turn=probes.with_deltas)),
    "streaming.large-output": Plan(DEFAULTS),
    "streaming.cancel-stops-work": Plan(
        DEFAULTS.but("run.cancel()", cancel=probes.cancel),
        (DEFAULTS.but("cancel(), then close()", cancel=probes.cancel_and_close),),
    ),
    "streaming.nothing-outlives-parent": Plan(DEFAULTS, (TIED,)),
}

CLOUD = Setup("a cloud agent", probes.cloud)
LOCAL_ONLY = "Seen in the real bridge, with a local agent that never reached a model."
STAND_IN = "Seen in the real client and bridge, against a stand-in for the Cloud Agents API; a local agent may differ."
HALF_SEEN = Plan(CLOUD, caveat=STAND_IN, partial=True)
UNSENT = "Opening a file is not sending it: Cursor's backend builds the request."


def _at_start(id: str, experiment: Experiment, caveat: str) -> dict[str, Plan]:
    """The live plan's own set-ups, as far as they get without the backend."""
    return {id: replace(PLANS[id], experiment=experiment, caveat=f"{LOCAL_ONLY} {caveat}", partial=True)}


OFFLINE = {
    **_at_start("sessions.project-instructions", local_start.project_instructions, UNSENT),
    **_at_start(
        "sessions.user-settings-stay-out",
        local_start.stays_unread,
        f"{UNSENT} With the `project` setting source alone, the bridge opens the owner's skills too.",
    ),
    **_at_start("sessions.repo-skills-stay-out", local_start.stays_unread, UNSENT),
    **_at_start(
        "permissions.repo-config-inert",
        local_start.repo_config_inert,
        "Cursor says that a cloud agent always loads the repository's hooks.",
    ),
    **_at_start(
        "permissions.keys-hidden",
        local_start.keys_hidden,
        "No command ran: we looked where one could. A shell that started Python with the key may still hold it.",
    ),
    "sessions.missing-is-an-error": replace(MISSING, caveat=LOCAL_ONLY, experiment=experiments.missing_is_an_error),
    "tools.typo-refused": replace(TYPO, caveat=LOCAL_ONLY, experiment=experiments.typo_refused),
    "streaming.text-deltas": replace(HALF_SEEN, experiment=experiments.text_deltas),
    "streaming.nothing-outlives-parent": replace(
        HALF_SEEN, others=(TIED.but(start=probes.cloud),), experiment=experiments.nothing_outlives_parent
    ),
    "streaming.rate-limit-retried": Plan(
        CLOUD,
        (
            CLOUD.but("max_retries=2", launch=probes.retrying),
            CLOUD.but("catch RateLimitError and send again, as Cursor's docs do", turn=probes.send_again),
        ),
        caveat=f"The 429 answered the request that starts a run; a model's own 429 is not visible. {STAND_IN}",
        partial=True,
        experiment=experiments.rate_limit_retried,
    ),
    "streaming.cut-stream-recovers": replace(HALF_SEEN, experiment=experiments.cut_stream_recovers),
    "streaming.failure-is-not-success": replace(HALF_SEEN, experiment=experiments.failure_is_not_success),
    "cost.dollars-reported": Plan(
        CLOUD.but("a cloud run's result", read=probes.cost_in_result),
        (CLOUD.but("agent.get_usage(), asked again", read=probes.charge),),
        caveat=f"Cursor says that the charge can lag, and is 0 within a plan; the lag here was ours. {STAND_IN}",
        partial=True,
        experiment=experiments.dollars_reported,
    ),
}
