"""Which variables are the SDK's alone."""

from collections.abc import Mapping

CLOUDS = {
    "BEDROCK": r"AWS_\w+",
    "VERTEX": r"(GOOGLE|GCLOUD|GCE|CLOUD_ML|VERTEX|METADATA_SERVER)_\w+",
    "FOUNDRY": r"(AZURE|IDENTITY|MSI)_\w+",
}


def own_variables(given: Mapping[str, str]) -> str:
    """A pattern for those that the SDK gets and commands don't: its key, or those of the cloud that serves it."""
    used = [name for name in CLOUDS if given.get(f"CLAUDE_CODE_USE_{name}", "").lower() in ("1", "true", "yes", "on")]
    clouds = (f"CLAUDE_CODE_(USE_{name}|SKIP_{name}_AUTH)|{CLOUDS[name]}" for name in used)
    return "|".join([r"ANTHROPIC_\w+|CLAUDE_CODE_OAUTH_TOKEN", *clouds])
