"""The workflows that bakeoff ships, with their own commands run where that can be done."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile

import pytest
import yaml
from support import FAILED_LINE, ROOT, environment

from bakeoff.core import registry
from bakeoff.core.git import git


def program(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


OWN = ["--only=check", "--only=review", "--", "python", "a b.py", "--repo={repo}", "--base", "{base}", "it's"]


@pytest.mark.parametrize(("options", "count"), [*(([f"--sdk={name}"], 4) for name in registry.sdks()), (OWN, 3)])
def test_the_workflows_pass_actionlint_and_zizmor(bakeoff, tmp_path, options, count):
    if not shutil.which("actionlint"):
        pytest.skip("needs actionlint, which conda-forge has")
    bakeoff("init", tmp_path, *options)
    workflows = [path for folder in (tmp_path, ROOT) for path in folder.glob(".github/workflows/*.yml")]
    for linter in (["actionlint"], [f"{sysconfig.get_path('scripts')}/zizmor", "--offline"]):
        done = subprocess.run([*linter, *workflows], capture_output=True, text=True)
        assert (len(workflows), done.returncode) == (count, 0), done.stdout


def test_an_outsiders_pull_request_meets_no_job_with_both_the_key_and_a_write_token(bakeoff, tmp_path):
    bakeoff("init", tmp_path, "--must-haves=edits-code", *OWN)
    check, review = (yaml.safe_load(path.read_text()) for path in sorted(tmp_path.rglob("*.*ml")))
    agent, post = review["jobs"].values()
    assert (agent["permissions"], post["permissions"]) == ({"contents": "read"}, {"pull-requests": "write"})
    assert "secrets." not in str(post) and "checkout" not in str(post) and not (tmp_path / "notebooks").exists()
    for name in ("python", "bakeoff"):
        program(tmp_path / "bin" / name, 'printf "%s\\n" "$@"')
    program(tmp_path / "bin/gh", "cat comment.md")
    (tmp_path / ".venv/bin").mkdir(parents=True)
    (tmp_path / ".venv/bin/activate").touch()
    variables = {"PATH": f"{tmp_path}/bin:{os.defpath}", "REPO": "p r", "BASE": "$(false)", "RUNNER_TEMP": "."}
    steps = agent["steps"][-2], post["steps"][-1], check["jobs"]["check"]["steps"][-2]
    _, posted, checked = (
        subprocess.check_output(["bash", "-ec", s["run"]], cwd=tmp_path, env=variables) for s in steps
    )
    assert posted.decode().splitlines()[2:] == [
        "    a b.py",
        "    --repo=p r",
        "    --base",
        "    $(false)",
        "    it's",
    ]
    assert checked.decode().splitlines()[1:7] == [
        "--must-haves",
        "edits-code",
        "--",
        "python",
        "a b.py",
        "--repo={repo}",
    ]
    assert bakeoff("init", tmp_path, "--", "echo", "${{ secrets.X }}")[0] == 2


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


@pytest.mark.thorough
def test_the_triage_workflow_is_narrow_and_its_command_works(real_sdk, bakeoff, project, vendor, tmp_path, scratch):
    bakeoff("init", tmp_path, f"--sdk={real_sdk.name}")
    text = (tmp_path / ".github/workflows/bakeoff-triage.yml").read_text()
    workflow = yaml.safe_load(text)
    job = workflow["jobs"]["triage"]
    assert set(workflow["permissions"].values()) == {"read"} and text.count("secrets.") == 1
    assert "head_repository.full_name == github.repository" in job["if"] and job["timeout-minutes"]
    assert not any("${{" in step.get("run", "") for step in job["steps"])
    # The branch passes by itself, and breaks a test that the base has gained since.
    project.commit("Repair", {"calc.py": "def add(a, b):\n    return a + b\n"})
    git(project.repo, "branch", "topic")
    base = project.commit(
        "Test negatives",
        {"test_calc.py": (project.repo / "test_calc.py").read_text().replace("add(1, 2)", "add(-1, 4)")},
    )
    git(project.repo, "checkout", "topic")
    head = project.commit("Tidy again", {"calc.py": "def add(a, b):\n    return abs(a) + b\n"})
    git(project.repo, "checkout", "--detach", base)
    git(project.repo, "merge", "--no-edit", head)
    merge = git(project.repo, "rev-parse", "HEAD").strip()
    git(project.repo, "checkout", "topic")
    whole = f"[command]/usr/bin/git log -1 --format=%H\n{merge}\n{FAILED_LINE}"
    program(tmp_path / "bin/gh", f'case "$*" in *--log-failed) echo "{FAILED_LINE}";; *) echo "{whole}";; esac')
    fetch, checkout, step = job["steps"][2:5]
    path = os.pathsep.join([str(tmp_path / "bin"), sysconfig.get_path("scripts"), os.environ["PATH"]])
    event = {"PATH": path, "HEAD_SHA": head, "EVENT": "pull_request", "GITHUB_OUTPUT": "output"}
    subprocess.run(["bash", "-ec", fetch["run"]], cwd=tmp_path, env=environment(scratch, **event), check=True)
    assert (tmp_path / "output").read_text() == f"commit={merge}\n"
    assert checkout["with"]["ref"] == f"${{{{ steps.{fetch['id']}.outputs.commit }}}}"
    git(project.repo, "checkout", "--detach", merge)
    project.repo.rename(tmp_path / "repo")
    server = vendor()
    variables = {name: value for name, value in server.variables.items() if not name.endswith("_KEY")}
    variables |= {name: server.key for name, value in step["env"].items() if "secrets." in value}
    variables |= {"SETUP_COMMAND": "true", "TEST_COMMAND": project.test_command}
    variables["GITHUB_STEP_SUMMARY"] = str(tmp_path / "summary.md")
    variables["PATH"] = path
    subprocess.run(["bash", "-ec", step["run"]], cwd=tmp_path, env=environment(scratch, **variables), check=True)
    verdict = json.loads((tmp_path / "results/triage.json").read_text())
    assert (verdict["suspect_commit"], verdict["verification"]) == (merge, "confirmed")
    summary = (tmp_path / "summary.md").read_text()
    assert "## Triage: " in summary and merge in summary and server.key not in summary


HEADER = '# /// script\n# dependencies = ["openai-codex=={}"]\n# ///\n'
PROJECT = '[project]\nname = "shop"\nversion = "1"\ndependencies = [{}]\n'


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "checked"),
    [
        ({"triage.py": HEADER.format(2), "pyproject.toml": PROJECT.format("")}, ["2"]),
        ({"triage.py": HEADER.format(1), "pyproject.toml": PROJECT.format('"openai-codex==2"')}, ["1", "2"]),
        ({"triage.py": HEADER.format(2), "requirements.txt": "openai_codex==1"}, ["2", "1"]),
        ({"triage.py": "", "pyproject.toml": PROJECT.format('"openai-codex==2"')}, ["2"]),
        ({"triage.py": "", "pyproject.toml": "[tool.ruff]", "requirements.txt": "openai-codex==1"}, ["1"]),
    ],
)
def test_the_check_workflow_runs_each_version_that_triggers_it(bakeoff, tmp_path, scratch, files, checked):
    if not shutil.which("uv"):
        pytest.skip("needs uv")
    bakeoff("init", shop := tmp_path / "shop")
    workflow = yaml.safe_load((shop / ".github/workflows/bakeoff-check.yml").read_text())
    # YAML reads the key `on` as true.
    assert {*files, "triage.py.lock", "uv.lock"} <= set(workflow[True]["pull_request"]["paths"])
    for version in "12":
        with zipfile.ZipFile(tmp_path / f"openai_codex-{version}-py3-none-any.whl", "w") as wheel:
            about = {"METADATA": f"Metadata-Version: 2.1\nName: openai-codex\nVersion: {version}", "RECORD": ""}
            for name, text in (about | {"WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true"}).items():
                wheel.writestr(f"openai_codex-{version}.dist-info/{name}", text)
    for name, text in files.items():
        (shop / name).write_text(text)
    with (shop / "triage.py").open("a") as file:
        file.write("from importlib.metadata import version\nprint(version('openai-codex'))\n")
    program(tmp_path / "bin/bakeoff", 'shift 6; exec "$@"')
    (tmp_path / "uv.toml").write_text(f"no-index = true\nfind-links = ['{tmp_path}']")
    [step] = [step for step in workflow["jobs"]["check"]["steps"] if step.get("name") == "Check"]
    variables = step["env"] | {"PATH": f"{tmp_path}/bin:{os.environ['PATH']}", "RUNNER_TEMP": str(tmp_path)}
    variables |= {"UV_CONFIG_FILE": str(tmp_path / "uv.toml"), "UV_PYTHON": os.path.realpath(sys.executable)}
    command = ["bash", "-ec", step["run"]]
    done = subprocess.run(command, cwd=shop, env=environment(scratch, **variables), capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (0, checked), done.stderr
