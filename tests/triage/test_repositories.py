"""Users' repositories and machines as they really are."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest
from support import BAKEOFF, Project, environment, require_sandbox, steps

from bakeoff.core import registry
from bakeoff.core.git import LOCAL, git
from bakeoff.core.results import ResultsFolder
from bakeoff.isolation.snapshot import snapshot

#: For what does not depend on the SDK, the one that starts quickest.
ANY_SDK = registry.get("cursor")


@pytest.mark.thorough
def test_paths_with_spaces_accents_and_quotes(sdk, tmp_path, scratch):
    project, results = Project(tmp_path / "Zoë's café {1}" / "mon dépôt"), ResultsFolder(tmp_path / "résultats [a b]")
    (scratch / "é ü").mkdir()
    variables = environment(scratch, BAKEOFF_SCRATCH=str(scratch / "é ü"))
    subprocess.run([*BAKEOFF, *project.arguments(sdk.name, results), "--fix"], env=variables, check=True)
    assert [(record.role, record.status) for record in results.records()] == [
        ("triage", "accepted"),
        ("fix", "accepted"),
    ]


@pytest.mark.thorough
def test_uncommitted_changes_stay_where_they_are(project, results):
    (project.repo / "calc.py").write_text("def add(a, b):\n    return b + a\n")
    (project.repo / "notes.txt").write_text("mine")
    before = snapshot(project.repo)
    triage, fix = project.triage(ANY_SDK, results, fix=True)
    assert (triage.verdict, fix.status) == ("regression", "accepted")
    assert snapshot(project.repo) == before and "uncommitted changes" in triage.notes[0]


@pytest.mark.slow
def test_a_detached_head_hides_later_commits(project, results):
    later = project.commit("Fix add", {"calc.py": "def add(a, b):\n    return a + b\n"})
    git(project.repo, "checkout", "--quiet", project.culprit)
    [record] = project.triage(ANY_SDK, results, scripted=steps("git log --all", project.report()))
    history = next(event.text for event in results.events(record.id) if event.kind == "tool-result")
    assert (record.verdict, record.commit) == ("regression", project.culprit)
    assert project.culprit in history and later not in history


@pytest.mark.thorough
def test_a_shallow_clone_works_and_says_so(project, results, tmp_path):
    project.commit("More", {"README.md": "Adds two numbers.\n"})
    git(tmp_path, "clone", "--quiet", "--depth=4", "--no-local", str(project.repo), "shallow", env=LOCAL)
    project.repo = tmp_path / "shallow"
    [record] = project.triage(ANY_SDK, results)
    assert record.verdict == "regression" and "shallow" in record.notes[0]


@pytest.mark.thorough
def test_submodules_are_cloned_or_named(project, results, tmp_path):
    library = Project(tmp_path / "library")
    git(
        project.repo,
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "--quiet",
        "add",
        str(library.repo),
        "vendor",
        env=LOCAL,
    )
    project.commit("Add a library", {})
    reads = steps("cat vendor/calc.py", project.report(evidence="> def add(a, b):"))
    [record] = project.triage(ANY_SDK, results, scripted=reads)
    assert (record.status, record.notes) == ("accepted", [])
    git(project.repo, "submodule", "--quiet", "deinit", "vendor")
    [record] = project.triage(ANY_SDK, results, scripted=reads)
    assert record.status == "rejected" and "git submodule update" in record.notes[0]


@pytest.mark.thorough
def test_a_git_config_that_signs_and_a_proxy_that_is_down(sandboxes, results, scratch, vendor):
    proxy = vendor()
    variables = environment(scratch, HTTPS_PROXY=proxy.url, HTTP_PROXY=proxy.url, https_proxy=proxy.url)
    (scratch / "home/.gitconfig").write_text("[commit]\ngpgSign = true\n[gpg]\nprogram = false\n")
    subprocess.run([*BAKEOFF, "sweep", "--cases=regression", f"--out={results.path}"], env=variables, check=True)
    assert [record.agrees for record in results.records()] == [True] * 3
    assert not proxy.refused


@pytest.mark.thorough
def test_in_place_works_with_the_results_inside_the_repository(sdk, project, bakeoff):
    results = ResultsFolder(project.repo / "results")
    code, _, _ = bakeoff(*project.arguments(sdk.name, results), "--in-place", "--fix", "--setup-command=touch ready")
    [patch] = results.path.rglob("fix.patch")
    assert code == 0 and not (project.repo / "ready").exists()
    assert patch.read_text().count("diff --git") == 1


@pytest.mark.thorough
def test_a_set_up_command_prepares_the_clone(project, results):
    command = f"test -e ready || exit 127; {project.test_command}"
    [record] = project.triage(ANY_SDK, results, command, setup_command="touch ready")
    assert record.verdict == "regression" and not (project.repo / "ready").exists()


@pytest.mark.thorough
def test_an_editable_install_does_not_lead_the_tests_to_the_working_tree(sdk, project, results, tmp_path, monkeypatch):
    (project.repo / "src").mkdir()
    git(project.repo, "mv", "calc.py", "src/calc.py")
    project.commit("Move it", {})
    (project.repo / "src/calc.py").write_text("def add(a, b):\n    return a + b\n")
    venv.create(tmp_path / "env", symlinks=True)
    packages = sysconfig.get_path("purelib", vars={"base": tmp_path / "env"})
    (tmp_path / packages / "_shop.pth").write_text(str(project.repo / "src"))
    monkeypatch.setenv("PATH", f"{tmp_path / 'env/bin'}{os.pathsep}{os.environ['PATH']}")
    assert subprocess.run(["python", "-B", "test_calc.py"], cwd=project.repo).returncode == 0
    [record] = project.triage(sdk, results)
    assert "failed in 3 of 3 runs" in record.report["evidence"] and "editable" in record.notes[-1]


@pytest.mark.slow
def test_the_script_blames_a_package_for_the_test_that_is_named_after_it(project, results):
    project.commit("Test tax", {"tax/__init__.py": "RATE = 20\n", "test_tax.py": "import tax\nassert tax.RATE == 20\n"})
    culprit = project.commit("Tidy", {"tax/__init__.py": "RATE = 2\n"})
    project.log.write_text("Traceback (most recent call last):\n    assert tax.RATE == 20\nAssertionError\n")
    [record] = project.triage(ANY_SDK, results, "python test_tax.py")
    assert (record.verdict, record.report["suspect_commit"]) == ("regression", culprit)


@pytest.mark.thorough
def test_a_user_who_is_not_root(real_sdk, project, results, scratch):
    require_sandbox("claude")
    command = [*BAKEOFF, *project.arguments(real_sdk.name, results, f"id -u; {project.test_command}"), "--fix"]
    if os.geteuid() == 0:
        if sys.platform != "linux" or not shutil.which("unshare"):
            pytest.skip("needs unshare, from the package util-linux")
        # Another user id with no capabilities, which still owns the files: Python itself may be in root's home.
        command = ["unshare", "--user", "--map-user=1000", "--map-group=1000", *command]
    subprocess.run(command, env=environment(scratch), check=True)
    [triage, _] = results.records()
    printed = [event.text for event in results.events(triage.id) if event.kind == "tool-result"]
    assert triage.verdict == "regression" and f"{os.geteuid() or 1000}\n" in printed[1]
