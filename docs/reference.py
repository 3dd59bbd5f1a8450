"""The generated parts of reference.md: the commands, the Python API and the stored fields."""

import argparse
import ast
import inspect
import textwrap
from collections.abc import Iterator

from bakeoff import Workbook
from bakeoff.cli import parser
from bakeoff.core.findings import Figure, Finding, FindingsFile, Ran, Trial, Unfinished
from bakeoff.core.record import CheckRun, Edit, Record, Verification
from bakeoff.report.dashboard import Dashboard
from bakeoff.report.findings import Findings
from bakeoff.report.programs import Programs
from bakeoff.report.triage import Triage

RESULTS = {"probe": Findings, "triage": Triage, "sweep": Dashboard, "programs": Programs}
STORED = (Record, Verification, CheckRun, Edit, FindingsFile, Finding, Ran, Trial, Unfinished, Figure)
PLUMBING = {"html", "markdown", "grid", "at_a_glance", "question"}


def commands() -> str:
    [subcommands] = [action for action in parser()._actions if isinstance(action, argparse._SubParsersAction)]
    blocks, described = [], set()
    for name, command in subcommands.choices.items():
        rows, as_above = [], []
        for action in command._actions[1:]:
            flag = " ".join(filter(None, [*action.option_strings, str(action.metavar or "")]))
            meaning = f"{action.help or ''}{' (required)' if action.required and action.option_strings else ''}"
            if (flag, meaning) in described:
                as_above.append(f"`{flag.split()[0]}`")
            else:
                rows.append(f"- `{flag}`: {meaning}".rstrip(": "))
                described.add((flag, meaning))
        rows += [f"- As above: {', '.join(as_above)}"] if as_above else []
        summary = str(command.description)
        blocks += [f"### bakeoff {name}", f"{summary[0].upper()}{summary[1:]}.", "\n".join(rows)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def python() -> str:
    blocks = [_described("Workbook", Workbook), *(_described(f"book.{name}", f) for name, f in _public(Workbook))]
    for method, result in RESULTS.items():
        calls = ", ".join(_call(name, member) for name, member in _public(result))
        blocks.append(f"- The result of `book.{method}` has {calls}.")
    return "\n".join(blocks) + "\n"


def _public(owner: type) -> Iterator[tuple[str, object]]:
    for name, member in vars(owner).items():
        if not name.startswith("_") and name not in PLUMBING and (callable(member) or isinstance(member, property)):
            yield name, member


def _call(name: str, member: object) -> str:
    if not callable(member):
        return f"`{name}`"
    given = (each for each in inspect.signature(member).parameters.values() if each.name != "self")
    return f"`{name}{inspect.Signature([each.replace(annotation=each.empty) for each in given])}`"


def _described(name: str, member: object) -> str:
    lines = (line for line in (inspect.getdoc(member) or "").splitlines() if line and not line.startswith(">>>"))
    return f"- {_call(name, member)}: {' '.join(lines)}"


def stored() -> str:
    blocks = []
    for model in STORED:
        lines = textwrap.dedent(inspect.getsource(model)).splitlines()
        [definition] = ast.parse("\n".join(lines)).body
        assert isinstance(definition, ast.ClassDef)
        notes = {
            ast.unparse(field.target): lines[field.lineno - 2].partition("#: ")[2]
            for field in definition.body
            if isinstance(field, ast.AnnAssign)
        }
        plain = ", ".join(f"`{name}`" for name, note in notes.items() if not note)
        parent = "".join(f"It has the fields of `{base.__name__}`. " for base in model.__bases__ if base in STORED)
        blocks += [f"### {model.__name__}", f"{ast.get_docstring(definition) or ''} {parent}Fields: {plain}.".strip()]
        blocks.append("\n".join(f"- `{name}`: {note}" for name, note in notes.items() if note))
    return "\n\n".join(filter(None, blocks)) + "\n"
