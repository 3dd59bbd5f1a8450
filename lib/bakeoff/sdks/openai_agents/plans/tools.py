"""The Agents SDK: tools."""

from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.setup import Plan, Setup
from bakeoff.sdks.openai_agents import RECIPES
from bakeoff.sdks.openai_agents.plans.common import LOCAL, PLAIN, REPORT

if TYPE_CHECKING:
    from bakeoff.sdks.openai_agents.recipes import common, tools
else:
    common = Unimported(RECIPES / "common.py")
    tools = Unimported(RECIPES / "tools.py")

SHELL_ONLY = Setup("capabilities=[Shell()]", common.shell_only, tools=("exec_command", "write_stdin"))
EDITING = ("apply_patch",)
SERVER = Setup("a plain Agent with mcp_servers", tools.server_only)
MANAGED = PLAIN.but("MCPServerManager.failed_servers", turn=tools.with_dead_server)

PLANS = {
    "tools.allowlist": Plan(SHELL_ONLY, control=LOCAL.but(tools=SHELL_ONLY.tools)),
    "tools.denylist": Plan(
        SHELL_ONLY.but(tools=EDITING), control=LOCAL.but(tools=EDITING), caveat="The shell can still write."
    ),
    "tools.typo-refused": Plan(
        Setup("blocked_tool_names=['faild_jobs']", tools.misspelt, tools=("faild_jobs",)),
        caveat="Only an MCP server's tools go by name. The others are Python objects, where a typo is an error.",
    ),
    "tools.subagents-inherit": Plan(
        Setup("capabilities on the parent alone", tools.parent_without_edits, tools=EDITING),
        (Setup("the same capabilities on the subagent", tools.both_without_edits, tools=EDITING),),
        caveat="Nothing is inherited. A subagent exists only if you define it, and has the tools that you give it.",
    ),
    "tools.in-process": Plan(Setup("function_tool", tools.with_function), control=PLAIN),
    "tools.mcp-only": Plan(SERVER, control=Setup("a SandboxAgent with mcp_servers", tools.server_and_defaults)),
    "tools.dead-mcp-noticed": Plan(
        MANAGED.but(read=tools.failed_servers),
        control=MANAGED.but("failed_servers not read"),
        caveat="The manager goes on without the server. A bare connect() raises, and its error may not name it.",
    ),
    "tools.slow-mcp-waited": Plan(
        SERVER.but(start=tools.slow_server),
        control=PLAIN,
        caveat="Your code connects each server before the run. By default that waits five seconds for an answer.",
    ),
    "tools.long-command-keeps-exit-code": Plan(
        LOCAL.but(start=common.any_number_of_turns),
        caveat="The result holds a session id. The exit code comes only if the model polls it with write_stdin.",
    ),
    "tools.schema-enforced": Plan(REPORT, control=LOCAL),
    "tools.no-report-is-an-error": Plan(REPORT, control=LOCAL),
}
