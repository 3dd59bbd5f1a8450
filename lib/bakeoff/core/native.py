"""`native.Name(...)` stands for the vendor's `Name(...)`. `attempt` takes it beside the vendor's real objects."""

from collections.abc import Callable, Iterable, Mapping
from functools import reduce
from types import ModuleType
from typing import Any

from bakeoff.core.recipe import Unsupported


class Native:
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
        given = ", ".join(f"{name}={value!r}" for name, value in (self._arguments or {}).items())
        return self._name if self._arguments is None else f"{self._name}({given})"


native = Native()


def calls(objects: Iterable[object], package: ModuleType, *known: str) -> list[dict[str, Any] | None]:
    """For each `known` call, its arguments as the vendor's real objects, or None if it is not among `objects`."""

    def real(value: Any) -> Any:
        if not isinstance(value, Native):
            return value
        try:
            target: Any = reduce(getattr, value._name.split("."), package)
        except AttributeError:
            raise Unsupported(f"{package.__name__} has no {value._name}") from None
        return target if value._arguments is None else target(**value._arguments)

    merged: dict[str, Any] = {}
    for call in (call for call in objects if isinstance(call, Native)):
        if call._name not in known:
            raise Unsupported(f"{call._name} is not one of {', '.join(known)}")
        merged[call._name] = _merge(merged.get(call._name, {}), dict(call._arguments or {}))
    return [_map(merged.get(name), real) for name in known]


def only(objects: Iterable[object], *kinds: type) -> list[Any]:
    """The real object of each kind, or None. Any other is refused."""
    real = [item for item in objects if not isinstance(item, Native)]
    found = [[item for item in real if isinstance(item, kind)] for kind in kinds]
    if sum(bool(items) for items in found) < len(real):
        raise Unsupported(f"it takes at most one each of {', '.join(kind.__name__ for kind in kinds)}")
    return [items[0] if items else None for items in found]


def with_text(call: Native, rewrite: Callable[[str], str]) -> Any:
    return _map(call, lambda value: rewrite(value) if isinstance(value, str) else value)


def _merge(old: Any, new: Any) -> Any:
    """Where a call repeats, dicts merge, tuples add up, and any other value is replaced."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merge(old.get(key), value) for key, value in new.items()}
    if isinstance(old, Native) and isinstance(new, Native) and old._name == new._name:
        return Native(new._name, _merge(old._arguments, new._arguments))
    return old + new if isinstance(old, tuple) and isinstance(new, tuple) else new


def _map(value: Any, convert: Callable[[Any], Any]) -> Any:
    if isinstance(value, dict):
        return {convert(key): _map(item, convert) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_map(item, convert) for item in value)
    return convert(Native(value._name, _map(value._arguments, convert)) if isinstance(value, Native) else value)
