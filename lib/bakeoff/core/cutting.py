"""Cut functions out of their files, with all that they use, and join them into a module that stands alone.

The files are only read: importing a vendor's package takes a second or two, which a notebook need not wait for.
"""

import ast
import linecache
import re
import symtable
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from pprint import pformat
from typing import Any

from bakeoff.core.errors import InputError
from bakeoff.core.recipe import Recipe

_RUN_WITH_PROMPTS = 'if __name__ == "__main__":\n    for prompt in sys.argv[1:]:\n        main(prompt)'
#: Early releases of Python 3.11 and 3.12 raise SystemError if two threads are in `ast.parse` at once.
_PARSING = threading.Lock()


@dataclass(frozen=True)
class Piece:
    """A top-level name of a file."""

    file: str
    name: str


Function = Piece | Callable[..., Any]


class Unimported:
    """Stands for a module of recipes: each attribute is that function's `Piece`."""

    def __init__(self, file: Path) -> None:
        self._file = str(file)

    def __getattr__(self, name: str) -> Piece:
        return Piece(self._file, name)


def cut(roles: Mapping[str, Function], main: Function | None = None, **constants: object) -> Recipe:
    """Each function takes its role's name. `constants` replace those that the first one's folder has or imports."""
    module = _Module(set(roles), constants, Path(_piece(next(iter(roles.values()))).file).parent)
    for role, function in roles.items():
        module.add(_piece(function), role)
    excerpt = _joined(module.statements)
    if main:
        module.add(_piece(main), "main")
        module.plain_imports.add("sys")
        module.statements.append(_RUN_WITH_PROMPTS)
    return Recipe(f"{module.imports()}\n\n\n{_joined(module.statements)}\n".lstrip(), excerpt)


def whole_program(file: Path) -> str:
    """The file's own code, and after it each file that it imports by a relative name, as one script."""
    module, files, head, bodies = _Module(set(), {}, file.parent), [file], "", []
    for current in files:
        lines = current.read_text(encoding="utf-8").splitlines(keepends=True)
        with _PARSING:
            tree = ast.parse("".join(lines))
        imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
        for node in imports:
            if isinstance(node, ast.ImportFrom) and node.level:
                files += {_imported_file(current, node)} - set(files)
            else:
                for alias in node.names:
                    module.add_import(node, alias)
        title = f"# {ast.get_docstring(tree) or ''}".partition("\n")[0] if head else ""
        head = head or "".join(lines[: imports[0].lineno - 1])
        bodies.append(f"{title}\n{''.join(lines[imports[-1].end_lineno :])}".strip("\n"))
    bodies[0], guard, call = bodies[0].partition('\n\n\nif __name__ == "__main__":')
    return f"{head}{module.imports()}\n\n" + "\n\n\n".join(bodies) + f"{guard}{call}\n"


def _imported_file(file: Path, node: ast.ImportFrom) -> Path:
    return file.parents[node.level - 1].joinpath(*(node.module or "").split(".")).with_suffix(".py")


def _piece(function: Function) -> Piece:
    if isinstance(function, Piece):
        return function
    if not (hasattr(function, "__code__") and function.__qualname__.isidentifier()):
        raise InputError(f"A recipe is a function at the top level of its file, and {function!r} is not.")
    return Piece(function.__code__.co_filename, function.__name__)


def _joined(statements: list[str]) -> str:
    text = ""
    for before, statement in zip(["", *statements], statements, strict=False):
        both_constants = not any(re.search(r"^(async def|def|class|if) ", s, re.MULTILINE) for s in (before, statement))
        text += ("\n" if both_constants else "\n\n\n") + statement
    return text.strip("\n")


class _Module:
    def __init__(self, roles: set[str], constants: Mapping[str, object], folder: Path) -> None:
        self._roles, self._constants, self._filled_in = roles, constants, [folder]
        self._added: set[Piece] = set()
        self._files: dict[str, str] = {}
        self.statements: list[str] = []
        self.plain_imports: set[str] = set()
        self._from_imports = defaultdict[str, set[str]](set)

    def add(self, piece: Piece, role: str | None = None) -> None:
        linecache.checkcache(piece.file)
        found = _top_level("".join(linecache.getlines(piece.file))).get(piece.name)
        if found is None and role:
            raise InputError(f"There is no function {piece.name} at the top level of {piece.file}.")
        # A name that the file does not define is a built-in.
        if found is None or (role is None and (piece in self._added or piece.name in self._roles)):
            return
        if role is None:
            self._added.add(piece)
        for node, text in found:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self._import(node, piece, role)
            elif piece.name in self._constants and self._is_filled_in(piece):
                self._claim(piece)
                self.statements.append(f"{piece.name} = {pformat(self._constants[piece.name], sort_dicts=False)}")
            else:
                for name in _used_names(node, text):
                    if name != piece.name:
                        self.add(Piece(piece.file, name))
                renamed = re.sub(rf"(?m)^((?:async )?def ){piece.name}\b", rf"\g<1>{role or piece.name}", text, count=1)
                if renamed not in self.statements:
                    self._claim(Piece(piece.file, role or piece.name))
                    self.statements.append(renamed)

    def _claim(self, piece: Piece) -> None:
        other = self._files.setdefault(piece.name, piece.file)
        if other != piece.file:
            names = " and ".join(Path(file).name for file in (piece.file, other))
            raise InputError(f"{names} each define {piece.name}, and a recipe is one module: rename yours.")

    def _import(self, node: ast.Import | ast.ImportFrom, piece: Piece, role: str | None) -> None:
        alias = next(alias for alias in node.names if _bound_by(alias) == piece.name)
        if isinstance(node, ast.ImportFrom) and node.level:
            beside = _imported_file(Path(piece.file), node)
            self._filled_in += [beside] if self._is_filled_in(piece) else []
            return self.add(Piece(str(beside), alias.name), role)
        if _package(node, alias).partition(".")[0] == "bakeoff":
            raise InputError(f"A recipe must run without bakeoff, and one in {piece.file} uses its {piece.name}.")
        self.add_import(node, alias)

    def _is_filled_in(self, piece: Piece) -> bool:
        return any(map(Path(piece.file).is_relative_to, self._filled_in))

    def add_import(self, node: ast.Import | ast.ImportFrom, alias: ast.alias) -> None:
        package = _package(node, alias)
        spelling = ast.unparse(alias)
        (self._from_imports[package] if isinstance(node, ast.ImportFrom) else self.plain_imports).add(spelling)

    def imports(self) -> str:
        lines = [(name, f"import {name}") for name in sorted(self.plain_imports)]
        lines += [(p, f"from {p} import {', '.join(sorted(names))}") for p, names in sorted(self._from_imports.items())]
        groups = (
            "\n".join(
                line for name, line in lines if (re.split("[. ]", name)[0] in sys.stdlib_module_names) == standard
            )
            for standard in (True, False)
        )
        return "\n\n".join(filter(None, groups))


def _package(node: ast.Import | ast.ImportFrom, alias: ast.alias) -> str:
    return node.module or "" if isinstance(node, ast.ImportFrom) else alias.name


def _bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


@lru_cache(maxsize=64)
def _top_level(source: str) -> dict[str, list[tuple[ast.stmt, str]]]:
    """By name, the statements that bind it or fill it in, each with its decorators and the comments above it."""
    lines, found = source.split("\n"), defaultdict(list)
    with _PARSING:
        statements = ast.parse(source).body
    for node in statements:
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) - 1
        while first and lines[first - 1].startswith("#"):
            first -= 1
        for name in dict.fromkeys(_names_bound(node)):
            found[name].append((node, "\n".join(lines[first : node.end_lineno])))
    return dict(found)


def _names_bound(node: ast.stmt) -> Iterator[str]:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield node.name
        case ast.Import() | ast.ImportFrom():
            yield from map(_bound_by, node.names)
        case ast.Assign() | ast.AnnAssign() | ast.AugAssign():
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                yield from (part.id for part in ast.walk(target) if isinstance(part, ast.Name))


@lru_cache(maxsize=1024)
def _used_names(node: ast.stmt, text: str) -> list[str]:
    """The globals that a statement reads, in the order in which they appear."""
    tables, used = [symtable.symtable(text, "<recipe>", "exec")], set[str]()
    for table in tables:
        tables += table.get_children()
        used |= {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global() and symbol.is_referenced()}
    names = sorted((n.lineno, n.col_offset, n.id) for n in ast.walk(node) if isinstance(n, ast.Name) and n.id in used)
    return list(dict.fromkeys(name for *_, name in names))
