"""A recipe is real vendor code. The worker executes the very text that a page shows."""

import sys
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from bakeoff.core import own_code
from bakeoff.core.joining import joined, parts_of, source


class Unsupported(Exception):
    """The installed version of the SDK has no such name or argument."""


def one_of_each(objects: Collection[object], *kinds: type) -> list[Any]:
    """For `Workbook.attempt`: the object of each kind, or None. Any other is refused."""
    found = [[item for item in objects if isinstance(item, kind)] for kind in kinds]
    if sum(map(bool, found)) < len(objects):
        raise Unsupported(f"it takes at most one each of {', '.join(kind.__name__ for kind in kinds)}")
    return [items[0] if items else None for items in found]


@dataclass(frozen=True)
class Recipe:
    """A module whose functions are named for their roles. `start` opens a session, and the drivers name the others."""

    code: str = ""
    #: The recipe's own code, without its imports.
    excerpt: str = ""
    functions: Collection[str] = ()
    #: The modules that it imports.
    packages: Collection[str] = ()
    #: The role that opens the session, and its arguments.
    entry: tuple[Any, ...] = ("start",)
    #: Arguments that follow those of any entry, for what differs from one machine or run to the next.
    more: tuple[Any, ...] = ()
    #: For what comes from the user's process: called in the worker, it gives roles in place of the code's.
    roles: Callable[[], dict[str, Any]] | None = None
    #: The files in which the user defined those.
    own_files: str = ""

    @classmethod
    def of(cls, file: Path, *others: Path, changes: str = "") -> "Recipe":
        own = [*parts_of(file), file]
        sources = [source(each) for each in (*own, *others)]
        return cls(
            joined(*own, *others, changes=changes),
            "\n\n\n".join([*(source(each).body for each in own), changes]).strip(),
            {name for each in sources for name in each.functions},
            {name for each in sources for name in each.modules},
        )

    def with_own(self, roles: Mapping[str, own_code.Function]) -> "Recipe":
        for function in roles.values():
            own_code.require_sendable(function)
        return replace(
            self,
            excerpt="\n\n\n".join([self.excerpt, *map(own_code.text_of, roles.values())]).strip(),
            functions={*self.functions, *roles},
            roles=partial(dict, roles) if roles else None,
            own_files="\n\n".join(dict.fromkeys(map(own_code.file_of, roles.values()))),
        )

    @property
    def shown(self) -> str:
        return "\n\n".join(filter(None, (self.code, self.own_files)))

    def entered_by(self, role: str, *arguments: object) -> "Recipe":
        return replace(self, entry=(role, *arguments))


class Code:
    """A recipe once it has been executed, in the worker."""

    def __init__(self, recipe: Recipe) -> None:
        module = sys.modules["recipe"] = ModuleType("recipe")
        exec(compile(recipe.code, "<recipe>", "exec"), vars(module))
        self._names = vars(module)
        self._names |= recipe.roles() if recipe.roles else {}
        self.role, *self._arguments = recipe.entry
        self.more = recipe.more

    def open(self, *leading: object) -> Any:
        return self._names[self.role](*leading, *self._arguments, *self.more)

    def set(self, name: str, value: object) -> None:
        self._names[name] = value

    def get(self, name: str, default: Any = None) -> Any:
        return self._names.get(name, default)
