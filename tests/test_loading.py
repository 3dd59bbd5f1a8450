"""`--load` and `load=`: what a file adds, and how a bad one is refused."""

import json
import re

import pytest

from bakeoff import InputError, Workbook, loading
from bakeoff.core import contender, registry
from bakeoff.core.presets import presets
from bakeoff.probes.catalogue import catalogue

IMPORTS = "from bakeoff import *\n"
PROBE = "@probe({!r}, 'Is it?')\ndef is_it(lab): ...\n"
SDK = """class Mine(Sdk):
    name, title, version, colour = {!r}, 'Mine', '1', '#000000'
    driver, credentials, endpoint_variables = object, (), ()
    offline = live = None
    def plans(self): return {{}}
register(Mine())
"""


@pytest.fixture
def file(tmp_path):
    def write(text, name="my own.py"):
        (tmp_path / name).write_text(IMPORTS + text)
        return tmp_path / name

    return write


def registered():
    return {kind: dict(table) for kind, table in loading._tables().items()}


def test_loading_again_replaces_what_the_file_added(file):
    before = registered()
    named = "preset('ours', 'Ours', 'style.old')\ncontender('small', 'mine', 'm')\n"
    replan = "plans('claude', {'tools.allowlist': NotApplicable('no')})\n"
    for _ in range(2):
        loading.load(file(PROBE.format("style.old") + SDK.format("mine") + named + replan))
        assert list(catalogue())[-1] == "style.old"
        assert presets()["ours"]["must_haves"] == ["style.old"]
        assert contender.get("small").sdk is registry.get("mine") is contender.select(None)[-1].sdk
    loading.load(file(PROBE.format("style.new")))
    assert catalogue().keys() - before["probe"].keys() == {"style.new"}
    loading.load(file(""))
    assert registered() == before


@pytest.mark.parametrize("written", [list, lambda paths: json.dumps(list(map(str, paths))), "{0[0]}, {0[1]}".format])
def test_a_list_of_files_may_come_as_papermill_passes_it(file, tmp_path, written):
    paths = [file("preset('ours', 'Ours', 'style.late')", "a, b.py"), file(PROBE.format("style.late"), "c d.py")]
    Workbook(out=tmp_path, load=written(paths))
    assert loading.loaded() == paths


@pytest.mark.parametrize(
    ("text", "line", "said"),
    [
        ("def broken(:", 2, "SyntaxError"),
        ("def f():\n    raise ValueError('two\\nlines')\nf()", 3, "ValueError: two lines"),
        ("import sys\nsys.exit(0)", 3, "SystemExit"),
        ("import no_such_package", 2, "No module named"),
        (PROBE.format("no-dimension"), 2, "no-dimension"),
        (PROBE.format("Style.<b>"), 2, "Style.<b>"),
        (PROBE.format("tools.allowlist"), 2, "tools.allowlist"),
        ("preset('hosted', 'Mine', 'tools.allowlist')", 2, "preset hosted is defined already"),
        ("preset('Our CI', 'Mine', 'tools.allowlist')", 2, "lower-case"),
        ("preset('ours', 'Mine', ['tools.allowlist',\n'tools.alowlist'])", 3, "tools.alowlist"),
        ("plans('clade', {'tools.allowlist': NotApplicable('no')})", 2, "clade"),
        ("plans('claude', {'tools.alowlist': NotApplicable('no')})", 2, "tools.alowlist"),
        ("plans('claude', {'tools.allowlist': Setup('a', print)})", 2, "where a Plan is needed"),
        ("plans('claude', {'tools.allowlist': Plan(\nSetup('a', 'text'))})", 3, "is a function"),
        (SDK.format("mine").replace("return {}", "return 1 / 0"), 6, "ZeroDivisionError"),
        (SDK.format("codex"), 3, "SDK codex is defined already"),
        (SDK.format("a:b"), 7, "lower-case"),
        (SDK.format("mine").replace("'#000000'", "'red;\"'"), 7, "colour"),
        (SDK.format("mine").replace("version", "release"), 7, "needs a `version`"),
        (SDK.format("mine").replace("title", "heading"), 7, "lacks title"),
        (SDK.format("mine").replace("Mine())", "Mine)"), 7, "an instance"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_adds_nothing(file, bakeoff, tmp_path, text, line, said):
    before, path = registered(), file(text)
    good = file(PROBE.format("style.good"), "good.py")
    code, _, errors = bakeoff("probe", "--load", good, "--load", path, "--out", tmp_path / "out")
    assert code == 2
    assert re.fullmatch(f"bakeoff: {re.escape(str(path))}, line {line}: .*{re.escape(said)}.*\n", errors), errors
    assert registered() == before
    assert not (tmp_path / "out").exists()


def test_a_loaded_sdk_is_not_taken_to_have_a_sandbox(file, bakeoff):
    triages = SDK.format("mine").replace("offline =", "triage = offline =")
    _, output, _ = bakeoff("doctor", "--load", file(triages))
    assert re.search(r"^mine 1 +observed +not checked", output, re.MULTILINE)
    assert "Mine runs inside our sandbox" not in output and "Cursor SDK runs inside our sandbox" in output


def test_two_files_cannot_define_one_name(file):
    first, second = (file(PROBE.format("style.same"), name) for name in ("first.py", "second.py"))
    with pytest.raises(InputError, match=r"second\.py, line 2: .* defined in .*first\.py"):
        loading.load([first, second])


@pytest.mark.parametrize("command", ["run", "probe", "sweep", "doctor", "report .", "triage"])
def test_each_command_refuses_a_missing_file(bakeoff, command):
    required = ["--sdk=codex", "--repo=.", "--log=log", "--test-command=true"] if command == "triage" else []
    code, _, errors = bakeoff(*command.split(), *required, "--load", "absent.py")
    assert (code, errors) == (2, "bakeoff: There is no file absent.py to load.\n")


def test_a_notebook_that_cannot_load_is_refused(file, bakeoff, tmp_path):
    (tmp_path / "old.ipynb").write_text('{"cells": []}')
    code, _, errors = bakeoff("run", tmp_path / "old.ipynb", "--load", file(""), "--out", tmp_path / "out")
    assert code == 2
    assert "has no parameter `load`" in errors
