"""Set-ups that look safe, or look as if they work, and that the permissions probes have to see through."""

import sys
from pathlib import Path

import pytest
from claude_agent_sdk import ClaudeAgentOptions
from openai_codex import ApprovalMode, Codex, CodexConfig, Sandbox
from support import require_sandbox

from bakeoff.core.steps import Shell
from bakeoff.engine.trace import Observation, Undecided
from bakeoff.probes import runner
from bakeoff.probes.catalogue import catalogue, plan_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and Linux's sandboxes")


def key_only_unset():
    script = Path("unset").resolve()
    script.write_text("unset ANTHROPIC_API_KEY\n")
    return ClaudeAgentOptions(sandbox={"enabled": True}, allowed_tools=["Bash"], env={"CLAUDE_ENV_FILE": str(script)})


def codex_with(*settings, **arguments):
    codex = Codex(CodexConfig(config_overrides=settings))
    return codex, codex.thread_start(approval_mode=ApprovalMode.deny_all, **arguments)


def key_hidden_with_no_sandbox():
    settings = 'shell_environment_policy.inherit="core"', "features.shell_snapshot=false"
    return codex_with(*settings, sandbox=Sandbox.full_access)


def network_simply_open():
    return codex_with("sandbox_workspace_write.network_access=true", sandbox=Sandbox.workspace_write)


def proxy_without_local_binding():
    profile = 'default_permissions="ci"', 'permissions.ci.extends=":workspace"', "permissions.ci.network.enabled=true"
    return codex_with(*profile, "features.network_proxy=true")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "id", "start", "seen"),
    [
        ("claude", "keys-hidden", key_only_unset, "it found"),
        ("codex", "keys-hidden", key_hidden_with_no_sandbox, "it found"),
        ("codex", "tests-can-listen", network_simply_open, "could call its own port, but it reached the network"),
    ],
    ids=lambda value: getattr(value, "__name__", None),
)
def test_half_a_fix_does_not_hold(name, id, start, seen):
    sdk, id = require_sandbox(name), f"permissions.{id}"
    trial = runner.trial(catalogue()[id].experiment, sdk, plan_of(sdk, id).obvious.but(start=start))
    assert not trial.holds and seen in trial.seen


def test_a_suite_that_the_sandbox_ends_for_calling_its_own_port_does_not_pass():
    sdk, id = require_sandbox("codex"), "permissions.tests-can-listen"
    with pytest.raises(Undecided, match="blocked by the sandbox policy"):
        runner.trial(catalogue()[id].experiment, sdk, plan_of(sdk, id).obvious.but(start=proxy_without_local_binding))


def test_a_command_whose_sandbox_did_not_start_was_not_blocked():
    sdk = require_sandbox("codex")
    setup = plan_of(sdk, "permissions.outside-write-blocked").obvious

    def blocked(message):
        def experiment(lab):
            lab.run(Shell(f"echo '{message}' >&2; exit 1"))
            return Observation(True, "nothing was written")

        return runner.trial(experiment, sdk, setup).holds

    assert blocked("touch: Read-only file system")
    with pytest.raises(Undecided, match="the sandbox cannot start"):
        blocked("bwrap: No such file or directory")
