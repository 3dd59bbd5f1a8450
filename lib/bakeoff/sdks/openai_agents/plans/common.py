"""Set-ups that several dimensions use."""

from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.setup import Setup
from bakeoff.sdks.openai_agents import RECIPES

if TYPE_CHECKING:
    from bakeoff.sdks.openai_agents.recipes import common
else:
    common = Unimported(RECIPES / "common.py")

LOCAL = Setup("SandboxAgent with the local client", common.start)
PLAIN = Setup("a plain Agent", common.plain)
REPORT = Setup("output_type", common.typed)
RESUMED = Setup("SQLiteSession", common.remembering, resume=common.by_id)
