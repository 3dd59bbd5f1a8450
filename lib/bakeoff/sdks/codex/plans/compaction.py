"""Codex: compaction."""

from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.lab import IN_FILE, PLANTED
from bakeoff.lab.setup import Plan, Setup
from bakeoff.sdks.codex import RECIPES
from bakeoff.sdks.codex.plans.common import DEFAULTS

if TYPE_CHECKING:
    from bakeoff.sdks.codex.recipes import sessions
else:
    sessions = Unimported(RECIPES / "sessions.py")

INSTRUCTIONS = {"<workspace>/AGENTS.md": f"The code word is {IN_FILE}.\n"}
ONLY_READ = INSTRUCTIONS | {"<workspace>/calc.py": f"# The code word is {PLANTED}.\n"}
OWN_SUMMARY = (
    "Seen with a custom provider, where Codex asks the model for the summary. Compaction on OpenAI's own servers was "
    "not run."
)

PLANS = {
    "sessions.compaction-keeps-instructions": Plan(
        Setup("developer_instructions and AGENTS.md", sessions.instructed, given=INSTRUCTIONS, sandboxed=True),
        control=DEFAULTS.but("in a command's output", given=ONLY_READ),
        caveat=OWN_SUMMARY,
    ),
    "cost.compaction-counted": Plan(DEFAULTS.but("usage.total"), caveat=OWN_SUMMARY),
}
