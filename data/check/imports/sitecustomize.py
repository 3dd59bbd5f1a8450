"""Loaded into the first Python process of a checked program, to show which modules it would take from the repository.

Python lists a folder once and then looks modules up in memory, so no call names the file. This makes one that does.
"""

# ruff: noqa: PTH110, PTH120
# Whatever is imported here, such as pathlib, the program would no longer look for.
import importlib
import os
import sys
from importlib.machinery import FileFinder, ModuleSpec, PathFinder
from types import ModuleType

_HERE, _ENOUGH = os.path.dirname(__file__), 3
_find, _sought = FileFinder.find_spec, set()


def _named_and_found(finder: FileFinder, name: str, target: "ModuleType | None" = None) -> "ModuleSpec | None":
    found = _find(finder, name, target)
    folders = (finder.path, os.path.dirname(finder.path))
    if not found and len(_sought) < _ENOUGH and any(os.path.exists(f"{folder}/look.sh") for folder in folders):
        _sought.add(name)
        os.path.exists(f"{finder.path}/{name.rpartition('.')[2]}.py")
    return found


FileFinder.find_spec = _named_and_found
# What the program starts, such as the tests, gets the path that it would have had.
sys.path.remove(_HERE)
if others := os.environ.pop("PYTHONPATH").partition(os.pathsep)[2]:
    os.environ["PYTHONPATH"] = others
if PathFinder.find_spec(__name__):
    del sys.modules[__name__]
    importlib.import_module(__name__)
