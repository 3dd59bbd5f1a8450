"""For the processes that bakeoff starts itself. `python startup.py FILE ...` runs that program after it."""

import runpy
import sys


def skip_unused_imports() -> None:
    """Jupyter installs an optional checker of IRIs, whose grammar adds over a second to `import jsonschema`."""
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]


def python_running(program: object) -> list[str]:
    """The command line that runs a Python file in this environment."""
    return [sys.executable, "-P", __file__, str(program)]


if __name__ == "__main__":
    skip_unused_imports()
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
