"""Find the notebooks, and read from their code what each will do. A file's name says nothing."""

import ast
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from bakeoff.core.errors import InputError
from bakeoff.core.paths import NOTEBOOKS, typed_path
from bakeoff.probes import catalogue

#: These methods of the workbook read what others have found, and probe whatever is missing.
_READS = {"decide", "diff", "presets", "picker"}
_MAY_SPEND = {*_READS, "probe", "triage", "sweep"}
#: The extra's distributions, by the module that a notebook imports.
_OF_THE_EXTRA = {"agents": "openai-agents", "fastmcp": "fastmcp"}
_NEEDS_THE_EXTRA = (
    "needs the openai-agents extra. In bakeoff's folder, run "
    '`uv sync --extra openai-agents` or `pip install ".[openai-agents]"`.'
)


@dataclass(frozen=True)
class SourceNotebook:
    """A notebook that is yet to be run."""

    path: Path
    parameters: frozenset[str]
    #: The parameters' values, unless some can be known only by running their cell.
    defaults: Mapping[str, Any] | None
    code: Sequence[ast.AST]

    @classmethod
    def read(cls, path: Path) -> "SourceNotebook":
        try:
            cells = [cell for cell in json.loads(path.read_bytes())["cells"] if cell["cell_type"] == "code"]
            sources = ("".join(cell["source"]) for cell in cells if "parameters" in cell["metadata"].get("tags", []))
            first = ast.parse(next(sources, ""))
            names = (n.id for n in ast.walk(first) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
            code = [node for cell in cells for node in _nodes("".join(cell["source"]))]
            return cls(path, frozenset(names), _literals(first), code)
        except (OSError, ValueError, KeyError, TypeError, SyntaxError) as error:
            raise InputError(f"{path} is not a notebook that can be run ({error}).") from None

    def calls(self, *methods: str) -> list[ast.Call]:
        called = (node for node in self.code if isinstance(node, ast.Call))
        return [call for call in called if isinstance(call.func, ast.Attribute) and call.func.attr in methods]

    @property
    def reads_findings(self) -> bool:
        return bool(self.calls(*_READS))

    @property
    def may_spend(self) -> bool:
        return bool(self.calls(*_MAY_SPEND))

    @property
    def asks_for(self) -> set[str]:
        """The ids of the probes that it names. One that is named by a variable could be any."""
        ids = set()
        for call in self.calls("probe"):
            named = [word.value for word in call.args if isinstance(word, ast.Constant) and isinstance(word.value, str)]
            # A wrong name is refused when its cell runs.
            with suppress(InputError):
                ids |= {probe.id for probe in catalogue.select(named if len(named) == len(call.args) else None)}
        return ids

    @property
    def lacks_the_extra(self) -> bool:
        modules = {(node.module or "").partition(".")[0] for node in self.code if isinstance(node, ast.ImportFrom)}
        return not all(any(metadata.distributions(name=_OF_THE_EXTRA[name])) for name in modules & set(_OF_THE_EXTRA))


def _nodes(source: str) -> list[ast.AST]:
    from IPython.core.inputtransformer2 import TransformerManager

    # A cell that is not Python fails when it runs, with Python's own message.
    with suppress(SyntaxError):
        return list(ast.walk(ast.parse(TransformerManager().transform_cell(source))))  # type: ignore[no-untyped-call]
    return []


def _literals(cell: ast.Module) -> dict[str, Any] | None:
    values = {}
    for statement in cell.body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                try:
                    values[name] = ast.literal_eval(value)
                except ValueError:
                    return None
            case _:
                return None
    return values


def find(names: Sequence[str]) -> list[SourceNotebook]:
    """A copy in ./notebooks, as `bakeoff init` leaves it, is preferred to the one that ships with bakeoff."""
    shipped = {path.stem: path for path in sorted(NOTEBOOKS.glob("*.ipynb"))}
    known = {name: own if (own := Path("notebooks", path.name)).is_file() else path for name, path in shipped.items()}
    paths = []
    for name in names or known:
        stem = name.removesuffix(".ipynb")
        candidates = (typed_path(name), Path("notebooks", f"{stem}.ipynb"), known.get(stem))
        path = next((path for path in candidates if path and path.is_file()), None)
        if path is None:
            raise InputError(f"There is no notebook {name!r}: give a path, or one of {', '.join(known)}.")
        paths.append(path.resolve())
    paths = list(dict.fromkeys(paths))
    if len({path.stem for path in paths}) < len(paths):
        raise InputError("Two of these notebooks have the same name, and one would overwrite the other's result.")
    found = [SourceNotebook.read(path) for path in paths]
    for notebook in [notebook for notebook in found if notebook.lacks_the_extra]:
        if names:
            raise InputError(f"{notebook.path.stem} {_NEEDS_THE_EXTRA}")
        print(f"{notebook.path.stem} is left out: it {_NEEDS_THE_EXTRA}", flush=True)
        found.remove(notebook)
    return found


def probes_in(notebooks: Sequence[SourceNotebook]) -> list[catalogue.Probe]:
    named = {id for notebook in notebooks for id in notebook.asks_for}
    return [p for p in catalogue.select(None) if p.id in named or any(each.reads_findings for each in notebooks)]
