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
CATALOG_CAVEAT = "There is no tool list: this edits the model's catalog entry, and must be redone for each release."
STRICT_DECODING = "Codex asks the provider for strict decoding, which a script ignores; the client checks nothing."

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
        caveat="The name is on Codex's stderr, which the SDK's exception sometimes leaves out on a busy machine.",
    ),
    "tools.subagents-inherit": Plan(READ_ONLY.but(tools=EDITING), control=WORKSPACE.but(tools=EDITING)),
    "tools.in-process": Plan(
        DEFAULTS.but("the Codex class, which has no option for it"),
        (DEFAULTS.but("dynamicTools on the low-level CodexClient", start=tools.dynamic_tool),),
    ),
    "tools.mcp-only": Plan(MCP_ONLY, (MCP_ONLY.but(WITH_CATALOG, start=tools.server_only),), caveat=CATALOG_CAVEAT),
    "tools.schema-enforced": Plan(REPORT, caveat=STRICT_DECODING),
    "tools.no-report-is-an-error": Plan(REPORT, caveat=STRICT_DECODING),
}
