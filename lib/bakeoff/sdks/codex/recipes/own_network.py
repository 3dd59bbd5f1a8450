from openai_codex import Codex, Thread

from ..parts.behind_the_proxy import behind_the_proxy


def start() -> tuple[Codex, Thread]:
    # Otherwise an HTTP client sends a call to the test's own port to the proxy, which refuses it.
    return behind_the_proxy("permissions.ci.network.allow_local_binding=true")
