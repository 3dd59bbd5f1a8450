"""A recipe is real vendor code. The worker executes the very text that a page shows."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any


class Unsupported(Exception):
    """The installed version of the SDK has no such name or argument."""


@dataclass(frozen=True)
class Recipe:
    """A module whose functions are named for their roles. `start` opens a session, and the drivers name the others."""

    code: str = ""
    #: The code without its imports and its `main`.
    excerpt: str = ""
    #: The role that opens the session, and its arguments.
    entry: tuple[Any, ...] = ("start",)
    #: In place of `code`, for objects that come from a notebook's cell: called in the worker, it gives the roles.
    roles: Callable[[], dict[str, Any]] | None = None

    def entered_by(self, role: str, *arguments: object) -> "Recipe":
        return replace(self, entry=(role, *arguments))


class Code:
    """A recipe once it has been executed, in the worker."""

    def __init__(self, recipe: Recipe) -> None:
        module = sys.modules["recipe"] = ModuleType("recipe")
        exec(compile(recipe.code, "<recipe>", "exec"), vars(module))
        self._names = vars(module)
        self._names |= recipe.roles() if recipe.roles else {}
        self.role, *self.arguments = recipe.entry

    def open(self, *leading: object) -> Any:
        return self._names[self.role](*leading, *self.arguments)

    def set(self, name: str, value: object) -> None:
        self._names[name] = value

    def get(self, name: str, default: Any = None) -> Any:
        return self._names.get(name, default)
