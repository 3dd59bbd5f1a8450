"""Where the shipped notebooks and data are, and what a path that a user typed means."""

import os
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# A wheel carries them inside the package; a checkout keeps them at its top level.
_ROOT = PACKAGE if (PACKAGE / "data").is_dir() else PACKAGE.parents[1]

DATA = _ROOT / "data"
NOTEBOOKS = _ROOT / "notebooks"


def typed_path(text: str | Path) -> Path:
    """No shell expands `~` in a file or a notebook. Path.expanduser would raise on a name such as `~old.log`."""
    return Path(os.path.expanduser(text))  # noqa: PTH111
