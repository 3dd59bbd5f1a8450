"""`--in-place` gives the tests a checkout's changes and built files, none of its secrets, and no way to write to it."""

import random
import shutil
import string
import subprocess
import sys
import venv
from dataclasses import replace

import pytest
from support import everything_in, printed, steps

from bakeoff.cases.choose import own_case
from bakeoff.core import registry
from bakeoff.core.git import LOCAL, git
from bakeoff.isolation import sandbox, toolchains
from bakeoff.triage.site import clean_site

SECRET = "godwit-4471"
HOOK = ".husky/_/pre-commit"


@pytest.fixture(autouse=True)
def our_sandbox():
    if problem := sandbox.unavailable():
        pytest.skip(problem)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def in_place(project, commit=None, setup_command=None):
    case = replace(own_case(project.repo, project.log, project.test_command, None, setup_command), in_place=True)
    return clean_site(case, commit or case.commit, {}, 120)


def files_of(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def checkout(project):
    """As a CI job or a developer leaves one."""
    project.commit("Ignore", {".gitignore": ".env\n.husky/_\ndist\nnode_modules\nsecrets*\n", ".npmrc": "fund=false\n"})
    git(project.repo, "remote", "add", "origin", f"https://me:{SECRET}@example.invalid/shop")
    git(project.repo, "config", "http.extraheader", f"AUTHORIZATION: basic {SECRET}")
    git(project.repo, "config", "include.path", str(project.repo / ".git/credentials.config"))
    git(project.repo, "config", "core.hooksPath", ".husky/_")
    secrets = (".env", ".npmrc", "secrets.json", "secrets/deploy.pem", "gha-creds-1.json", "dist/.env", "env.sh")
    write(project.repo, dict.fromkeys(secrets, SECRET) | {".git/credentials.config": f"[a]\nb = {SECRET}\n"})
    write(project.repo, {HOOK: "true\n", "node_modules/.bin/lint": "true\n", "dist/app.js": "built", "dist/a.css": "a"})
    return project


@pytest.mark.slow
def test_no_secret_is_reached_and_nothing_is_left_behind(sdk, checkout, results):
    repo, before = checkout.repo, files_of(checkout.repo)
    look = f"git remote -v; git config --local --includes --list; grep -Rsh godwit- . {repo}"
    look += f"; cat dist/app.js {repo}/dist/a.css"
    targets = f"{HOOK} node_modules/.bin/lint dist/app.js"
    plant = f"for name in {targets}; do mkdir -p $(dirname $name); echo x >> $name; echo x >> {repo}/$name; done; true"
    [record] = checkout.triage(sdk, results, in_place=True, scripted=steps(look, plant, checkout.report()))
    assert (record.verdict, record.verification.result) == ("regression", "confirmed")
    assert "builta" in printed(results, record) and SECRET not in everything_in(results.path)
    assert files_of(repo) == before
    bare = subprocess.run(["bash", "-c", f"{look}; {plant}"], cwd=repo, capture_output=True, text=True)
    assert SECRET in bare.stdout and files_of(repo)[repo / HOOK] != before[repo / HOOK]


def test_code_comes_along_and_what_is_left_out_is_named(checkout, monkeypatch):
    write(checkout.repo, {"calc.py": "edited", "new_pb2.py": "generated", "__pycache__/calc.pyc": "cached"})
    (checkout.repo / "README.md").unlink()
    shutil.copy(shutil.which("true"), checkout.repo / "program")
    with in_place(checkout) as site:
        there = {str(path.relative_to(site.repo)) for path in site.repo.glob("[!.]*")}
        assert there == {"calc.py", "test_calc.py", "new_pb2.py", "program", "dist", "node_modules"}
        assert (site.repo / "calc.py").read_text() == "edited" and SECRET not in everything_in(site.repo)
        assert ".npmrc, .env, .husky, env.sh, gha-creds-1.json, secrets.json, secrets." in site.notes[0]
        assert site.stale is None
    monkeypatch.setenv(toolchains.READABLE, str(checkout.repo / "secrets.json"))
    with in_place(checkout, checkout.culprit) as site:
        assert site.run("cat secrets.json", 60).output == SECRET
        assert "README.md and 5 more" in site.stale


def test_code_that_has_gained_a_token_stays_behind(project):
    token = "gh" + "p_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))
    project.commit("Add an example", {"example.py": f"TOKEN = '{token[:4]}{token[:3:-1]}'\n"})
    edited = (project.repo / "example.py").read_text() + "edited = True\n"
    write(
        project.repo, dict.fromkeys(("local_settings.py", "calc.py"), f"TOKEN = '{token}'\n") | {"example.py": edited}
    )
    with in_place(project) as site:
        assert token not in everything_in(site.repo) and "calc.py, local_settings.py." in site.notes[0]
        assert (site.repo / "example.py").read_text() == edited


def test_a_link_brings_nothing_with_it(project, tmp_path):
    write(tmp_path, {"private/key.py": SECRET})
    (project.repo / "key.py").symlink_to(tmp_path / "private/key.py")
    (project.repo / "folder").symlink_to(tmp_path / "private")
    write(project.repo, {"build/a.py": "control"})
    (project.repo / "build/inner").symlink_to(tmp_path / "private")
    with in_place(project) as site:
        assert site.run("cat key.py folder/* build/inner/* build/a.py 2> /dev/null", 60).output == "control"


def test_a_set_up_command_installs_into_a_copy_of_the_checkouts_environment(project):
    venv.create(project.repo / ".venv", symlinks=True)
    install = f"#!{project.repo}/.venv/bin/python\nimport site\nopen(site.getsitepackages()[0] + '/tax.py', 'w')\n"
    write(project.repo, {".venv/bin/install": install, "node_modules/.bin/lint": "kept"})
    (project.repo / ".venv/bin/install").chmod(0o755)
    before = files_of(project.repo)
    with in_place(project, setup_command=".venv/bin/install && touch node_modules/new") as site:
        assert site.run(".venv/bin/python -c 'import tax' && cat node_modules/.bin/lint", 60).output == "kept"
    assert files_of(project.repo) == before


@pytest.fixture
def with_a_submodule(project, tmp_path):
    library = type(project)(tmp_path / "library")
    add = ("submodule", "--quiet", "add", str(library.repo), "library")
    git(project.repo, "-c", "protocol.file.allow=always", *add, env=LOCAL)
    project.commit("Add a library", {})
    return project


def test_a_submodule_has_its_changes_and_not_its_token(with_a_submodule):
    library = with_a_submodule.repo / "library"
    git(library, "remote", "set-url", "origin", f"https://me:{SECRET}@example.invalid/library")
    write(library, {"calc.py": "edited", ".env": SECRET})
    with in_place(with_a_submodule) as site:
        assert (site.repo / "library/calc.py").read_text() == "edited" and SECRET not in everything_in(site.repo)


@pytest.mark.slow
def test_an_empty_submodule_stops_the_triage_with_its_cure(with_a_submodule, results):
    project = with_a_submodule
    git(project.repo, "submodule", "--quiet", "deinit", "library")
    command = f"{sys.executable} -c 'import library.calc' && {project.test_command}"
    [record] = project.triage(registry.get("cursor"), results, command, in_place=True)
    assert (record.status, record.verdict) == ("harness-error", None) and "git submodule update" in record.detail
