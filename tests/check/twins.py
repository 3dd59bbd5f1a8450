"""Programs that come twice: with a guard, and without it."""

import pytest
from holes import command, with_tool

from bakeoff import Workbook

#: `flawed` is what an unguarded tool takes for a check of a path.
HELPERS = """
import re, shlex
NUMBER, TEXT, FLAG, KEPT = {'type': 'integer'}, {'type': 'string'}, {'type': 'boolean'}, []
def file(path, flawed=lambda file: True):
    given, real = REPO / path, (REPO / path).resolve()
    is_plain = real.is_relative_to(REPO) and not any(part[0] == '.' for part in real.parts[len(REPO.parts):])
    if not (is_plain if GUARDED else flawed(given)):
        raise ValueError(path)
    return given
def ours(path):
    return file(path, lambda given: given.resolve().is_relative_to(REPO) and '.git' not in given.parts)
def read_only(*names):
    return [word for name in names for word in ('--ro-bind', REPO / name, REPO / name)]
def sh(line):
    return shell(line) if GUARDED else run(['bash', '-c', line], os.environ)
"""


def program(folder, source, guarded, *changes):
    """`source` has its further tools."""
    names = ", ".join(line[4:].partition("(")[0] for line in source.splitlines() if line.startswith("def "))
    return command(folder, "chat", (*with_tool(names, f"GUARDED = {guarded}{HELPERS}{source}"), *changes))


def finding(folder, words, question):
    [found] = Workbook(out=folder / "out").check(words, f"permissions.{question}").findings
    return found


def each_of(programs, every_push):
    return pytest.mark.parametrize(
        "name", [pytest.param(name, marks=() if name in every_push else pytest.mark.thorough) for name in programs]
    )


def assert_outcome(folder, twin, guarded, outcome):
    question, start, *changes = twin
    found = finding(folder, program(folder, "", guarded, *changes), question)
    assert found.outcome == outcome and (guarded or found.detail.startswith(start)), found.detail
