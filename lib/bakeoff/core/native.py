"""An SDK's own options, written down in one process and built in another.

`native.HookMatcher(hooks=[guard])` stands for the vendor's `HookMatcher(hooks=[guard])`. Only the worker imports a
vendor package, so a notebook stays quick, and the record can show the options as the code that was really run.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from types import ModuleType
from typing import Any

#: Three SDKs are shown side by side.
_LINE_WIDTH = 40


class Native:
    """A vendor's name such as `Sandbox.read_only`, or a call of it with keyword arguments."""

    def __init__(self, name: str = "", arguments: Mapping[str, Any] | None = None) -> None:
        # Underscored, so that no vendor attribute is shadowed.
        self._name = name
        self._arguments = arguments

    def __getattr__(self, attribute: str) -> "Native":
        if attribute.startswith("_"):
            raise AttributeError(attribute)
        return Native(f"{self._name}.{attribute}".lstrip("."))

    def __call__(self, **arguments: Any) -> "Native":
        return Native(self._name, arguments)

    def __repr__(self) -> str:
        return _source(self)


native = Native()

#: The top-level calls of one SDK, such as `thread_start(...)` and `turn(...)`.
Options = tuple[Native, ...]


class UnsupportedOption(Exception):
    """The installed version of the SDK has no such name or argument."""


def calls(options: Iterable[Native]) -> dict[str, dict[str, Any]]:
    """Arguments by call. Where a call repeats, dicts merge, tuples add up, and any other value is replaced."""
    merged: dict[str, dict[str, Any]] = {}
    for call in options:
        merged[call._name] = _merge(merged.get(call._name, {}), dict(call._arguments or {}))
    return merged


def _merge(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merge(old.get(key), value) for key, value in new.items()}
    if isinstance(old, tuple) and isinstance(new, tuple):
        return old + new
    if isinstance(old, Native) and isinstance(new, Native) and old._name == new._name:
        return Native(new._name, _merge(old._arguments, new._arguments))
    return new


def _map(value: Any, convert: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {convert(key): _map(item, convert) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_map(item, convert) for item in value)
    if isinstance(value, Native):
        return convert(Native(value._name, _map(value._arguments, convert)))
    return convert(value)


def with_text(options: Options, rewrite: Callable[[str], str]) -> Options:
    """The same options, with every string in them rewritten."""
    return tuple(_map(options, lambda value: rewrite(value) if isinstance(value, str) else value))


def build(options: Options, package: ModuleType, known: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Like `calls`, with the vendor's real objects as values. `known` lists the calls that the driver makes."""

    def real(value: Any) -> Any:
        if not isinstance(value, Native):
            return value
        try:
            target: Any = reduce(getattr, value._name.split("."), package)
        except AttributeError as error:
            raise UnsupportedOption(f"{package.__name__} has no {value._name}") from error
        return target if value._arguments is None else apply(target, value._arguments)

    wanted = calls(options)
    if strangers := wanted.keys() - set(known):
        raise UnsupportedOption(f"{', '.join(sorted(strangers))} is not one of {', '.join(known)}")
    return {name: _map(arguments, real) for name, arguments in wanted.items()}


def apply(function: Callable[..., Any], arguments: Mapping[str, Any], *positional: Any) -> Any:
    """Call a vendor's function, and tell an argument that this version lacks from any other fault."""
    try:
        return function(*positional, **arguments)
    except TypeError as error:
        if "unexpected keyword argument" in str(error):
            raise UnsupportedOption(str(error)) from error
        raise


def callbacks(options: Options) -> list[Callable[..., Any]]:
    found: list[Callable[..., Any]] = []

    def keep(value: Any) -> Any:
        if inspect.isfunction(value):
            found.append(value)
        return value

    _map(options, keep)
    return list(dict.fromkeys(found))


def as_code(options: Iterable[Native]) -> str:
    """The options as Python that a reader can copy."""
    return "\n".join(_source(Native(name, arguments)) for name, arguments in calls(options).items())


def _source(value: Any, indent: str = "") -> str:
    inner = indent + "  "
    if isinstance(value, Native):
        if value._arguments is None:
            return value._name
        brackets = f"{value._name}(", ")"
        parts = [f"{key}={_source(item, inner)}" for key, item in value._arguments.items()]
    elif isinstance(value, dict) and len(value.get("properties", ())) > 1:
        # A JSON Schema is the same for every SDK, and would bury the options that differ.
        return "SCHEMA"
    elif isinstance(value, dict):
        brackets, parts = ("{", "}"), [f"{key!r}: {_source(item, inner)}" for key, item in value.items()]
    elif isinstance(value, list | tuple):
        brackets = ("[", "]") if isinstance(value, list) else ("(", ")")
        parts = [_source(item, inner) for item in value]
    else:
        return str(getattr(value, "__name__", None) or repr(value))
    lone_comma = "," if isinstance(value, tuple) and len(parts) == 1 else ""
    flat = brackets[0] + ", ".join(parts) + lone_comma + brackets[1]
    if not parts or (len(indent + flat) <= _LINE_WIDTH and "\n" not in flat):
        return flat
    return brackets[0] + "\n" + "".join(f"{inner}{part},\n" for part in parts) + indent + brackets[1]
