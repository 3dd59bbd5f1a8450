"""An answer has to be the same on a slow machine."""

import pytest
from support import require_sandbox

from bakeoff import Shell
from bakeoff.core.steps import Break
from bakeoff.probes import runner, streaming
from bakeoff.probes.catalogue import plan_of


def test_codex_leaves_a_command_out_of_its_stream_however_slowly_commands_start(monkeypatch):
    monkeypatch.setattr(streaming, "Shell", lambda command, **how: Shell(f"sleep 0.5; {command}", **how))
    sdk = require_sandbox("codex")
    trial = runner.trial(
        streaming.every_command_reported, sdk, plan_of(sdk, "streaming.every-command-reported").obvious
    )
    assert not trial.holds and trial.data == {"reported": 4, "of": 5}


@pytest.mark.thorough
@pytest.mark.parametrize(("name", "ends"), [("claude", False), ("codex", True), ("openai-agents", True)])
def test_what_the_caveats_say_of_a_gateways_keep_alive_comments(monkeypatch, name, ends):
    monkeypatch.setattr(streaming, "Break", lambda how: Break("drip"))
    sdk = require_sandbox(name)
    assert runner.trial(streaming.stall_times_out, sdk, plan_of(sdk, "streaming.stall-times-out").obvious).holds == ends
