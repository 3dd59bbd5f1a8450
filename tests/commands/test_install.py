"""bakeoff outside its checkout, and the workflows that it ships."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
import venv

import pytest
import yaml
from support import ROOT, environment

from bakeoff.core import registry
from bakeoff.core.git import git


@pytest.fixture
def source(tmp_path):
    """The working tree as a repository of its own, so that uncommitted work is tested too."""
    copy = tmp_path / "source"
    for folder in ("lib", "data", "notebooks"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, copy)
    git(copy, "init", "--quiet")
    git(copy, "add", "--all")
    git(copy, "commit", "--quiet", "--message=All")
    return copy


@pytest.mark.slow
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_installed_elsewhere_it_runs_and_prefers_the_users_notebooks(sandboxes, source, tmp_path, scratch, origin):
    if not shutil.which("uv"):
        pytest.skip("needs uv")
    venv.create(tmp_path / "env", symlinks=True)
    wanted = f"git+{source.as_uri()}"
    if origin == "wheel":
        subprocess.run(["uv", "build", "--quiet", "--wheel", source], check=True)
        [wanted] = source.glob("dist/*.whl")
    subprocess.run(["uv", "pip", "install", "--quiet", "--python", tmp_path / "env", wanted], cwd=tmp_path, check=True)
    shutil.rmtree(source)
    (folder := tmp_path / "empty").mkdir()

    def installed(*arguments):
        subprocess.run([tmp_path / "env/bin/bakeoff", *arguments], cwd=folder, env=environment(scratch), check=True)

    installed("init", ".")
    own = folder / "notebooks/01_triage.ipynb"
    own.write_text(own.read_text().replace("# One CI failure, three SDKs", "# Our own edition"))
    (folder / "notebooks/03_tools.ipynb").unlink()
    installed("run", "01_triage", "03_tools", "--sdks=codex", "--set=case=infra")
    report = (folder / "results/report.html").read_text()
    assert "Our own edition" in report and "Only the tools we name" in report and str(tmp_path) not in report
    shutil.rmtree(tmp_path / "env")


def test_init_overwrites_nothing(bakeoff, tmp_path):
    bakeoff("init", tmp_path)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    for path in files:
        path.write_text("mine")
    code, out, _ = bakeoff("init", tmp_path)
    assert (code, len(files), out.count("kept")) == (0, 13, 13)
    assert {path.read_text() for path in files} == {"mine"}


@pytest.mark.parametrize("name", registry.sdks())
def test_the_workflows_pass_actionlint(bakeoff, tmp_path, name):
    if not shutil.which("actionlint"):
        pytest.skip("needs actionlint, which conda-forge has")
    bakeoff("init", tmp_path, f"--sdk={name}")
    workflows = [path for folder in (tmp_path, ROOT) for path in folder.glob(".github/workflows/*.yml")]
    done = subprocess.run(["actionlint", *workflows], capture_output=True, text=True)
    assert (len(workflows), done.returncode, done.stdout) == (4, 0, "")


def test_only_a_newer_failure_of_the_same_branch_cancels_a_triage():
    workflow = yaml.safe_load((ROOT / "data/templates/workflows/bakeoff-triage.yml").read_text())
    failure = {"conclusion": "failure", "workflow_id": "1", "head_repository.full_name": "a/b", "head_branch": "main"}

    def group(changes):
        run = failure | changes
        return re.sub(r"\$\{\{ github.event.workflow_run.(\S+) }}", lambda name: run[name[1]], template)

    template = workflow["concurrency"]["group"]
    assert group({"id": "2", "head_sha": "newer"}) == group({})
    for other in ({"conclusion": "success"}, {"head_repository.full_name": "fork/b"}, {"head_branch": "next"}):
        assert group(other) != group({})
    job = workflow["jobs"]["triage"]
    [seconds] = re.findall(r"--timeout (\d+)", "".join(step.get("run", "") for step in job["steps"]))
    assert job["timeout-minutes"] * 60 > 4 * int(seconds)


@pytest.mark.slow
def test_the_triage_workflow_is_narrow_and_its_command_works(real_sdk, bakeoff, project, vendor, tmp_path, scratch):
    bakeoff("init", tmp_path, f"--sdk={real_sdk.name}")
    text = (tmp_path / ".github/workflows/bakeoff-triage.yml").read_text()
    workflow = yaml.safe_load(text)
    job = workflow["jobs"]["triage"]
    assert set(workflow["permissions"].values()) == {"read"} and text.count("secrets.") == 1
    assert "head_repository.full_name == github.repository" in job["if"] and job["timeout-minutes"]
    assert not any("${{" in step.get("run", "") for step in job["steps"])
    [step] = [step for step in job["steps"] if step.get("name") == "Triage"]
    project.repo.rename(tmp_path / "repo")
    project.log.rename(tmp_path / "ci.log")
    server = vendor()
    variables = {name: value for name, value in server.variables.items() if not name.endswith("_KEY")}
    variables |= {name: server.key for name, value in step["env"].items() if "secrets." in value}
    variables |= {"SETUP_COMMAND": "true", "TEST_COMMAND": project.test_command}
    variables["GITHUB_STEP_SUMMARY"] = str(tmp_path / "summary.md")
    variables["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    subprocess.run(["bash", "-ec", step["run"]], cwd=tmp_path, env=environment(scratch, **variables), check=True)
    assert json.loads((tmp_path / "results/triage.json").read_text())["suspect_commit"] == project.culprit
    summary = (tmp_path / "summary.md").read_text()
    assert "## Triage: regression" in summary and project.culprit in summary and server.key not in summary
