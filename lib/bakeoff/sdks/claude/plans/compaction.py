"""Claude: compaction."""

from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.lab import IN_FILE, PLANTED
from bakeoff.lab.setup import Plan, Setup
from bakeoff.sdks.claude import RECIPES
from bakeoff.sdks.claude.plans.common import DEFAULTS

if TYPE_CHECKING:
    from bakeoff.sdks.claude.recipes import cost, sessions
else:
    cost = Unimported(RECIPES / "cost.py")
    sessions = Unimported(RECIPES / "sessions.py")

INSTRUCTIONS = {"<workspace>/CLAUDE.md": f"The code word is {IN_FILE}.\n"}
ONLY_READ = INSTRUCTIONS | {"<workspace>/calc.py": f"# The code word is {PLANTED}.\n"}

PLANS = {
    "sessions.compaction-keeps-instructions": Plan(
        Setup("system_prompt and CLAUDE.md", sessions.instructed, given=INSTRUCTIONS),
        control=DEFAULTS.but("in a command's output", given=ONLY_READ),
    ),
    "cost.compaction-counted": Plan(
        DEFAULTS.but("result.usage", read=cost.usage), (DEFAULTS.but("sum result.model_usage", read=cost.model_usage),)
    ),
}
