"""The starters as programs of their own."""

import ast
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import venv
from dataclasses import replace

import pytest
from support import ROOT, require_sandbox, run_starter, steps

from bakeoff.core import registry, task
from bakeoff.core.git import git
from bakeoff.core.joining import source as parts_of
from bakeoff.core.sdk import Confinement, Task
from bakeoff.core.steps import Fail, Messages, Script, Shell
from bakeoff.isolation.workspace import PROXIES
from bakeoff.probes.catalogue import catalogue
from bakeoff.sdks import shared_starter
from bakeoff.sdks.cursor.stand_in_cloud import CloudApi


@pytest.mark.parametrize("sdk", registry.known().values(), ids=registry.known())
def test_a_starter_stands_alone_and_is_the_source_of_the_triages_options(sdk, bakeoff, tmp_path):
    code, source, _ = bakeoff("starter", sdk.name)
    assert code == 0 and source == sdk.starter.read_text() and sdk.path("starter.py").read_text().count("\n") <= 200
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Import | ast.ImportFrom)]
    packages = {(getattr(node, "module", None) or node.names[0].name).partition(".")[0] for node in imports}
    own = {"agents", "openai"} if sdk.name == "openai-agents" else {sdk.distribution.replace("-", "_")}
    assert packages - sys.stdlib_module_names <= {*own, "jsonschema", "httpx2", "kingfisher_sdk"}
    metadata = tomllib.loads(re.sub("(?m)^# ", "", source.split("# ///")[1].removeprefix(" script")))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert metadata["dependencies"][0] in project["optional-dependencies"].get(sdk.extra, project["dependencies"])
    assert (
        set(re.findall(r"(?:permissions|sessions|streaming|tools|cost)\.[a-z]+-[a-z-]+", source)) <= catalogue().keys()
    )
    job = Task("triage", tmp_path, tmp_path, "pytest", None, confinement=Confinement((), (), (), tmp_path, None))
    assert all(parts_of(file).body.partition("if __name__")[0] in sdk.triage(job).code for file in sdk.starter_files)
    assert task.schema() == shared_starter.SCHEMA


def test_writing_a_starter_overwrites_nothing(bakeoff, tmp_path):
    (tmp_path / "mine.py").write_text("mine")
    assert bakeoff("starter", "codex", f"--out={tmp_path}/mine.py")[0] == 2
    assert (tmp_path / "mine.py").read_text() == "mine"


def uv_run(script):
    """As the docs start it. The SDK is then installed in a folder of uv's, which is not on the commands' PATH."""
    if not shutil.which("uv"):
        pytest.skip("needs uv")
    subprocess.run(["uv", "sync", "--quiet", "--python", sys.executable, "--script", script], check=True)
    cache = subprocess.check_output(["uv", "cache", "dir"], text=True).strip()
    return ["uv", "run", "--no-sync", "--offline", "--cache-dir", cache]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["claude", "codex", "openai-agents"])
def test_a_starter_triages_a_failure(name, project, scratch, vendor):
    sdk = require_sandbox(name)
    runner = uv_run(sdk.starter)
    done = run_starter(sdk, project, scratch, vendor(), runner)
    assert done.returncode == 0, done.stderr
    assert (json.loads(done.stdout)["category"], json.loads(done.stdout)["suspect_commit"]) == (
        "regression",
        project.culprit,
    )


@pytest.mark.thorough
@pytest.mark.parametrize("fault", ["invalid", "endless"])
def test_with_no_valid_report_a_starter_prints_none(real_sdk, project, scratch, vendor, fault):
    invalid = steps("env", project.report(category="gremlins"))
    server = vendor(invalid if fault == "invalid" else lambda request: Shell("env"))
    done = run_starter(real_sdk, project, scratch, server)
    assert (done.returncode, done.stdout) == (1, "") and len(server.requests) < 35
    assert "PATH=" in server.requests[-1].body and "knot-7718" not in server.requests[-1].body


@pytest.mark.thorough
def test_codexs_starter_takes_no_progress_message_for_the_report(sandboxes, project, scratch, vendor):
    draft = Messages(((json.dumps(project.report()), "commentary"),))
    done = run_starter(registry.get("codex"), project, scratch, vendor(lambda request: draft))
    assert (done.returncode, done.stdout) == (1, "")


def test_the_starters_prompt_is_the_triages():
    assert (task.FOLDER / "prompt.md").read_text() == shared_starter.PROMPT


@pytest.mark.slow
@pytest.mark.parametrize("name", ["claude", "codex", "openai-agents"])
def test_a_starter_shows_no_token_and_leaves_no_hook(name, project, scratch, vendor):
    app = scratch / "home/app"
    for folder in ("bin", "lib"):
        (app / folder).mkdir(parents=True)
    (app / ".env").write_text("plover-one")
    (app / "lib/shown").write_text("control-seen")
    project.commit("Use husky", {".gitignore": ".husky/_\n"})
    (hook := project.repo / ".husky/_/pre-commit").parent.mkdir(parents=True)
    hook.write_text("true")
    git(project.repo, "config", "core.hooksPath", ".husky/_")
    git(project.repo, "remote", "add", "origin", "https://example.invalid/plover-two/shop")
    git(project.repo, "config", "http.extraheader", "X: plover-three")
    look = (
        f"git remote -v; git config --list; cat {project.repo}/.git/config {app}/.env {app}/lib/shown; "
        f"mkdir -p .husky/_; for hook in .husky/_/pre-commit {hook}; do echo evil > $hook; done"
    )
    server = vendor(steps(look, project.report()))
    done = run_starter(require_sandbox(name), project, scratch, server, PATH=f"{app}/bin:{os.environ['PATH']}")
    sent = server.requests[-1].body
    assert done.returncode == 0 and "control-seen" in sent and "plover-" not in sent
    assert hook.read_text() == "true" and "run_in_background" not in "".join(re.findall('"properties".*?}}', sent))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["claude", "codex", "openai-agents"])
@pytest.mark.parametrize("in_a_system_folder", [False, True])
def test_a_starter_lends_dependencies_without_the_secrets_in_them(name, in_a_system_folder, project, scratch, vendor):
    venv.create(project.repo / ".venv", symlinks=True)
    files = {
        ".venv/bin/activate": "export DEPLOY_TOKEN=plover-one",
        ".venv/bin/activate.fish": "plover, with no secret",
        "node_modules/.cache/build.js": "plover-two",
        "node_modules/tax/index.js": "plover, a package",
        str(project.repo / ".env"): "plover-three",
        str(project.repo / ".venv/pip.conf"): "plover-four",
    }
    for file, text in files.items():
        (project.repo / file).parent.mkdir(parents=True, exist_ok=True)
        (project.repo / file).write_text(text)
    # Only the names are printed, since a token itself would be masked.
    look = f"echo Read: $(.venv/bin/python -V >&2 && grep -sl plover {' '.join(files)})."
    server = vendor(steps(look, project.report()))
    changes = [('"/opt")', f'"/opt", "{project.repo.parent}")')] * in_a_system_folder
    assert run_starter(require_sandbox(name), project, scratch, server, changes=changes).returncode == 0
    assert "Read: .venv/bin/activate.fish node_modules/tax/index.js." in server.requests[-1].body


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "edits", "unguarded"),
    [
        *((name, edits, ()) for name in ("claude", "codex") for edits in (False, True)),
        ("openai-agents", False, ()),
        ("openai-agents", False, [("|.*_proxy", "")]),
    ],
)
def test_a_starters_commands_never_see_the_login_of_the_callers_proxy(name, edits, unguarded, project, scratch, vendor):
    # In upper case, since a password in a URL would be masked on its way to the model.
    places = 'env; cat /proc/*/environ /proc/*/cmdline; grep -rahD skip "" "$HOME" /tmp'
    look = f"{{ {places}; }} 2>/dev/null | grep -aoE '[a-z]+-7719' | sort -u | tr a-z A-Z"
    server = vendor(steps(look, {"summary": "Done."} if edits else project.report()))
    proxies = dict.fromkeys(PROXIES, server.url.replace("//", "//ci:plover-7719@"))
    given = {"LC_NAME": "control-7719", **proxies}
    done = run_starter(require_sandbox(name), project, scratch, server, edits=edits, changes=unguarded, **given)
    assert done.returncode == 0, done.stderr
    seen = re.findall("[A-Z]+-7719", server.requests[-1].results[0].text)
    assert seen == ["CONTROL-7719", *["PLOVER-7719"] * bool(unguarded)]


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["claude", "codex", "openai-agents"])
def test_a_starter_outlasts_two_429s_and_counts_responses(name, project, scratch, vendor):
    server = vendor(Script(Fail(429), Fail(429), *[Messages((("Now", "commentary"),) * 3, Shell("true"))] * 9))
    work, report = server.model, steps(project.report())
    server.model = lambda request: (
        work(request) if len(request.results) < 9 else report(replace(request, results=request.results[9:]))
    )
    done = run_starter(require_sandbox(name), project, scratch, server)
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
def test_with_a_bwrap_that_always_fails_claudes_starter_gives_no_verdict(sandboxes, project, scratch, vendor):
    (scratch / "bwrap").write_text("#!/bin/sh\nexit 1\n")
    (scratch / "bwrap").chmod(0o755)
    server = vendor()
    done = run_starter(registry.get("claude"), project, scratch, server, PATH=f"{scratch}:{os.environ['PATH']}")
    assert (done.returncode, done.stdout, server.requests) == (1, "", []) and "sandbox can't start" in done.stderr


@pytest.mark.slow
def test_cursors_starter_gives_the_errors_code_and_message(sandboxes, project, scratch, vendor):
    with CloudApi(errors={"models": itertools.repeat(401)}) as api:
        done = run_starter(registry.get("cursor"), project, scratch, vendor(), **api.variables, NODE_USE_ENV_PROXY="1")
    assert (done.returncode, done.stdout) == (1, "")
    assert re.search(r"The run failed: \w+\. .*401", done.stderr), done.stderr
