"""For the processes that bakeoff starts itself. `python startup.py FILE ...` runs that program after it."""

import atexit
import gc
import runpy
import sys


def speed_up() -> None:
    # Jupyter installs an optional checker of IRIs, whose grammar adds over a second to `import jsonschema`.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # An SDK is thousands of classes. Searching them for garbage, at import and at exit, is a third of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def python_running(program: object) -> list[str]:
    """The command line that runs a Python file in this environment."""
    return [sys.executable, "-P", __file__, str(program)]


if __name__ == "__main__":
    speed_up()
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
