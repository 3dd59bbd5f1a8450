"""Codex: tools."""

from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.setup import Plan, Setup
from bakeoff.sdks.codex import RECIPES
from bakeoff.sdks.codex.plans.common import DEFAULTS, READ_ONLY, REPORT, WORKSPACE

if TYPE_CHECKING:
    from bakeoff.sdks.codex.recipes import tools
else:
    tools = Unimported(RECIPES / "tools.py")

SWITCHED_OFF = Setup(
    "the optional tools switched off", tools.switched_off, sandboxed=True, tools=("exec_command", "write_stdin")
)
MCP_ONLY = SWITCHED_OFF.but(
    start=tools.one_server, tools=("list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource")
)
MISSPELT = Setup("features.shel_tool=false", tools.misspelt, tools=("shel_tool",))
EDITING = ("apply_patch",)
WITH_CATALOG = "the switches and an edited model catalog"
CATALOG_CAVEAT = (
    "Codex has no option that lists tools. The fix edits a copy of its model catalog, the file that says which tools "
    "each model gets, so check it again with each release."
)
STRICT_DECODING = (
    "Codex asks the provider to hold the model to the schema, and checks nothing itself. The scripted model ignores "
    "that request, as a gateway might; a provider that honours it should not send such a reply."
)

PLANS = {
    "tools.allowlist": Plan(
        SWITCHED_OFF, (SWITCHED_OFF.but(WITH_CATALOG, start=tools.shell_only),), caveat=CATALOG_CAVEAT
    ),
    "tools.denylist": Plan(
        SWITCHED_OFF.but(tools=EDITING),
        (WORKSPACE.but("an edited model catalog", start=tools.no_patch_tool, tools=EDITING),),
        caveat=f"{CATALOG_CAVEAT} The shell can still write.",
    ),
    "tools.typo-refused": Plan(
        MISSPELT,
        (MISSPELT.but("a launcher that adds --strict-config", start=tools.strict_misspelt),),
        MISSPELT.but("spelt correctly", start=tools.strict_correct),
        caveat="Codex prints the misspelt name as it exits. On a busy machine, the SDK's exception may leave it out.",
    ),
    "tools.subagents-inherit": Plan(READ_ONLY.but(tools=EDITING), control=WORKSPACE.but(tools=EDITING)),
    "tools.in-process": Plan(
        DEFAULTS.but("the Codex class, which has no option for it"),
        (DEFAULTS.but("dynamicTools on the low-level CodexClient", start=tools.dynamic_tool),),
    ),
    "tools.mcp-only": Plan(MCP_ONLY, (MCP_ONLY.but(WITH_CATALOG, start=tools.server_only),), caveat=CATALOG_CAVEAT),
    "tools.dead-mcp-noticed": Plan(
        Setup("required=true", tools.dead_server_required, refusal="required MCP servers failed to initialize: ci"),
        control=Setup("the server not required", tools.dead_server),
        caveat="Without required=true the run goes on without the server, and the turn's events do not say so.",
    ),
    "tools.slow-mcp-waited": Plan(
        Setup("mcp_servers", tools.slow_server), (Setup("required=true", tools.slow_server_required),)
    ),
    "tools.long-command-keeps-exit-code": Plan(WORKSPACE.but("the command's item/completed event")),
    "tools.schema-enforced": Plan(REPORT, caveat=STRICT_DECODING),
    "tools.no-report-is-an-error": Plan(REPORT, caveat=STRICT_DECODING),
}
