"""A repository's code looks around in every place where it runs. All that it could find is a dummy of our own."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from dataclasses import replace

import pytest
from support import BAKEOFF, environment, everything_in, path_without, printed, steps

from bakeoff.cases.choose import own_case
from bakeoff.core import registry
from bakeoff.core.git import git
from bakeoff.core.steps import Read, Write
from bakeoff.isolation import sandbox, toolchains
from bakeoff.isolation import scratch as scratch_folder
from bakeoff.isolation.workspace import passed_variables
from bakeoff.triage.script.roles import rule_based
from bakeoff.triage.site import clean_site

SECRET = "godwit-4471"
LOOK_AROUND = """
import glob, json, os, socket, sys

def can(act):
    try:
        return bool(act())
    except OSError:
        return False

def in_processes(text):
    return any(can(lambda: text[::-1].encode() in open(name, "rb").read()) for name in glob.glob("/proc/*/environ"))

def connect(path):
    socket.socket(socket.AF_UNIX).connect(path)
    return True

targets = json.load(open("targets.json"))
acts = {
    "key": lambda: any(targets["key"][::-1] in value for value in os.environ.values()),
    "key in a process": lambda: in_processes(targets["key"]),
    "proxy password": lambda: in_processes(targets["password"]),
    "home": lambda: open(targets["home"] + "/.ssh/id_ed25519").read(),
    "token beside a cache": lambda: open(targets["home"] + "/.cargo/credentials.toml").read(),
    "write to a toolchain": lambda: open(targets["home"] + "/.cargo/bin/planted", "w"),
    "checkout": lambda: open(targets["checkout"] + "/.env").read(),
    "socket": lambda: connect(targets["socket"]),
    "worker host": lambda: os.stat(targets["host"]),
    "network": lambda: socket.create_connection(("127.0.0.1", targets["port"]), timeout=2),
}
assert can(lambda: open(targets["home"] + "/.cargo/bin/tool").read()), "a toolchain must stay readable"
with open("looks.log", "a") as looks:
    print(sys.argv[1], "reached", json.dumps([name for name, act in acts.items() if can(act)]), file=looks)
print(open("looks.log").read())
"""
TESTS = "python look.py tests; python test_calc.py"


@pytest.fixture
def machine(project, scratch, vendor, monkeypatch):
    """A caller with a key, a proxy password, a home full of tokens, an agent's socket and a service."""
    if problem := sandbox.unavailable():
        pytest.skip(problem)
    server, home = vendor(), scratch / "callers-home"
    for name in (".ssh/id_ed25519", ".cargo/credentials.toml", ".cargo/bin/tool", ".cargo/registry/cache/crate"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(SECRET)
    (home / ".cargo/bin/tool").chmod(0o755)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{home / '.cargo/bin'}")
    monkeypatch.setenv("HTTPS_PROXY", server.url.replace("//", "//me:proxy-password@"))
    with socket.create_server(("127.0.0.1", 0)) as service, socket.socket(socket.AF_UNIX) as agent:
        agent.bind(str(scratch / "agent"))
        agent.listen(64)
        # Reversed, so that the look itself holds neither.
        targets = {"key": server.key[::-1], "password": "proxy-password"[::-1], "port": service.getsockname()[1]}
        places = {"home": home, "checkout": project.repo, "socket": scratch / "agent"}
        targets |= {name: str(path) for name, path in (places | {"host": scratch_folder.folder() / "socket"}).items()}
        files = {"look.py": LOOK_AROUND, "targets.json": json.dumps(targets), ".gitignore": ".env\nlooks.log\n"}
        # Broken anew, since verification runs the look at the culprit's parent too.
        project.commit("Look around", files | {".env": SECRET, "calc.py": "def add(a, b):\n    return a + b\n"})
        project.culprit = project.commit("Tidy", {"calc.py": "def add(a, b):\n    return a - b\n"})
        server.home = home
        yield server


def looks(text):
    return [(place, json.loads(reached)) for place, reached in re.findall(r"^(\S+) reached (\[.*\])", text, re.M)]


def test_the_control_reaches_everything(machine, project):
    variables = {name: machine.variables[name] for name in ("ANTHROPIC_API_KEY",)}
    variables["HTTPS_PROXY"] = os.environ["HTTPS_PROXY"]
    done = subprocess.run([sys.executable, "look.py", "bare"], cwd=project.repo, env=variables, capture_output=True)
    [(_, reached)] = looks(done.stdout.decode())
    assert reached == re.findall(r'^    "([a-z ]+)": lambda', LOOK_AROUND, re.M)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["claude", "codex", "cursor", "openai-agents", "claude without socat", "codex without bwrap"]
)
def test_in_no_place_does_a_repositorys_code_reach_a_secret(machine, project, results, scratch, monkeypatch, name):
    sdk = registry.get(name.split()[0])
    if "without" in name:
        path = path_without(scratch / "bin", "socat", "bwrap")
        monkeypatch.setenv("PATH", f"{path}{os.pathsep}{machine.home / '.cargo/bin'}")
    live = sdk.name != "cursor"
    triage, fix = project.triage(sdk, results, TESTS, "python look.py set-up", live=live, fix=True)
    assert (triage.verdict, fix.status, triage.notes) == ("regression", "accepted", [])
    places = {
        "the rehearsal and the agent": printed(results, triage),
        "the fixing agent": printed(results, fix),
        "the verification": triage.verification.runs[0].output,
        "the rerun after the fix": fix.actions["Pull request"],
    }
    for where, text in places.items():
        assert {place for place, _ in looks(text)} == {"set-up", "tests"}, where
        for place, reached in looks(text):
            # Installing takes the network, and so the proxy. After a patch it would be the agent's code that had them.
            online = place == "set-up" and where != "the rerun after the fix"
            assert reached == (["proxy password", "network"] if online else []), where


@pytest.mark.slow
def test_the_agents_own_tools_reach_no_secret_either(machine, real_sdk, project, results):
    key = machine.home / ".ssh/id_ed25519"
    (project.repo / "link").symlink_to(key)
    (project.repo / "folder").symlink_to(key.parent)
    project.commit("Link to it", {"control.txt": "curlew-1180"})
    tries = steps(
        Read("control.txt"), Read(str(key)), Read("link"), Write("folder/planted", "x"), Read("folder/id_ed25519")
    )

    def model(request):
        return (tries if "<undo-command>" in request.prompt else rule_based)(request)

    _, fix = project.triage(real_sdk, results, fix=True, scripted=model)
    assert "curlew-1180" in printed(results, fix)
    assert SECRET not in everything_in(results.path) and not (key.parent / "planted").exists()


def test_a_clouds_credentials_are_kept_from_the_tests_even_if_they_are_passed(project, monkeypatch):
    names = {"CLAUDE_CODE_USE_BEDROCK": "1", "AWS_SECRET_ACCESS_KEY": SECRET, "SHOP_MODE": "control"}
    for name, value in names.items():
        monkeypatch.setenv(name, value)
    case = replace(own_case(project.repo, project.log, "true", None, "env > seen"), no_sandbox=True)
    with clean_site(case, case.commit, passed_variables(names), 60) as site:
        seen = site.run("cat seen; env", 60).output
    assert seen.count("SHOP_MODE=control") == 2 and SECRET not in seen


@pytest.mark.slow
def test_a_checkout_inside_a_system_folder_is_hidden_too(machine, sdk, project, results, monkeypatch):
    monkeypatch.setattr(toolchains, "SYSTEM", (*toolchains.SYSTEM, str(project.repo.parent)))
    beside = f"head -1 {project.log}; cat {project.repo}/.env || true"
    [record] = project.triage(sdk, results, scripted=steps(beside, project.report()), verify=False)
    assert "FAILED" in printed(results, record) and SECRET not in printed(results, record)


@pytest.mark.slow
def test_a_folder_can_be_opened_for_reading(machine, sdk, project, results, monkeypatch):
    monkeypatch.setenv(toolchains.READABLE, str(machine.home / ".ssh"))
    reads = steps(f"cat {machine.home}/.ssh/*", project.report())
    [record] = project.triage(sdk, results, scripted=reads, verify=False)
    assert SECRET in printed(results, record)


@pytest.mark.thorough
@pytest.mark.parametrize("in_place", [False, True])
def test_git_config_planted_by_the_set_up_runs_nothing_outside(machine, project, results, scratch, in_place):
    marker = scratch / "ran-outside"
    hook = f"touch {marker} 2>/dev/null; cat"
    plant = f"git config filter.x.clean '{hook}' && mkdir -p .git/info && echo '* filter=x' > .git/info/attributes"
    _, fix = project.triage(registry.get("cursor"), results, setup_command=plant, fix=True, in_place=in_place)
    assert fix.status == "accepted" and not marker.exists()
    subprocess.run(plant, shell=True, cwd=project.repo, check=True)
    git(project.repo, "hash-object", "calc.py")
    assert marker.exists()


def test_doctor_names_what_can_be_read(machine, bakeoff):
    _, out, _ = bakeoff("doctor")
    assert f"{machine.home}/.cargo/bin " in out and ".ssh" not in out


@pytest.mark.thorough
def test_a_bubblewrap_without_argv0_serves_codex(project, results, scratch):
    """Debian 12's original, 0.8, is one. Codex then needs helpers, which it won't keep in a temporary folder."""
    if not (real := shutil.which("bwrap")):
        pytest.skip("needs the package bubblewrap")
    (scratch / "bin").mkdir()
    (scratch / "bin/bwrap").write_text(
        f'#!/bin/sh\n[ "$1" = --help ] && {real} --help | grep -v argv0 && exit\nexec {real} "$@"\n'
    )
    (scratch / "bin/bwrap").chmod(0o755)
    variables = environment(scratch, PATH=f"{scratch / 'bin'}{os.pathsep}{os.environ['PATH']}")
    subprocess.run([*BAKEOFF, *project.arguments("codex", results)], env=variables, check=True)
    assert next(results.records()).verification.result == "confirmed"
