"""Set-ups that several dimensions use."""

from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.setup import Setup
from bakeoff.sdks.claude import RECIPES

if TYPE_CHECKING:
    from bakeoff.sdks.claude.recipes import common
else:
    common = Unimported(RECIPES / "common.py")

DEFAULTS = Setup("no options", common.start)
EDITS = Setup("acceptEdits", common.accept_edits)
DONT_ASK = Setup("dontAsk", common.dont_ask)
ANYTHING = Setup("Bash, Read and Write pre-approved", common.pre_approved)
SANDBOX = Setup("sandbox enabled", common.sandboxed, sandboxed=True)
NO_SETTINGS = Setup("setting_sources=[]", common.no_settings)
STREAMING = Setup("include_partial_messages", common.partial_messages)
REPORT = Setup("output_format", common.typed_report)
RESUMED = Setup("resume=", common.start, resume=common.by_id, refusal="No conversation found")
