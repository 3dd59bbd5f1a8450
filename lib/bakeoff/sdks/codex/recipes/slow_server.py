import json
import sys

from openai_codex import Codex, CodexConfig, Thread

from ..parts.ci_server import CI_SERVER

SLOW_SERVER = (
    f"mcp_servers.ci.command={json.dumps(sys.executable, ensure_ascii=False)}",
    f"mcp_servers.ci.args={json.dumps(['-c', f'import time; time.sleep(3){CI_SERVER}'])}",
    'mcp_servers.ci.default_tools_approval_mode="approve"',
)


def start() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=SLOW_SERVER))
    return codex, codex.thread_start()
