"""An answer has to be the same on a slow machine."""

from support import require_sandbox

from bakeoff import Shell
from bakeoff.probes import runner, streaming
from bakeoff.probes.catalogue import plan_of


def test_codex_leaves_a_command_out_of_its_stream_however_slowly_commands_start(monkeypatch):
    monkeypatch.setattr(streaming, "Shell", lambda command, **how: Shell(f"sleep 0.5; {command}", **how))
    sdk = require_sandbox("codex")
    trial = runner.trial(
        streaming.every_command_reported, sdk, plan_of(sdk, "streaming.every-command-reported").obvious
    )
    assert not trial.holds and trial.data == {"reported": 4, "of": 5}
