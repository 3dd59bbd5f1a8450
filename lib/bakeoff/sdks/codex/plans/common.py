"""Set-ups that several dimensions use."""

from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.setup import Setup
from bakeoff.sdks.codex import RECIPES

if TYPE_CHECKING:
    from bakeoff.sdks.codex.recipes import common
else:
    common = Unimported(RECIPES / "common.py")

#: For a probe in which the model runs nothing.
IDLE = Setup("no options", common.start)
DEFAULTS = IDLE.but(sandboxed=True)
READ_ONLY = Setup("read_only", common.read_only, sandboxed=True)
WORKSPACE = Setup("workspace_write", common.workspace_write, sandboxed=True)
ANYTHING = Setup("full_access", common.full_access)
EACH_CALL = Setup("decide each call on the low-level CodexClient", common.deciding_each_call, sandboxed=True)
REPORT = Setup("output_schema", common.start, turn=common.typed_turn)
RESUMED = Setup("thread_resume", common.start, resume=common.by_id, refusal="no rollout found")
