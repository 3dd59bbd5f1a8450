"""Where the shipped notebooks and data are."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries them inside the package; a checkout keeps them at its top level.
_ROOT = _PACKAGE if (_PACKAGE / "data").is_dir() else _PACKAGE.parents[1]

DATA = _ROOT / "data"
NOTEBOOKS = _ROOT / "notebooks"
