from openai_codex import Codex, Thread

from ..parts.behind_the_proxy import behind_the_proxy


def start() -> tuple[Codex, Thread]:
    return behind_the_proxy('permissions.ci.network.domains={"127.0.0.1"="allow","127.0.0.2"="allow"}')
