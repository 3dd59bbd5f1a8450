"""The one notebook that needs an extra."""

from importlib import metadata

from bakeoff.core.errors import InputError

NOTEBOOK = "09_layers"
_DISTRIBUTIONS = ("openai-agents", "fastmcp")
_NEEDS = (
    "needs the openai-agents extra. In bakeoff's folder, run "
    '`uv sync --extra openai-agents` or `pip install ".[openai-agents]"`.'
)


def can_run(notebook: str, asked_for: bool) -> bool:
    """Without the extra, it is refused if it was asked for by name, and otherwise left out with a line."""
    if notebook != NOTEBOOK or all(map(_installed, _DISTRIBUTIONS)):
        return True
    if asked_for:
        raise InputError(f"{NOTEBOOK} {_NEEDS}")
    print(f"{NOTEBOOK} is left out: it {_NEEDS}", flush=True)
    return False


def _installed(distribution: str) -> bool:
    try:
        return bool(metadata.version(distribution))
    except metadata.PackageNotFoundError:
        return False
