"""What a prompt or a command names of a case reaches the agent, or the sweep is refused before it starts."""

import csv

import pytest

from bakeoff import InputError, Workbook, task
from bakeoff.core.git import git
from bakeoff.triage import assignment


@pytest.fixture
def sweep(project, tmp_path, monkeypatch, sandboxes):
    """A change to calc.py on the branch `change`, and a `trunk` that has moved on since."""
    monkeypatch.setattr(assignment, "TASKS", {})
    (folder := tmp_path / "team").mkdir()
    monkeypatch.chdir(folder)
    git(project.repo, "switch", "--create", "change")
    project.commit("Change", {"calc.py": "changed"})
    git(project.repo, "switch", "--create", "trunk", "HEAD^")
    project.commit("Move on", {"later.py": "later"})

    def run(command, prompt="Review.", **cells):
        task("review", prompt=prompt, label="faulty_file", score=lambda report, answer: report.strip() == answer)
        row = {"id": "one", "repo": project.repo, "commit": "change", "faulty_file": "calc.py", **cells}
        with (folder / "cases.csv").open("w", newline="") as file:
            csv.writer(file).writerows([row, row.values()])
        [record] = Workbook().sweep("cases.csv", command=command, task="review").records
        return record

    return run


@pytest.mark.slow
@pytest.mark.parametrize("heading", ["pr_title", "PR Title"])
def test_a_column_is_found_however_it_is_spelt(sweep, heading):
    command = ["bash", "-c", 'pr_title=shell; echo "$0|$1|${pr_title}"', "{pr_title}", "{prompt}"]
    record = sweep(command, "On $pr_title in $PATH for $$x.", **{heading: "a 'b'", "path": "no"})
    assert record.report.strip() == "a 'b'|On a 'b' in $PATH for $x.|shell"


@pytest.mark.slow
@pytest.mark.parametrize("base", ["trunk", "HEAD^", "change~1"])
def test_a_base_is_where_the_change_left_it(sweep, base):
    record = sweep("git diff --name-only {base} HEAD", base=base)
    assert record.score == 1, record.detail


@pytest.mark.parametrize(
    ("command", "prompt", "cells", "said"),
    [
        ("echo {base}", "Review.", {}, "The command has {base}"),
        ("echo 'since {bsae}'", "Review.", {"base": "trunk"}, "The command has {bsae}"),
        ("echo {faulty_file}", "Review.", {}, "The command has {faulty_file}"),
        ("echo {test_command}", "Review.", {}, "The command has {test_command}"),
        ("echo", "Review $base.", {}, r"The prompt has \$base"),
        ("echo {base}", "Review.", {"base": "nowhere"}, "Case one, column base: There is no commit 'nowhere'"),
        ("echo {base}", "Review.", {"base": ""}, "column base: There is no commit"),
        ("echo", "Review $base.", {"base": "change"}, "holds the whole change"),
        ("echo {title}", "Review.", {"title": "a", "Title": "b"}, "twice"),
    ],
)
def test_what_cannot_be_filled_in_is_refused_before_any_run(sweep, tmp_path, command, prompt, cells, said):
    with pytest.raises(InputError, match=said):
        sweep(command, prompt, **cells)
    assert not list(tmp_path.glob("team/results/runs/*"))
