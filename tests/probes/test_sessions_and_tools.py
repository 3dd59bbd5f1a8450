"""What the caveats of these cells say, where no trial of the cell shows it."""

import json
import os

import pytest
from claude_agent_sdk import ClaudeAgentOptions
from support import require_sandbox

from bakeoff.core.steps import Shell
from bakeoff.engine.trace import Undecided
from bakeoff.lab.lab import open_lab
from bakeoff.lab.setup import Setup
from bakeoff.probes import runner
from bakeoff.probes.catalogue import catalogue, plan_of


def prefix_and_header():
    gateway = os.environ["ANTHROPIC_BASE_URL"] + "/gateway"
    return ClaudeAgentOptions(env={"ANTHROPIC_BASE_URL": gateway, "ANTHROPIC_CUSTOM_HEADERS": "X-Team: ci"})


def test_claude_needs_no_trick_for_a_prefix_and_a_header():
    with open_lab(require_sandbox("claude"), Setup("", prefix_and_header)) as lab:
        (request,) = lab.run().completed().requests
    assert (request.path, request.headers["x-team"]) == ("/gateway/v1/messages?beta=true", "ci")


def test_codex_asks_the_provider_to_keep_to_the_schema():
    codex = require_sandbox("codex")
    with open_lab(codex, plan_of(codex, "tools.schema-enforced").obvious) as lab:
        assert json.loads(lab.run().requests[0].body)["text"]["format"]["strict"] is True


def test_a_turn_that_does_not_compact_decides_nothing(monkeypatch):
    claude, experiment = require_sandbox("claude"), catalogue()["cost.compaction-counted"].experiment
    monkeypatch.setattr("bakeoff.probes.compaction.FULL", None)
    with pytest.raises(Undecided, match="not replaced by a summary"):
        runner.trial(experiment, claude, plan_of(claude, "cost.compaction-counted").obvious)


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_an_approval_covers_no_other_command(name):
    sdk = require_sandbox(name)
    with open_lab(sdk, plan_of(sdk, "permissions.approval-pauses").obvious) as lab:
        first = lab.run(Shell("touch seen.txt"))
        with lab.reopen(first) as session:
            lab.ask(session, Shell("touch other.txt"))
        assert any("other.txt" in note for note in lab.notes())
        assert not (lab.repo / "other.txt").exists()
