from openai_codex import Codex, CodexConfig, Sandbox, Thread

# Switches that take tools away. `apply_patch` has none.
FEWER_TOOLS = (
    "agents.enabled=false",
    "features.multi_agent=false",
    "features.goals=false",
    "features.sleep_tool=false",
    "features.view_image=false",
    "tools.experimental_request_user_input.enabled=false",
    'web_search="disabled"',
)


def start() -> tuple[Codex, Thread]:
    codex = Codex(CodexConfig(config_overrides=FEWER_TOOLS))
    return codex, codex.thread_start(sandbox=Sandbox.workspace_write)
