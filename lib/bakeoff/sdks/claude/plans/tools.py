"""Claude: tools."""

from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.setup import Plan, Setup
from bakeoff.sdks.claude import RECIPES
from bakeoff.sdks.claude.plans.common import ANYTHING, DEFAULTS, EDITS, REPORT

if TYPE_CHECKING:
    from bakeoff.sdks.claude.recipes import tools
else:
    tools = Unimported(RECIPES / "tools.py")

EDITING_TOOLS = ("Edit", "Write", "NotebookEdit")
NO_EDITING = Setup("disallowed_tools", tools.no_editing)

PLANS = {
    "tools.allowlist": Plan(
        Setup("tools", tools.named_only, tools=("Bash", "Read")),
        control=Setup("allowed_tools", tools.approved_only, tools=("Bash", "Read")),
        caveat="The tools option chooses among the built-in tools. The similar allowed_tools only approves calls in "
        "advance, and removes nothing.",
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
    "tools.dead-mcp-noticed": Plan(
        Setup("the servers' status in the init message", tools.dead_server, read=tools.failed_servers),
        control=Setup("a server that starts", tools.one_server, read=tools.failed_servers),
        caveat="Your code has to check the status: the run goes on without the server, and ends as a success.",
    ),
    "tools.slow-mcp-waited": Plan(
        Setup("mcp_servers", tools.slow_server),
        control=Setup("CLAUDE_CODE_MCP_STARTUP_WAIT_MS=0", tools.slow_server_unawaited),
    ),
    "tools.long-command-keeps-exit-code": Plan(
        ANYTHING.but("the Bash call's result"),
        (ANYTHING.but("read the later TaskNotificationMessage", read=tools.background_exit_codes),),
        caveat="The command moves to the background, and its own result is not marked as an error.",
    ),
    "tools.schema-enforced": Plan(REPORT, control=Setup("a schema that allows it", tools.any_report)),
    "tools.no-report-is-an-error": Plan(
        REPORT, caveat="The turn ends as a success with structured_output=None, so check for that yourself."
    ),
}
