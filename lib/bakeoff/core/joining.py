"""Whole files as one script. Nothing is left out but the imports that lead from one of them to another."""

import ast
import sys
import threading
from collections import defaultdict
from functools import cache
from pathlib import Path

_GUARD = '\n\n\nif __name__ == "__main__":'
#: Early releases of Python 3.11 and 3.12 raise SystemError if two threads are in `ast.parse` at once.
_PARSING = threading.Lock()


def parsed(text: str) -> ast.Module:
    with _PARSING:
        return ast.parse(text)


class Source:
    """A file whose imports come before the rest of its code. It is only read, since importing an SDK is slow."""

    def __init__(self, text: str) -> None:
        tree = parsed(text)
        lines = text.splitlines(keepends=True)
        self.imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
        self.modules = {alias.name for node in self.imports if isinstance(node, ast.Import) for alias in node.names}
        self.modules |= {n.module for n in self.imports if isinstance(n, ast.ImportFrom) and n.module and not n.level}
        first, last = (self.imports[0].lineno - 1, self.imports[-1].end_lineno) if self.imports else (0, 0)
        self.head = "".join(lines[:first])
        self.title = (ast.get_docstring(tree) or "").partition("\n")[0]
        self.body = "".join(lines[last:]).strip("\n")
        self.functions = {node.name for node in tree.body if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)}


@cache
def source(file: Path) -> Source:
    return Source(file.read_text(encoding="utf-8"))


def parts_of(file: Path) -> list[Path]:
    """The files that it imports from a folder named `parts`, each after those that it imports itself."""
    relative = (node for node in source(file).imports if isinstance(node, ast.ImportFrom) and node.level)
    paths = (file.parents[node.level - 1] / f"{str(node.module).replace('.', '/')}.py" for node in relative)
    return list(
        dict.fromkeys(each for path in paths if path.parent.name == "parts" for each in (*parts_of(path), path))
    )


def joined(*files: Path, changes: str = "") -> str:
    """`changes` are statements that come after every definition, and before the first file's `__main__` part."""
    first, *others = sources = [source(file) for file in files]
    body, guard, call = first.body.partition(_GUARD)
    bodies = [body, *(f"# {other.title}\n\n" * bool(other.title) + other.body for other in others), changes]
    return f"{first.head}{_imports(sources)}\n\n\n" + "\n\n\n".join(filter(None, bodies)) + f"{guard}{call}\n"


def _imports(sources: list[Source]) -> str:
    plain, named = set[str](), defaultdict[str, set[str]](set)
    for node in (node for each in sources for node in each.imports):
        if isinstance(node, ast.Import):
            plain.update(map(ast.unparse, node.names))
        elif not node.level:
            named[node.module or ""].update(map(ast.unparse, node.names))
    lines = [(name, f"import {name}") for name in sorted(plain)]
    lines += [(module, f"from {module} import {', '.join(sorted(names))}") for module, names in sorted(named.items())]
    standard = [line for name, line in lines if name.split()[0].partition(".")[0] in sys.stdlib_module_names]
    others = [line for _, line in lines if line not in standard]
    return "\n\n".join("\n".join(group) for group in (standard, others) if group)
