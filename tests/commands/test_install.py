"""bakeoff outside its checkout."""

import shutil
import subprocess
import venv
from functools import partial

import pytest
from holes import command
from support import ROOT, environment

from bakeoff.core.git import git


@pytest.fixture
def source(tmp_path):
    """The working tree as a repository of its own, so that uncommitted work is tested too."""
    copy = tmp_path / "source"
    for folder in ("lib", "data", "notebooks", "check"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / file, copy)
    git(copy, "init", "--quiet")
    git(copy, "add", "--all")
    git(copy, "commit", "--quiet", "--message=All")
    return copy


@pytest.mark.thorough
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


@pytest.mark.thorough
@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_the_check_installs_alone_and_is_small(sandboxes, source, tmp_path, scratch, origin):
    if not shutil.which("uv"):
        pytest.skip("needs uv")
    venv.create(env := tmp_path / "env", symlinks=True)
    wanted = f"bakeoff-check @ git+{source.as_uri()}#subdirectory=check"
    if origin == "wheel":
        subprocess.run(["uv", "build", "--quiet", "--wheel", source / "check"], check=True)
        [wanted] = source.glob("check/dist/*.whl")
    subprocess.run(["uv", "pip", "install", "--quiet", "--python", env, wanted], cwd=tmp_path, check=True)
    assert sum(path.stat().st_size for path in (env / "lib").rglob("*")) < 50e6
    run = partial(subprocess.run, cwd=tmp_path, env=environment(scratch), capture_output=True, text=True)
    done = run([env / "bin/bakeoff", "check", "--must-haves=permissions.keys-hidden", "--", *command(tmp_path, "chat")])
    assert done.returncode == 0 and (tmp_path / "results/check.html").exists(), done
    assert "install all of bakeoff" in run([env / "bin/bakeoff", "run"]).stderr


def test_init_overwrites_nothing(bakeoff, tmp_path):
    bakeoff("init", tmp_path)
    files = [path for path in tmp_path.rglob("*") if path.is_file()]
    for path in files:
        path.write_text("mine")
    code, out, _ = bakeoff("init", tmp_path)
    assert (code, len(files), out.count("kept")) == (0, 13, 13)
    assert {path.read_text() for path in files} == {"mine"}
