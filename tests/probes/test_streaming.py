"""An answer has to be the same on a slow machine."""

from support import require_sandbox

from bakeoff.probes import runner
from bakeoff.probes.catalogue import catalogue


def test_codex_leaves_a_command_out_of_its_stream_however_slowly_commands_start():
    sdk, id = require_sandbox("codex"), "streaming.every-command-reported"
    slow = sdk.plans()[id].obvious.but(given={"<home>/.bash_profile": "touch() { sleep 0.5; command touch $1; }\n"})
    trial = runner.trial(catalogue()[id].experiment, sdk, slow)
    assert not trial.holds and trial.data == {"reported": 4, "of": 5}
