from claude_agent_sdk import ClaudeAgentOptions


def allowing(*hosts: str) -> ClaudeAgentOptions:
    return ClaudeAgentOptions(
        sandbox={"enabled": True, "network": {"allowedDomains": list(hosts), "strictAllowlist": True}},
        allowed_tools=["Bash"],
        # A repository's settings could add hosts.
        setting_sources=[],
    )


def start() -> ClaudeAgentOptions:
    return allowing("127.0.0.2")
