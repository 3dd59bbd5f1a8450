"""`--load FILE.py`: run a user's own file, which adds probes, plans, presets, contenders, tasks and SDKs."""

import ast
import hashlib
import linecache
import re
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from bakeoff.core import contender, registry
from bakeoff.core.errors import InputError
from bakeoff.core.paths import typed_path
from bakeoff.core.presets import presets
from bakeoff.core.sdk import Sdk
from bakeoff.lab.setup import NotApplicable, Plan
from bakeoff.probes import catalogue
from bakeoff.triage.assignment import TASKS

Files = str | Path | Iterable[str | Path] | None

_PROBE_ID = re.compile(r"[a-z][a-z0-9-]*\.[a-z0-9][a-z0-9-]*")


def _tables() -> dict[str, dict[Any, Any]]:
    """Everything that a file can add to, with what is built in already there."""
    catalogue.catalogue()
    return {
        "probe": catalogue.PROBES,
        "plan": catalogue.PLANS,
        "scene": catalogue.SCENES,
        "preset": presets(),
        "SDK": registry.known(),
        "contender": contender.NAMED,
        "task": TASKS,
    }


@dataclass(frozen=True)
class _Addition:
    kind: str
    key: Any
    value: Any
    replaced: Any


_loaded: dict[Path, list[_Addition]] = {}


def loaded() -> list[Path]:
    return list(_loaded)


def load(files: Files) -> None:
    """In order. A file that was loaded before replaces what it added then, and one that fails adds nothing."""
    paths = _paths(files)
    for path in reversed(paths):
        unload(path)
    try:
        for path in paths:
            _run(path)
        # Only now, since a file may refer to what a later one adds.
        for path in paths:
            with _blaming(path):
                problem = next(_problems(_loaded[path]), None)
            if problem:
                raise InputError(f"{_place(path, problem[0])}: {problem[1]}")
    except BaseException:
        for path in reversed(paths):
            unload(path)
        raise


def unload(path: Path) -> None:
    for added in _loaded.pop(path, []):
        table = _tables()[added.kind]
        if table.get(added.key) is not added.value:
            continue
        if added.replaced is None:
            del table[added.key]
        else:
            table[added.key] = added.replaced


def _paths(files: Files) -> list[Path]:
    given: Any = files
    if isinstance(files, str):
        # papermill makes one string of a list. It can't be split at spaces, which a path may hold.
        given = re.split(r"(?<=\.py)\s*,\s*", files.strip()) if files.strip() else []
        with suppress(ValueError, SyntaxError):
            given = ast.literal_eval(files) if files.startswith("[") else given
    names = [] if given is None else given if isinstance(given, Iterable) else [given]
    paths = [typed_path(str(name)) for name in names]
    for path in paths:
        if not path.is_file():
            raise InputError(f"There is no file {path} to load.")
        if path.suffix != ".py":
            raise InputError(f"Only a Python file, ending in .py, can be loaded, not {path}.")
    return list(dict.fromkeys(path.resolve() for path in paths))


def _run(path: Path) -> None:
    # Not the file's own name, which may be that of an installed package.
    module = ModuleType(f"bakeoff_loaded_{hashlib.sha256(bytes(path)).hexdigest()[:12]}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    # A worker can't import the module, so its classes travel whole.
    cloudpickle.register_pickle_by_value(module)
    # A recipe's source is shown through this cache, which may hold the file as it was.
    linecache.cache.pop(str(path), None)
    before = {kind: dict(table) for kind, table in _tables().items()}
    try:
        with _blaming(path):
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
    finally:
        _loaded[path] = [
            _Addition(kind, key, value, before[kind].get(key))
            for kind, table in _tables().items()
            for key, value in table.items()
            if value is not before[kind].get(key)
        ]


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        text = str(error)
        if isinstance(error, SyntaxError) and not lines:
            lines, text = [error.lineno or 1], error.msg
        kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
        raise InputError(f"{path}{f', line {lines[-1]}' if lines else ''}: {kind}{' '.join(text.split())}") from error


def _problems(additions: list[_Addition]) -> Iterator[tuple[str, str]]:
    """Each with the name that it is about."""
    probes, sdks = catalogue.catalogue(), registry.known()
    for added in additions:
        if added.kind == "plan":
            sdk, id = added.key
            if sdk not in sdks:
                yield sdk, f"There is a plan for {sdk!r}, which is none of {', '.join(sdks)}."
            else:
                yield from _plan_problems(sdks[sdk], id, added.value)
        elif added.replaced is not None:
            owners = (path for path, theirs in _loaded.items() if any(a.value is added.replaced for a in theirs))
            owner = next((f"in {path}" for path in owners), "already")
            yield added.key, f"The {added.kind} {added.key} is defined {owner}: give yours another name."
        elif added.kind == "probe" and not _PROBE_ID.fullmatch(added.key):
            yield added.key, f"A probe's id is written like permissions.branch-blocked, not {added.key!r}."
        elif added.kind == "preset":
            for id in added.value["must_haves"]:
                if id not in probes:
                    yield id, f"The preset {added.key} lists {id!r}, which is no probe's id."
        elif added.kind == "SDK":
            for id, plan in added.value.plans().items():
                yield from _plan_problems(added.value, id, plan)


def _plan_problems(sdk: Sdk, id: str, plan: object) -> Iterator[tuple[str, str]]:
    if id not in catalogue.catalogue():
        yield id, f"{sdk.name} has a plan for {id!r}, which is no probe's id."
    if not isinstance(plan, Plan | NotApplicable):
        yield id, f"{sdk.name}'s plan for {id} is a {type(plan).__name__}, where a Plan is needed."
    for setup in plan.setups if isinstance(plan, Plan) else ():
        try:
            setup.recipe(sdk)
        except InputError as error:
            yield setup.label, str(error)


def _place(path: Path, name: str) -> str:
    """The first line that has the name as text, unless the file computes it."""
    constants = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Constant))
    lines = [
        node.lineno
        for node in constants
        if isinstance(node.value, str) and name in (node.value, *node.value.split(","))
    ]
    return f"{path}, line {min(lines)}" if lines else str(path)
