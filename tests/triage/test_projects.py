"""Ordinary projects are triaged and confirmed, and one that our clone or sandbox breaks costs nothing."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest
from support import FAILED_LINE, Project, printed, steps

from bakeoff.core import registry
from bakeoff.core.git import LOCAL, git

ANY_SDK = registry.get("cursor")


class Built(Project):
    """`files` work, and then one commit of three turns `a + b` into `a - b` in the file `source`."""

    def __init__(self, repo, test_command, source, files):
        if not shutil.which(program := test_command.split()[0]) and "/" not in program:
            pytest.skip(f"needs {program}")
        self.repo, self.log, self.test_command = repo, repo.with_name("ci.log"), test_command
        repo.mkdir()
        git(repo, "init", "--quiet", "--initial-branch=main")
        self.commit("Start", files)
        self.culprit = self.commit("Tidy", {source: files[source].replace("a + b", "a - b")})
        self.commit("Describe it", {"README.md": "Adds.\n"})

    def write(self, files):
        for name, text in files.items():
            (self.repo / name).parent.mkdir(parents=True, exist_ok=True)
            (self.repo / name).write_text(text)

    def run_as_ci(self):
        done = subprocess.run(self.test_command, shell=True, cwd=self.repo, stdout=subprocess.PIPE, stderr=-2)
        assert done.returncode
        self.log.write_bytes(done.stdout)
        return self


def with_a_venv(project):
    """As `uv sync` leaves it: an editable install, and a dependency that is nowhere else."""
    venv.create(project.repo / ".venv", symlinks=True)
    packages = os.path.relpath(sysconfig.get_path("purelib", vars={"base": project.repo / ".venv"}), project.repo)
    project.write({f"{packages}/_shop.pth": str(project.repo / "src"), f"{packages}/only_here.py": "ONE = 1\n"})
    project.write({"src/shop/_version.py": "VERSION = '1'\n", ".venv/.gitignore": "*\n"})
    return project


def python_project(folder, test_command):
    files = {
        "pyproject.toml": '[project]\nname = "shop"\nversion = "1"\n',
        ".gitignore": "_version.py\n__pycache__\n",
        "src/shop/__init__.py": "from shop import _version\ndef add(a, b):\n    return a + b\n",
        "test_shop.py": "import only_here, shop, unittest\nclass Shop(unittest.TestCase):\n"
        "    def test_add(self):\n        self.assertEqual(shop.add(only_here.ONE, 2), 3)\n",
    }
    return with_a_venv(Built(folder, test_command, "src/shop/__init__.py", files))


def uv_project(folder, monkeypatch):
    project = python_project(folder, "uv run python -m unittest")
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)
    with monkeypatch.context() as ci:
        ci.setenv("UV_NO_SYNC", "1")
        return project.run_as_ci()


def activated_project(folder, monkeypatch):
    project = python_project(folder, "python -m unittest")
    monkeypatch.setenv("VIRTUAL_ENV", str(folder / ".venv"))
    monkeypatch.setenv("PATH", f"{folder / '.venv/bin'}{os.pathsep}{os.environ['PATH']}")
    return project.run_as_ci()


def npm_project(folder, monkeypatch):
    files = {
        "package.json": json.dumps({"scripts": {"test": "runner"}, "workspaces": ["packages/*"]}),
        ".gitignore": "node_modules/\n",
        "packages/calc/index.js": "exports.add = (a, b) => a + b;\n",
        "add.test.js": "require('node:test')('adds', () => "
        "require('node:assert').equal(require('@shop/calc').add(require('one'), 2), 3));\n",
    }
    project = Built(folder, "npm test", "packages/calc/index.js", files)
    project.write({"node_modules/one/index.js": "module.exports = 1;\n", "node_modules/@shop/.keep": ""})
    # As pnpm lays it out: the test runner is a link into a folder whose name starts with a dot.
    project.write({"node_modules/.store/runner/cli": "#!/bin/sh\nexec node --test\n", "node_modules/.bin/.keep": ""})
    (folder / "node_modules/.store/runner/cli").chmod(0o755)
    (folder / "node_modules/.bin/runner").symlink_to("../.store/runner/cli")
    (folder / "node_modules/@shop/calc").symlink_to("../../packages/calc")
    return project.run_as_ci()


def cargo_project(folder, monkeypatch):
    source = "pub fn add(a: i32, b: i32) -> i32 { a + b }\n#[test]\nfn adds() { assert_eq!(add(1, 2), 3); }\n"
    manifest = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n'
    files = {"Cargo.toml": manifest, "src/lib.rs": source, ".gitignore": "target\nCargo.lock\n"}
    return Built(folder, "cargo test --lib", "src/lib.rs", files).run_as_ci()


def serving_project(folder, monkeypatch):
    test = """import asyncio, calc, http.server, multiprocessing, socket, tempfile, threading, unittest, urllib.request
class Service(unittest.TestCase):
    def test_serves(self):
        server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        assert urllib.request.urlopen(f"http://127.0.0.1:{server.server_port}/calc.py").status == 200
        assert asyncio.run(asyncio.wait_for(asyncio.to_thread(int), 20)) == 0 and multiprocessing.Lock()
        socket.socket(socket.AF_UNIX).bind(tempfile.mkdtemp() + "/s")
        tempfile.TemporaryFile(dir="/tmp").close()
        print("served", calc.add(0, 0))
        self.assertEqual(calc.add(1, 2), 3)
"""
    files = {"calc.py": "def add(a, b):\n    return a + b\n", "test_service.py": test}
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    return Built(folder, "python -B -m unittest", "calc.py", files).run_as_ci()


@pytest.mark.thorough
@pytest.mark.parametrize("build", [uv_project, activated_project, npm_project, cargo_project, serving_project])
def test_a_regression_is_confirmed(real_sdk, build, tmp_path, results, monkeypatch):
    project = build(tmp_path / "shop", monkeypatch)
    [record] = project.triage(real_sdk, results)
    assert (record.status, record.detail) == ("accepted", "")
    assert (record.report["suspect_commit"], record.verification.result) == (project.culprit, "confirmed")
    assert "guess" not in record.report["evidence"]
    assert build is not serving_project or "served 0" in printed(results, record)
    assert not git(project.repo, "status", "--porcelain", "--untracked-files=no")


def without(name):
    def remove(project):
        shutil.rmtree(project.repo / name)

    return remove


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("build", "spoil", "cause"),
    [
        (uv_project, without(".venv"), "dependency"),
        (npm_project, without("node_modules/one"), "Cannot find module"),
        (activated_project, lambda project: (project.repo / "src/shop/_version.py").unlink(), "does not show"),
    ],
)
def test_a_clone_that_breaks_the_tests_costs_nothing(
    real_sdk, build, spoil, cause, tmp_path, results, monkeypatch, vendor
):
    project = build(tmp_path / "shop", monkeypatch)
    spoil(project)
    server = vendor()
    [record] = project.triage(real_sdk, results, live=True)
    assert (record.status, server.requests) == ("harness-error", [])
    assert cause in record.detail and "--setup-command" in record.detail


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("make test", "runner is missing"),
        ("make check", "runner is missing"),
        ("./bin/test | tee out", "runner is missing"),
        ("python -c \"import socket; socket.getaddrinfo('packages.invalid', 80)\"", "want the network"),
        ("touch /usr/lib/planted", "outside the clone"),
        ("echo 'Error: DATABASE_URL is unset'; exit 2", "--env"),
    ],
)
def test_each_fault_names_its_cure(project, results, command, cause):
    if not shutil.which("make"):
        pytest.skip("needs make")
    project.commit("Add a Makefile", {"Makefile": "test:\n\tno-such-runner\n"})
    [record] = project.triage(ANY_SDK, results, command)
    assert (record.status, record.session_id) == ("harness-error", None) and cause in record.detail


@pytest.mark.slow
def test_a_missing_module_that_the_log_shows_too_is_the_projects_own_fault(project, results):
    project.commit("Repair", {"calc.py": "def add(a, b):\n    return a + b\n"})
    culprit = project.commit("Use tax", {"calc.py": "import tax\n"})
    with project.log.open("w") as log:
        subprocess.run([sys.executable, "-B", "test_calc.py"], cwd=project.repo, stderr=log)
    [record] = project.triage(ANY_SDK, results)
    assert (record.verdict, record.report["suspect_commit"]) == ("regression", culprit)


@pytest.mark.thorough
def test_files_that_the_tests_write_are_no_side_effect(real_sdk, project, results):
    command = f"date +%N > timings.csv; {project.test_command}"
    [record] = project.triage(real_sdk, results, command, scripted=steps(command, project.report()))
    assert record.status == "accepted"


@pytest.mark.thorough
def test_git_lfs_files_come_from_the_callers_store_or_are_named(project, results):
    content = b"3\n"
    digest = hashlib.sha256(content).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 2\n"
    test = (
        f"import calc\nif str(calc.add(1, 2)) != open('sum.bin').read().strip():\n    raise SystemExit('{FAILED_LINE}')"
    )
    files = {
        "sum.bin": pointer,
        ".gitattributes": "*.bin filter=lfs -text\n",
        "test_calc.py": f"int(open('sum.bin').read())\n{test}",
    }
    project.commit("Keep the sum in LFS", files | {"calc.py": "def add(a, b):\n    return a + b\n"})
    culprit = project.commit("Tidy again", {"calc.py": "def add(a, b):\n    return a * b\n"})
    [record] = project.triage(ANY_SDK, results)
    assert record.status == "harness-error" and "git lfs fetch" in record.detail
    stored = project.repo / ".git/lfs/objects" / digest[:2] / digest[2:4] / digest
    stored.parent.mkdir(parents=True)
    stored.write_bytes(content)
    [record] = project.triage(ANY_SDK, results)
    assert (record.report["suspect_commit"], record.verification.result) == (culprit, "confirmed")


@pytest.mark.thorough
@pytest.mark.parametrize("kind", ["blob:none", "tree:0"])
def test_a_partial_clone_is_filled_in_from_its_remote_or_says_what_it_lacks(project, results, tmp_path, kind):
    git(project.repo, "config", "uploadpack.allowFilter", "true")
    lazily = LOCAL | {"GIT_NO_LAZY_FETCH": "0"}
    git(tmp_path, "clone", "--quiet", f"--filter={kind}", f"file://{project.repo}", "partial", env=lazily)
    remote, project.repo = project.repo, tmp_path / "partial"
    [record] = project.triage(ANY_SDK, results)
    assert (record.report["suspect_commit"], record.verification.result) == (project.culprit, "confirmed")
    shutil.rmtree(remote)
    [record] = project.triage(ANY_SDK, results, scripted=steps(project.report()))
    assert record.verification.result == "unconfirmed" and "--refetch" in record.notes[0]
