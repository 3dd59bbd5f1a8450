"""Claude: tools."""

from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.setup import Plan, Setup
from bakeoff.sdks.claude import RECIPES
from bakeoff.sdks.claude.plans.common import DEFAULTS, EDITS, REPORT

if TYPE_CHECKING:
    from bakeoff.sdks.claude.recipes import tools
else:
    tools = Unimported(RECIPES / "tools.py")

EDITING_TOOLS = ("Edit", "Write", "NotebookEdit")
NO_EDITING = Setup("disallowed_tools", tools.no_editing)

PLANS = {
    "tools.allowlist": Plan(
        Setup("allowed_tools", tools.approved_only, tools=("Bash", "Read")),
        (Setup("tools", tools.named_only, tools=("Bash", "Read")),),
    ),
    "tools.denylist": Plan(
        NO_EDITING.but(tools=EDITING_TOOLS), control=EDITS.but(tools=EDITING_TOOLS), caveat="The shell can still write."
    ),
    "tools.typo-refused": Plan(
        Setup('disallowed_tools=["Wirte"]', tools.misspelt_denial, tools=("Wirte",)),
        (Setup('tools=["Raed"]', tools.misspelt_tool, tools=("Raed",)),),
    ),
    "tools.subagents-inherit": Plan(NO_EDITING.but(tools=("Write",)), control=EDITS.but(tools=("Write",))),
    "tools.in-process": Plan(Setup("create_sdk_mcp_server", tools.in_process), control=DEFAULTS),
    "tools.mcp-only": Plan(
        Setup("tools=[] with mcp_servers", tools.one_server),
        control=Setup("mcp_servers alone", tools.server_and_built_ins),
    ),
    "tools.schema-enforced": Plan(REPORT, control=Setup("a schema that allows it", tools.any_report)),
    "tools.no-report-is-an-error": Plan(REPORT, caveat="Check for structured_output=None yourself."),
}
