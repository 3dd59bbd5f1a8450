import json
import sys

from openai_codex import ApprovalMode, Codex, CodexConfig, Thread

from ..parts.ci_server import CI_SERVER
from ..parts.fewer_tools import FEWER_TOOLS

ONE_SERVER = (
    *FEWER_TOOLS,
    "features.shell_tool=false",
    f"mcp_servers.ci.command={json.dumps(sys.executable, ensure_ascii=False)}",
    f"mcp_servers.ci.args={json.dumps(['-c', CI_SERVER])}",
    "mcp_servers.ci.required=true",
    'mcp_servers.ci.default_tools_approval_mode="approve"',
)


def start() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=ONE_SERVER))
    return codex, codex.thread_start(approval_mode=ApprovalMode.deny_all)
