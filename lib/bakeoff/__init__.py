"""Compare the Claude Agent, Codex and Cursor SDKs by running them."""
