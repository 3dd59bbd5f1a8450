"""The results folder: one writer at a time, no half-written file, and old folders still open."""

import errno
import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from support import BAKEOFF, ROOT, a_finding, a_record, environment, findings, is_running, started, wait_for

from bakeoff.core.parallel import each
from bakeoff.core.results import ResultsFolder
from bakeoff.isolation.redact import Redactor

FORMAT_1 = ROOT / "tests" / "format-1"


@pytest.fixture
def old(tmp_path):
    return ResultsFolder(shutil.copytree(FORMAT_1, tmp_path / "old"))


def assert_kept(stored, read):
    """Later releases may add fields, and must not drop or change any."""
    if isinstance(stored, dict):
        for name, value in stored.items():
            assert_kept(value, read[name])
    elif isinstance(stored, list):
        for pair in zip(stored, read, strict=True):
            assert_kept(*pair)
    else:
        assert stored == read


@pytest.mark.slow
def test_a_folder_of_format_1_opens_whole(old, bakeoff):
    records = list(old.records())
    assert not old.damaged
    assert {(record.role, bool(record.repeat)) for record in records} == {
        ("triage", False),
        ("audit", False),
        ("fix", False),
        ("triage", True),
    }
    for record in records:
        assert_kept(json.loads((old.runs / record.id / "run.json").read_text()), record.model_dump(mode="json"))
        lines = (old.runs / record.id / "events.jsonl").read_text().splitlines()
        assert_kept(list(map(json.loads, lines)), [event.model_dump(mode="json") for event in old.events(record.id)])
    assert_kept(json.loads(old.findings_file.read_text()), old.findings().model_dump(mode="json"))
    assert bakeoff("report", old.path)[0] == 0 and bakeoff("diff", FORMAT_1, old.path)[0] == 0
    report = (old.path / "report.html").read_text()
    for part in ("A firm budget", "The matrix", "Triage: shop", "Agreement over many cases", "What changed?"):
        assert part in report


def test_a_truncated_record_is_named_and_the_rest_are_shown(old, bakeoff):
    path = next(old.runs.glob("*/run.json"))
    path.write_text(path.read_text()[:200])
    assert bakeoff("report", old.path)[0] == 0
    assert f"runs/{path.parent.name}/run.json is damaged" in (old.path / "report.html").read_text()


@pytest.mark.parametrize("pattern", ["runs/*/run.json", "findings.json", "decision.json"])
def test_a_newer_format_is_refused_and_left_alone(old, bakeoff, pattern):
    path = next(old.path.glob(pattern))
    path.write_text('{"format": 2}')
    code, _, err = bakeoff("report", old.path)
    assert (code, path.read_text()) == (2, '{"format": 2}') and "upgrade bakeoff" in err


def test_probing_leaves_findings_of_a_newer_format_alone(results, bakeoff):
    results.create().findings_file.write_text('{"format": 2}')
    assert bakeoff("probe", "sessions.hosted", f"--out={results.path}")[0] == 2
    assert results.findings_file.read_text() == '{"format": 2}'


@pytest.mark.parametrize("text", ['{"format": 1, "findi', "[]", '{"format": 1, "findings": [{"evidence": "live"}]}'])
def test_probing_keeps_damaged_findings_and_goes_on(results, bakeoff, text):
    results.create().findings_file.write_text(text)
    code, _, err = bakeoff("probe", "sessions.hosted", "--sdks=claude", f"--out={results.path}")
    [kept] = results.path.glob("findings.damaged-*.json")
    assert (code, kept.read_text()) == (0, text) and kept.name in err and results.findings().findings


@pytest.mark.thorough
def test_a_sweep_redoes_a_truncated_record_and_refuses_a_newer_one(results, bakeoff):
    command = ["sweep", "--cases=infra", "--sdks=cursor", f"--out={results.path}"]
    bakeoff(*command)
    [path] = results.runs.glob("*/run.json")
    path.write_text(path.read_text()[:200])
    assert bakeoff(*command)[0] == 0 and [record.verdict for record in results.records()] == ["infra"]
    path.write_text('{"format": 2}')
    assert bakeoff(*command)[0] == 2 and path.read_text() == '{"format": 2}'


@pytest.mark.thorough
def test_a_second_command_on_one_folder_is_refused_until_the_first_has_gone(project, results, scratch, bakeoff):
    first = [*BAKEOFF, *project.arguments("cursor", results, "sleep 4242")]
    with started(first, scratch):
        wait_for(lambda: is_running(scratch, "sleep", "4242"))
        for command in ("probe", "sweep", "run"):
            code, _, err = bakeoff(command, f"--out={results.path}")
            assert code == 2 and "Another bakeoff" in err
    assert bakeoff("probe", "sessions.hosted", f"--out={results.path}")[0] == 0


def test_notebooks_side_by_side_lose_no_finding(results):
    each(lambda number: results.add_findings(findings(a_finding(f"tools.{number}"))), range(40), 8)
    assert len(results.findings().findings) == 40


def test_a_full_disk_leaves_the_old_file_and_no_part_of_a_new_one(results, monkeypatch):
    results.save(a_record())

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        results.save(a_record(verdict="infra"))
    assert [path.name for path in results.runs.glob("*/*")] == ["run.json"]
    assert next(results.records()).verdict == "flaky"


@pytest.mark.thorough
def test_a_sweep_that_fills_its_disk_says_so_and_goes_on_elsewhere(sandboxes, results, scratch, bakeoff, tmp_path):
    if not shutil.which("bwrap"):
        pytest.skip("needs the package bubblewrap")
    (small := tmp_path / "small").mkdir()
    sweep = ["sweep", "--cases=infra", "--sdks=cursor", "--repeats=5", "--jobs=1"]
    on_a_small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", "90000", "--tmpfs", small]
    then_copied = ["sh", "-c", '"$@"; code=$?; cp -r small results; exit $code', "sh"]
    command = [*on_a_small_disk, *then_copied, *BAKEOFF, *sweep, f"--out={small}"]
    done = subprocess.run(command, cwd=tmp_path, env=environment(scratch), capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and "Free some space" in done.stderr
    finished = list(results.records())
    assert 0 < len(finished) < 5 and not results.damaged
    assert bakeoff(*sweep, f"--out={results.path}")[0] == 0
    assert list(results.records())[: len(finished)] == finished


def test_paths_and_secrets_are_replaced_whole_and_in_any_spelling():
    redactor = Redactor({"<here>": "/srv/a&b"}, ['pass"word'])
    assert redactor.text('/srv/a&b/c /srv/a&bc x/srv/a&b pass"word') == "<here>/c /srv/a&bc x/srv/a&b [redacted]"
    assert redactor.text(json.dumps('pass"word')) == '"[redacted]"'
    assert redactor.markup("<p>/srv/a&amp;b</p>") == "<p>&lt;here&gt;</p>"


def test_a_path_as_seen_from_the_repository_is_redacted_too():
    workspace = "/var/tmp/one/repo"
    printed = f"{os.path.relpath(sys.prefix, workspace)}/lib/a.py, ../outside and ../.."
    assert Redactor({"<workspace>": workspace}).text(printed) == "<python-env>/lib/a.py, ../outside and ../.."


@pytest.mark.parametrize("name", ["findings.json", "programs.json"])
def test_the_baseline_holds_no_path_of_the_machine_that_made_it(name):
    # An example's own environment lies in the checkout, which has its placeholder.
    text = re.sub(r"<(bakeoff|checkout)>/examples/[\w-]+/\.venv", "", (ROOT / "data/baseline" / name).read_text())
    # Codex names its agents like paths.
    text = text.replace("/root/helper", "")
    assert not re.findall(r"(?:/root|/Users|/var/tmp|(?<![\w>.])/home|\.venv)/[\w./-]+", text)
