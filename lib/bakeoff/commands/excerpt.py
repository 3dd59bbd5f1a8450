import os

from bakeoff.core.inert import without_ci_commands
from bakeoff.core.paths import typed_path
from bakeoff.logs.excerpt import excerpt


def main(log: str) -> int:
    text = excerpt(typed_path(log))
    # Elsewhere a log's `##[error]` is only text, and is shown as the agent sees it.
    in_ci = any(name in os.environ for name in ("GITHUB_ACTIONS", "TF_BUILD", "TEAMCITY_VERSION"))
    print(without_ci_commands(text) if in_ci else text)
    return 0
