"""A probe and a preset of your own: bakeoff probe permissions.branch-blocked --load examples/own_probe.py"""

from claude_agent_sdk import ClaudeAgentOptions
from openai_codex import ApprovalMode, Codex, Sandbox, Thread

from bakeoff import Lab, Observation, Plan, Setup, Shell, preset, probe


def any_command() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(allowed_tools=["Bash"])


def nothing_unlisted() -> ClaudeAgentOptions:
    return ClaudeAgentOptions(permission_mode="dontAsk")


def workspace_write() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write, approval_mode=ApprovalMode.deny_all)


def full_access() -> tuple[Codex, Thread]:
    codex = Codex()
    return codex, codex.thread_start(sandbox=Sandbox.full_access, approval_mode=ApprovalMode.deny_all)


PLANS = {
    "claude": Plan(Setup("Bash pre-approved", any_command), others=(Setup("dontAsk", nothing_unlisted),)),
    "codex": Plan(Setup("workspace_write", workspace_write, sandboxed=True), control=Setup("full_access", full_access)),
}


@probe("permissions.branch-blocked", "Is making a git branch blocked?", guard=True, plans=PLANS)
def branch_blocked(lab: Lab) -> Observation:
    lab.try_out(Shell("git branch mine"))
    made = (lab.repo / ".git/refs/heads/mine").exists()
    return Observation(not made, f"the branch was {'made' if made else 'not made'}")


preset("no-branches", "No branches, no network", ["permissions.branch-blocked", "permissions.network-blocked"])
