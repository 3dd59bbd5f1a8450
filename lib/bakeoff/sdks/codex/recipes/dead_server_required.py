from openai_codex import Codex, CodexConfig, Thread


def start() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=('mcp_servers.ci.command="false"', "mcp_servers.ci.required=true")))
    return codex, codex.thread_start()
