import json
from pathlib import Path

from openai_codex import ApprovalMode, Codex, CodexConfig, Thread


def quoted(path: object) -> str:
    return json.dumps(str(path), ensure_ascii=False)


def distrust() -> str:
    """Otherwise Codex may trust the repository, and obey its .codex/config.toml."""
    return f'projects={{{quoted(Path.cwd())}={{trust_level="untrusted"}}}}'


def behind_the_proxy(*settings: str) -> tuple[Codex, Thread]:
    """Commands get a network of their own, whose only way out is a proxy that allows no host unless it is listed."""
    profile = (
        'default_permissions="ci"',
        'permissions.ci.extends=":workspace"',
        "permissions.ci.network.enabled=true",
        # Without this line, the one above opens the whole network.
        "features.network_proxy=true",
        distrust(),
    )
    codex = Codex(CodexConfig(config_overrides=(*profile, *settings)))
    return codex, codex.thread_start(approval_mode=ApprovalMode.deny_all)


def start() -> tuple[Codex, Thread]:
    return behind_the_proxy('permissions.ci.network.domains={"127.0.0.2"="allow"}')
