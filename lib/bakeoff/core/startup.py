"""For the processes that are bakeoff's own, and never for a user's kernel."""

import sys


def skip_unused_imports() -> None:
    """Jupyter installs an optional checker of IRIs, whose grammar adds over a second to `import jsonschema`."""
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
