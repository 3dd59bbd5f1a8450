"""The user's own prompt and task, and cases with no label."""

import csv
import subprocess

import pytest
from support import ROOT, a_record, require_sandbox

from bakeoff import InputError, Workbook, task
from bakeoff.cases.case import Case
from bakeoff.cases.choose import own_case
from bakeoff.core.steps import Request, Shell
from bakeoff.report.dashboard import Dashboard
from bakeoff.triage.assignment import Assignment, OwnTask
from bakeoff.triage.script.roles import rule_based

SHIPPED = (ROOT / "data/triage/prompt.md").read_text()
OWNER = """
from bakeoff import task

schema = {"type": "object", "properties": {"team": {"enum": ["sums", "web"]}}, "required": ["team"]}
task("owner", prompt="Whose is it?", schema=schema, label="Owning team", score=lambda report, team: SCORE)
"""


def sheet(project, *rows):
    path = project.repo.with_name("cases.csv")
    lines = [f"{id},shop,HEAD,shop.log,{project.test_command},{rest}" for id, rest in rows]
    path.write_text("\n".join(["id,repo,commit,log,test_command,category,owning_team", *lines]))
    return path


def rows_of(results):
    with (results.path / "runs.csv").open() as file:
        return {row["case"]: row for row in csv.DictReader(file)}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text", ["Café: $5, $HOME, {x} and a <report>.", "Run $test_command on ${excerpt} from $log", "$excerpt", SHIPPED]
)
def test_any_prompt_has_the_command_the_log_and_one_excerpt(project, tmp_path, text, encoding):
    (file := tmp_path / "prompt.md").write_text(text.replace("\n", "\r\n"), encoding=encoding)
    case = own_case(project.repo, project.log, project.test_command)
    asked = Assignment.of(prompt=file).prompt(case, project.log)
    assert f"<log-file>\n{project.log}\n</log-file>" in asked
    assert asked.count("FAILED test_calc.py") == 1
    assert "$excerpt" in text or "${excerpt}" in text or text in asked
    assert (asked == Assignment().prompt(case, project.log)) == (text == SHIPPED)
    request = Request("", asked, [], [], "")
    assert isinstance(rule_based(request), Shell)
    assert rule_based(request) == rule_based(Request("", Assignment().prompt(case, project.log), [], [], ""))


@pytest.mark.parametrize(
    ("option", "said"),
    [("--prompt=missing.md", "no prompt file"), ("--prompt=empty.md", "holds no text"), ("--task=x", "no task 'x'")],
)
def test_a_bad_prompt_or_task_is_refused_before_any_run(bakeoff, tmp_path, monkeypatch, option, said):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.md").write_text(" \n")
    code, _, errors = bakeoff("sweep", "--cases=flaky", option)
    assert (code, list(tmp_path.glob("results/runs/*"))) == (2, [])
    assert said in errors


@pytest.mark.slow
def test_a_prompt_reaches_the_model_and_a_changed_one_is_run_again(project, results, tmp_path):
    require_sandbox("cursor")
    book, file, cases = Workbook("cursor", out=results.path), tmp_path / "p.md", sheet(project, ("one", "regression,"))
    ids = []
    for text in ("Be brief.", "Be brief.", "Be thorough."):
        file.write_text(text)
        [record] = book.sweep(cases, prompt=file, verify=False).records
        assert record.agrees
        assert any(event.kind == "prompt" and text in event.text for event in results.events(record.id))
        ids.append(record.id)
    assert ids[0] == ids[1] != ids[2]


@pytest.mark.thorough
def test_a_row_with_no_label_is_verified_and_meets_no_threshold(bakeoff, project, results):
    require_sandbox("cursor")
    arguments = "--sdks=cursor", "--cases", sheet(project, ("one", ",")), "--out", results.path
    code, output, _ = bakeoff("sweep", *arguments)
    assert code == 0
    assert "left out of the score: 1" in output
    row = rows_of(results)["one"]
    assert (row["verification"], row["agrees"], row["score"]) == ("confirmed", "", "")
    code, output, _ = bakeoff("sweep", *arguments, "--min-agreement=0")
    assert code == 1
    assert "no scored case" in output


def test_an_unlabelled_run_changes_no_score_pair_or_miss():
    labelled = [a_record(sdk, "one") for sdk in ("claude", "codex")]
    blank = [a_record(sdk, "two", label=None) for sdk in ("claude", "codex", "cursor")]
    blank[0].label.suspect_commit = "abcdef0"
    plain, mixed = Dashboard(labelled), Dashboard([*labelled, *blank])
    assert [row[3] for row in mixed.summary().rows] == [*(row[3] for row in plain.summary().rows), "no labels"]
    assert mixed.entrants[0].right_commits == (0, 0)
    assert (mixed.paired().rows, mixed.misses().rows) == (plain.paired().rows, [])
    assert "<img" in mixed.plot_agreement().html() + mixed.plot_confusion().html()


@pytest.mark.slow
def test_the_example_task_is_answered_through_each_sdk_and_scored(bakeoff, sdk, project, results):
    path = sheet(project)
    rows = [
        f"{id},shop,{at},shop.log,{project.test_command},,{project.culprit}"
        for id, at in (("newest", project.culprit), ("older", "HEAD"))
    ]
    path.write_text("\n".join(["id,repo,commit,log,test_command,category,suspect_commit", *rows]))
    own = "--load", ROOT / "examples/own_task.py", "--task=revert", "--no-verify"
    code, output, errors = bakeoff("sweep", f"--sdks={sdk.name}", "--cases", path, *own, "--out", results.path)
    assert code == 0, output + errors
    assert {case: row["score"] for case, row in rows_of(results).items()} == {"newest": "1.0", "older": "0.0"}
    assert f"{sdk.name} on revert" in (results.path / "report.html").read_text()


def test_a_changed_scorer_or_label_rescores_and_a_broken_scorer_loses_no_run(bakeoff, project, results, tmp_path):
    require_sandbox("cursor")
    file, started = tmp_path / "owner.py", set()
    for score, team, exit_code, expected in (
        ("1 / 0", "sums", 1, ""),
        ("7", "sums", 1, ""),
        ("report['team'] == team", "sums", 0, "1.0"),
        ("report['team'] == team or 0.5", "web", 0, "0.5"),
    ):
        file.write_text(OWNER.replace("SCORE", score))
        cases = sheet(project, ("one", f",{team}"))
        own = "--load", file, "--task=owner", "--no-verify"
        code, output, errors = bakeoff("sweep", "--sdks=cursor", "--cases", cases, *own, "--out", results.path)
        assert (code, "The scorer failed" in output) == (exit_code, bool(exit_code)), output + errors
        assert rows_of(results)["one"]["score"] == expected
        started.add(rows_of(results)["one"]["started"])
    assert len(started) == 1
    assert "column Owning team" in bakeoff("sweep", "--cases=flaky", *own, "--out", results.path)[2]
    assert "does not give" in bakeoff("sweep", "--cases", cases, "--audit=other", *own, "--out", results.path)[2]


@pytest.mark.slow
@pytest.mark.parametrize(("command", "status"), [("true", "accepted"), ("echo x >> calc.py", "rejected")])
def test_an_own_task_is_held_to_the_gates(bakeoff, project, results, tmp_path, command, status):
    require_sandbox("cursor")
    baseline = f"""{command}; echo '{{"team": "web"}}'"""
    (file := tmp_path / "owner.py").write_text(OWNER.replace("SCORE", f"1, baseline={baseline!r}"))
    code, output, _ = bakeoff(*project.arguments("cursor", results), "--load", file, "--task=owner")
    assert (code == 0, "calc.py changed" in output) == (status == "accepted", status == "rejected")
    assert (results.path / "triage.json").exists() == (status == "accepted")
    assert "<b>team</b>: web" in (results.path / "report.html").read_text()


@pytest.mark.parametrize("fault", [{"schema": {"type": "x"}}, {"schema": {}}, {"prompt": ""}, {"score": 1}])
def test_a_task_that_cannot_work_is_refused(fault):
    sound = {"prompt": "Why?", "schema": {"type": "object", "required": ["a"]}, "label": "category", "score": max}
    with pytest.raises(InputError, match=next(iter(fault))):
        task("mine", **sound | fault)


def test_a_baseline_has_the_cells_that_the_prompt_names_as_text(project):
    cells = {"area": "a b'; echo $(echo ran)", "hint": "not in the prompt", "owner": "the label"}
    case = Case("one", project.repo, "HEAD", project.log, "true", columns=cells)
    own = OwnTask("t", "In $area, who is $owner?", None, "owner", max, 'echo "${area}|$hint|$owner"')
    said = subprocess.check_output(["bash", "-c", Assignment(own).baseline(case)], text=True, env={})
    assert said == f"{cells['area']}||\n"
