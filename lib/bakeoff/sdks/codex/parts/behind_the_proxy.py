from openai_codex import ApprovalMode, Codex, CodexConfig, Thread

from .distrust import distrust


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
