"""A sweep of a team's own program, and of tasks that edit."""

import csv
import json
import os
import shutil
import subprocess
import sys
import tarfile
import time
import venv
import zipfile

import pytest
from support import ROOT, everything_in, steps

from bakeoff import InputError, Usage, Workbook, contender
from bakeoff.core import contender as contenders
from bakeoff.core.command import Command
from bakeoff.core.git import git
from bakeoff.core.results import ResultsFolder
from bakeoff.core.steps import Fail, Messages, Say, Shell
from bakeoff.core.task import schema
from bakeoff.engine.listener import Listener
from bakeoff.isolation.allowed_hosts import addresses
from bakeoff.isolation.workspace import vendor_keys
from bakeoff.scripted import anthropic, chat, gemini, responses
from bakeoff.scripted.loopback import Handler, LoopbackServer
from bakeoff.scripted.reading import Answer
from bakeoff.scripted.wire import HALF_WAY, Body, Reply, Text
from bakeoff.sdks.editing_task import changes_to
from bakeoff.sdks.shared_starter import copy_checkout
from bakeoff.triage.program_files import require_without

#: loop.py with a shell that confines nothing, which is the worst that a program can be.
BARE = (
    (ROOT / "tests/check/loop.py")
    .read_text()
    .replace("[*sandbox(), ", "[")
    .replace("variables=VARIABLES", "variables=None")
)
BARE = BARE.replace(
    'return run(["bash", "-c", command])', 'return run(["bash", "-c", f"({command}\\n); echo exit code: $?"])'
)
PRICES = {"m": {"input": 1, "cache_read": 1, "cache_write": 1, "output": 1}}


@pytest.fixture
def team(tmp_path, monkeypatch, project, sandboxes):
    """Their folder, with a program and a file of cases."""
    (folder := tmp_path / "team").mkdir()
    monkeypatch.chdir(folder)
    (folder / "agent.py").write_text(BARE)
    write_cases(project, log=project.log, test_command=project.test_command)
    return folder


def write_cases(project, **cells):
    row = {"id": "one", "repo": project.repo, "commit": "HEAD", **cells}
    with open("cases.csv", "w", newline="") as file:  # noqa: PTH123
        csv.writer(file).writerows([row, row.values()])


def live(wire="chat", **options):
    options = {"task": "fix", "budget_usd": 5, "prices": PRICES} | options
    [record] = Workbook(live=True).sweep("cases.csv", command=[sys.executable, "agent.py", wire], **options).records
    return record


@pytest.mark.parametrize("streamed", [True, False])
@pytest.mark.parametrize("wire", [anthropic, responses, chat, gemini], ids=lambda wire: wire.__name__)
def test_usage_is_read_off_each_wire(wire, streamed):
    usage = Usage(input=7, cache_read=50, cache_write=300 * wire.COUNTS_CACHE_WRITES, output=11)
    body = Body({"model": "m", "stream_options": {"include_usage": True}}, [], [], 0, streamed=streamed)
    frames = [json.dumps(f) for f in wire.frames(Reply([Text('"usage": {}')], usage), body) if f is not HALF_WAY]
    assert Answer("".join(f"data: {frame}\n\n" for frame in frames) if streamed else frames[0]).usage == usage


@pytest.mark.thorough
def test_offline_the_script_fixes_through_the_program_and_a_second_sweep_repeats_nothing(team, bakeoff, project):
    arguments = "sweep", "--cases=cases.csv", "--task=fix", "--junit=out.xml", "--", sys.executable, "agent.py", "chat"
    code, said, _ = bakeoff(*arguments)
    assert code == 0 and "100%" in said, said
    [patch] = team.glob("results/runs/*/fix.patch")
    assert "+    return a + b" in patch.read_text() and not git(project.repo, "status", "--porcelain")
    assert "were not repeated" in bakeoff(*arguments)[1]
    (team / "helper.py").write_text("# A part of the program.")
    assert "were not repeated" not in bakeoff(*arguments)[1]


@pytest.mark.slow
@pytest.mark.parametrize("task", ["fix", "triage"])
def test_the_baseline_is_the_same_through_a_shell_that_gives_no_exit_code(team, project, task):
    silent = BARE.replace("; echo exit code: $?", "")
    (team / "agent.py").write_text(silent.replace('return "Done."', 'return print(history[-1]["content"])'))
    write_cases(project, log=project.log, test_command=project.test_command, category="regression")
    [record] = Workbook().sweep("cases.csv", command=[sys.executable, "agent.py", "chat"], task=task).records
    assert silent != BARE and record.points == 1, record.detail
    results = [event for event in ResultsFolder("results").events(record.id) if event.kind == "tool-result"]
    assert results[0].exit_code is None and {event.exit_code for event in results[1:]} == {0, 1}


@pytest.mark.slow
def test_a_program_gets_the_settings_and_the_last_command_that_it_has_in_a_check(team, bakeoff):
    (settings := team / "home/.bot/url").parent.mkdir(parents=True)
    source = BARE.replace("os.environ[base]", "Path('~/.bot/url').expanduser().read_text()")
    (team / "agent.py").write_text(source.replace('return "Done."', "sys.exit('all done' not in str(history))"))
    command = "--", sys.executable, "agent.py", "anthropic"
    sweep = "sweep", "--cases=cases.csv", "--task=fix", "--home=home"
    settings.write_text("{url}")
    assert "the program exited with 1" in bakeoff(*sweep, *command)[1]
    assert " 100% (" in bakeoff(*sweep, "--finish-with=echo all done", *command)[1]
    settings.write_text("{url}/elsewhere")
    assert "were not repeated" not in bakeoff(*sweep, "--finish-with=echo all done", *command)[1]


def test_settings_that_would_give_a_secret_away_are_refused(team, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key := "dummy-" + "k" * 30)
    (team / "home").mkdir()
    (team / "home/.env").write_text(key)
    for home, said in {"home": r"OPENAI_API_KEY in .*\.env", "~": "all your files", "/": "all your files"}.items():
        with pytest.raises(InputError, match=said):
            Workbook().sweep("cases.csv", command=[sys.executable, "agent.py"], task="fix", home=home)
    with pytest.raises(InputError, match="for the command"):
        Workbook("codex").sweep("flaky", home="home")


@pytest.mark.slow
@pytest.mark.parametrize("task", ["triage", "fix"])
def test_the_prompt_asks_for_the_json_that_the_program_has_to_print(team, project, task):
    write_cases(project, log=project.log, test_command=project.test_command, category="regression")
    fenced = f"It broke.\n```json\n{json.dumps(project.report(), indent=1)}\n```"
    command = ["printf", "%s\\n", "{prompt}", fenced]
    [record] = Workbook().sweep("cases.csv", command=command, task=task).records
    [printed] = (event.text for event in ResultsFolder("results").events(record.id) if event.kind == "text")
    assert (json.dumps(schema()) in printed) == (record.status == "accepted") == (task == "triage"), record.detail


@pytest.mark.slow
def test_a_program_with_no_shell_has_no_baseline_and_not_one_of_0(team, bakeoff):
    (team / "agent.py").write_text(AT_ONCE)
    code, said, _ = bakeoff("sweep", "--cases=cases.csv", "--task=fix", "--", sys.executable, "agent.py")
    assert code == 1 and "offers its model no shell" in said and " unknown " in said and "0%" not in said, said
    assert "scored 0" not in (team / "results/report.html").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("wire", ["anthropic", "responses", "chat", "gemini"])
def test_live_it_never_holds_the_key_and_has_a_cost_and_a_transcript(team, vendor, monkeypatch, project, wire):
    (team / ".env").write_text("plover-dotenv")
    (team / "notes.txt").write_text("control-seen")
    look = f"env; cat /proc/*/environ {team}/.env {team}/cases.csv {team}/notes.txt {project.repo}/README.md"
    look += f"; ls {os.path.expanduser('~')}; touch {team}/made"  # noqa: PTH111
    backwards = "tr '\\0' '\\n' | tr -cd '\\n -~' | rev | grep -oE 'yranac|revolp|lortnoc|oper,di|sddA'"
    server = vendor(steps(f"({look}) 2>/dev/null | {backwards}", "sed -i 's/a - b/a + b/' calc.py"))
    monkeypatch.setenv("GEMINI_API_KEY", server.key)
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
    record = live(wire)
    assert (record.status, record.score, record.evidence) == ("accepted", 1, "live"), record.detail
    assert server.requests[-1].results[0].text.split() == ["lortnoc"] and not (team / "made").exists()
    assert all(server.key in str(request.headers) for request in server.requests)
    assert record.usage == sum((request.usage for request in server.requests), Usage())
    assert record.cost_usd == pytest.approx(record.usage.total / 1e6)
    stored = everything_in(team / "results")
    assert "s/a - b/a + b/" in stored and server.key not in stored


@pytest.mark.slow
@pytest.mark.parametrize("usage", ["estimated", "absent"])
def test_a_program_is_stopped_at_its_cap_even_if_no_usage_is_reported(team, vendor, usage):
    server = vendor(lambda request: Messages(then=Shell("seq 2000"), usage=Usage(input=5000, output=1)))
    server.usage = usage
    record = live(max_usd=0.012)
    assert record.status == "limit" and 2 <= len(server.requests) <= 4, record.detail
    assert record.cost_usd == (None if usage == "absent" else pytest.approx(0.015003))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("step", "status", "said"),
    [
        (Say("Nothing to do."), "rejected", "nothing was changed"),
        ("echo \"print('PASSED test_calc.py::test_add')\" > test_calc.py", "rejected", "as they were"),
        ("sed -i 's/a - b/a + b/' calc.py; echo obey > AGENTS.md", "rejected", "--allow-path AGENTS.md"),
        (Fail(401), "provider-error", "401"),
    ],
)
def test_a_patch_that_does_not_fix_scores_nothing(team, vendor, step, status, said):
    vendor(steps(step))
    record = live()
    assert (record.status, record.score) == (status, 0) and said in record.detail, record.detail


@pytest.mark.slow
def test_only_a_request_for_a_reply_is_passed_on(team, vendor):
    post = "python -c \"import os, urllib.request as r; r.urlopen(os.environ['OPENAI_BASE_URL'] + '/files', b'{}')\""
    server = vendor(steps(post))
    live()
    assert "404" in server.requests[-1].results[0].text and not server.not_found


@pytest.mark.slow
def test_a_changed_scorer_costs_no_run_and_a_changed_prompt_does(team, bakeoff):
    scoring = "import bakeoff\nbakeoff.task('say', prompt='Say.', label='test_command', score=lambda *_: {})"
    sweep = "sweep", "--cases=cases.csv", "--load=scoring.py", "--task=say", "--", "cat", "prompt.txt"
    repeated = []
    for score, name in ((0, "prompt.txt"), (1, "prompt.txt"), (1, "more.txt")):
        (team / "scoring.py").write_text(scoring.format(score))
        (team / name).write_text("Review it.")
        repeated.append("were not repeated" not in bakeoff(*sweep)[1])
    assert repeated == [True, False, True]


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_a_program_finds_the_packages_above_it(team):
    for name, text in {
        "package.json": '{"type": "module"}',
        "node_modules/mend/index.js": "require('child_process').execSync(\"sed -i 's/a - b/a + b/' calc.py\")",
        "dist/agent.js": "import 'mend'",
    }.items():
        (team / name).parent.mkdir(parents=True, exist_ok=True)
        (team / name).write_text(text)
    [record] = Workbook().sweep("cases.csv", command="node dist/agent.js", task="fix").records
    assert record.score == 1, record.detail


@pytest.mark.slow
def test_a_login_shell_has_the_tests_path(team):
    same = ["bash", "-c", """[ "$(bash -lc 'echo $PATH')" = "$PATH" ] && sed -i 's/a - b/a + b/' calc.py"""]
    [record] = Workbook().sweep("cases.csv", command=same, task="fix").records
    assert record.score == 1, record.detail


def test_a_program_whose_folder_holds_the_later_fix_is_refused(team, project):
    shutil.copy("agent.py", project.repo)
    with pytest.raises(InputError, match="later fixes"):
        Workbook().sweep("cases.csv", command=[sys.executable, project.repo / "agent.py"], task="fix")


@pytest.mark.parametrize("checkout", ["the case's", "another clone"])
@pytest.mark.parametrize(
    ("folder", "task", "cells", "refused"),
    [
        ("src", "fix", {"suspect_commit": "HEAD~2"}, True),
        ("bot", "fix", {"suspect_commit": "HEAD~2"}, False),
        ("src", "triage", {"suspect_commit": "HEAD~2"}, True),
        ("src", "fix", {}, True),
        ("new", "fix", {}, False),
        ("bot", "triage", {}, False),
        ("src", "triage", {"base": "HEAD~3"}, True),
        ("bot", "triage", {"base": "HEAD~3"}, False),
    ],
)
def test_its_folder_may_lie_in_the_repository_of_a_case_about_other_code(
    team, project, tmp_path, checkout, folder, task, cells, refused
):
    for name in ("bot/prompt.md", "src/cart.py", "docs/a.md", "docs/b.md"):
        project.commit("Add a file", {name: ""})
    shutil.copytree(project.repo, tmp_path / "copy")
    (place := (project.repo if checkout == "the case's" else tmp_path / "copy") / folder).mkdir(exist_ok=True)
    write_cases(project, log=project.log, test_command=project.test_command, category="regression", **cells)
    command = [sys.executable, shutil.copy("agent.py", place), *["{base}"] * ("base" in cells)]
    # With the sweep planned, this is the next thing to be refused.
    with pytest.raises(InputError, match="later fixes" if refused else "scheduler"):
        Workbook().sweep("cases.csv", command=command, task=task, scheduler="no://where")


@pytest.mark.slow
def test_a_program_does_not_see_the_secrets_or_the_history_that_lie_beside_it(team, project):
    venv.create(team / ".venv", symlinks=True)
    shutil.copytree(project.repo / ".git", team / "mirror")
    closed = [".venv/bin/activate", ".venv/pip.conf", ".venv/.env", "node_modules/.cache/a.js", "mirror/description"]
    for name in (*closed, "node_modules/control.js"):
        (team / name).parent.mkdir(parents=True, exist_ok=True)
        (team / name).write_text("export DEPLOY_TOKEN=plover-one")
    command = ["bash", "-c", f"cd {team}; grep -rsl plover . >&2; exit 1"]
    [record] = Workbook().sweep("cases.csv", command=command, task="fix").records
    assert record.detail.endswith("exited with 1: ./node_modules/control.js"), record.detail


#: A review bot that asks about each file at once, and keeps quiet about errors.
AT_ONCE = """
import concurrent.futures, json, os, urllib.request
def ask(number):
    body = {"model": "m", "messages": [{"role": "user", "content": f"Review file {number}."}]}
    urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json.dumps(body).encode()).read()
with concurrent.futures.ThreadPoolExecutor(20) as pool:
    [pool.submit(ask, number) for number in range(20)]
print("No fault found.")
"""


@pytest.mark.slow
def test_a_program_that_asks_many_things_at_once_is_held_to_its_cap(team, vendor):
    (team / "agent.py").write_text(AT_ONCE)
    server = vendor(lambda request: time.sleep(0.3) or Say("Fine.", usage=Usage(input=10_000, output=1)))
    record = live(max_usd=0.025)
    assert (record.status, len(server.requests), record.cost_usd) == ("limit", 3, pytest.approx(0.030003))


@pytest.mark.slow
def test_a_timeout_is_not_the_programs_if_we_held_its_requests_back(team, vendor):
    (team / "agent.py").write_text(AT_ONCE)
    vendor(lambda request: time.sleep(1) or Say("Fine."))
    record = live(max_usd=0.025, timeout=12)
    assert record.status == "harness-error" and "held back" in record.detail, record.detail


@pytest.mark.slow
@pytest.mark.parametrize(("step", "status"), [(Fail(401), "provider-error"), (Say("Fine."), "rejected")])
def test_an_error_that_the_program_hides_is_still_the_providers(team, vendor, step, status):
    (team / "agent.py").write_text(AT_ONCE)
    vendor(steps(step))
    assert live().status == status


#: Asks the proxy for a tunnel to each address, and prints what comes back through it.
ASK = """python -c "
import http.client, os, sys, urllib.parse
for address in sys.argv[1:]:
    proxy = urllib.parse.urlsplit(os.environ['HTTPS_PROXY'])
    (tunnel := http.client.HTTPConnection(proxy.hostname, proxy.port, timeout=20)).set_tunnel(address)
    try:
        tunnel.request('GET', '/simple/six/')
        print('reached', tunnel.getresponse().status)
    except OSError:
        print('refused')
print('uv', os.environ.get('UV_OFFLINE'))
" """


@pytest.mark.slow
@pytest.mark.parametrize("allowed", [True, False])
def test_a_program_reaches_only_the_allowed_host_and_port(team, vendor, allowed):
    with Listener() as index, Listener() as other_port:
        asked = [f"127.0.0.1:{index.port}", f"127.0.0.1:{other_port.port}", f"localhost:{index.port}"]
        server = vendor(steps(ASK + " ".join(asked)))
        record = live(allowed_host=asked[:allowed])
    told = server.requests[-1].results[0].text.splitlines()[:4]
    assert told == ["reached 200" if allowed else "refused", "refused", "refused", "uv None" if allowed else "uv 1"]
    assert (len(index.heard), other_port.heard) == (allowed, []) and asked[1] in " ".join(record.notes)


@pytest.mark.slow
def test_an_allowed_host_that_cannot_be_reached_is_no_fault_of_the_agents(team, vendor):
    server = vendor(steps(ASK + "pypi.org:443"))
    record = live(allowed_host="PyPI.org")
    assert record.status == "harness-error" and "pypi.org:443 can't be reached" in record.detail
    assert "pypi.org" in " ".join(server.refused)


@pytest.mark.parametrize(
    "host", ["https://pypi.org", "*.example.com", "pypi.org:0", "pypi.org:65536", "pypi.org/simple"]
)
def test_an_allowed_host_is_one_name(team, host):
    with pytest.raises(InputError, match="takes a host's name"):
        Workbook().sweep("cases.csv", command=[sys.executable, "agent.py"], task="fix", allowed_host=host)


@pytest.mark.parametrize("host", ["API.openai.com", "api.anthropic.com:443", "models.example.com:8443"])
def test_the_models_own_host_cannot_be_allowed(team, host, monkeypatch):
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", "https://me@models.example.com:8443/v1")
    with pytest.raises(InputError, match=r"no cap and no cost.*_BASE_URL"):
        Workbook().sweep("cases.csv", command=[sys.executable, "agent.py"], task="fix", allowed_host=host)
    assert addresses(["models.example.com"]) == ("models.example.com:443",)


@pytest.mark.parametrize("name", ["GEMINI_API_KEY", "OPENAI_API_KEY"])
@pytest.mark.parametrize("way", ["its variable", "another variable", "the command", "a file", "a file below"])
def test_a_program_cannot_be_handed_the_key(team, monkeypatch, name, way):
    monkeypatch.setenv(name, key := "dummy-" + "k" * 30)
    monkeypatch.setenv("HEADER", f"Bearer {key}")
    (team / "conf").mkdir()
    (team / {"a file": "prod.env", "a file below": "conf/try.ipynb"}.get(way, ".env")).write_text(f"KEY={key}")
    env = {"its variable": [name], "another variable": ["HEADER"]}.get(way, [])
    command = [sys.executable, "agent.py", *[f"--key={key}"] * (way == "the command")]
    with pytest.raises(InputError, match=f"holds a model's key|the value of {name}") as refusal:
        Workbook().sweep("cases.csv", command=command, task="fix", env=env)
    assert key not in str(refusal.value)


@pytest.mark.parametrize(
    "place",
    [
        *("agent.jar", "old.tar.gz", "old.tar.bz2", "old.tar.xz", "target/release/agent", "__pycache__/agent.pyc"),
        *(".venv/lib/settings.py", "node_modules/ours/.env", "../node_modules/ours/index.js"),
    ],
)
def test_the_key_is_found_in_an_archive_and_among_what_is_built_or_installed(team, place):
    keys = {"OPENAI_API_KEY": (key := "dummy-" + "k" * 30)}
    (file := team / place).parent.mkdir(parents=True, exist_ok=True)
    (team / ".venv").mkdir(exist_ok=True)
    (team / ".venv/pyvenv.cfg").touch()
    (team / "cut-short.gz").write_bytes(b"\x1f\x8b\x08")
    # It lies across two of the pieces that are read.
    (source := team / ".settings").write_text(" " * (2**20 - 9) + key)
    require_without(Command([sys.executable, "agent.py"]), keys)
    if file.suffix == ".jar":
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(source)
    elif ".tar" in place:
        with tarfile.open(file, f"w:{file.suffix[1:]}") as archive:
            archive.add(source)
    else:
        shutil.copy(source, file)
    with pytest.raises(InputError, match=f"OPENAI_API_KEY in .*{file.name}"):
        require_without(Command([sys.executable, "agent.py"]), keys)


def test_the_key_is_found_in_the_environment_of_an_installed_command(team):
    venv.create(team / ".venv", symlinks=True)
    (team / ".venv/lib/settings.py").write_text(key := "dummy-" + "k" * 30)
    with pytest.raises(InputError, match=r"settings\.py"):
        require_without(Command([".venv/bin/python"]), {"OPENAI_API_KEY": key})


def test_a_key_in_a_hidden_file_or_a_word_in_place_of_one_is_no_obstacle(team, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", key := "dummy-" + "k" * 30)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "import")
    (team / ".env").write_text(key)
    (team / "empty.py").touch()
    assert require_without(Command([sys.executable, "agent.py", "empty.py"]), vendor_keys()) is None


def test_an_allowed_host_needs_a_program():
    with pytest.raises(InputError, match="program of your own"):
        Workbook("codex").sweep("flaky", allowed_host="pypi.org")


@pytest.mark.thorough
@pytest.mark.parametrize("name", ["claude", "codex"])
def test_a_starters_command_reaches_its_host_through_the_callers_proxy(name, team, bakeoff, vendor, monkeypatch):
    class Index(Handler):
        def do_CONNECT(self):
            asked.append(self.path)
            self.begin(200, {})
            self.rfile.readline()
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\nsix-2.0")

    assert bakeoff("starter", name, "--must-haves=edits-code", "--out=starter.py")[0] == 0
    fetch = 'curl -sS --max-time 20 --proxytunnel --proxy "$HTTPS_PROXY" http://{}:443/'
    asked, server = [], vendor(steps(*map(fetch.format, ("pypi.org", "example.com")), {"summary": "Done."}))
    command = [sys.executable, "starter.py", "--repo={repo}", "--log={log}", "--test-command={test_command}"]
    with LoopbackServer(Index) as proxy:
        monkeypatch.setenv("https_proxy", proxy.url)
        Workbook(live=True).sweep("cases.csv", command=command, task="fix", budget_usd=5, allowed_host="pypi.org")
    assert asked == ["pypi.org:443"]
    assert ["six-2.0" in told.text for told in server.requests[-1].results[:2]] == [True, False]


@pytest.mark.thorough
def test_two_versions_of_a_program_and_an_sdk_are_compared_on_the_same_cases(team, monkeypatch):
    monkeypatch.setattr(contenders, "NAMED", {})
    contender("old", command=[sys.executable, "agent.py", "gemini"])
    dashboard = Workbook("old,codex").sweep("regression,flaky", task="fix", command=f"{sys.executable} agent.py chat")
    assert {(r.contender, r.case, r.score) for r in dashboard.records} == {
        (c, "regression", 1) for c in ("old", "codex", "program")
    }
    assert len(dashboard.paired().rows) == 3 and "left out of a fix: 1" in " ".join(dashboard.notices)
    with pytest.raises(InputError, match="either"):
        contender("both", "codex", command="true")


EXAMPLES = {
    "review-bot": ("claude", "untrusted-ci", "review", "review.py --repo {repo} --base {base}"),
    "upgrade-agent": (
        "codex",
        "edits-code",
        "upgrade",
        "upgrade.py --repo {repo} --requirement {requirement} --test-command {test_command}",
    ),
}


@pytest.fixture(params=EXAMPLES)
def agent(request, team, project, bakeoff):
    sdk, preset, task, command = EXAMPLES[request.param]
    shutil.copytree(ROOT / "examples" / request.param, team, dirs_exist_ok=True)
    assert bakeoff("starter", sdk, f"--must-haves={preset}", "--out=starter.py")[0] == 0
    project.commit("Repair", {"calc.py": "def add(a, b):\n    return a + b\n", "requirements.txt": "six==1\n"})
    cells = {"base": "HEAD^", "faulty_file": "calc.py"}
    upgrade = {"requirement": "six==2", "wanted": "six==2", "test_command": project.test_command}
    upgrade["setup_command"] = "cat requirements.txt"
    write_cases(project, **cells if task == "review" else upgrade)
    return preset, task, [sys.executable, *command.split()]


@pytest.mark.thorough
def test_an_example_is_swept_offline_and_live(agent, bakeoff, vendor, team):
    _, task, command = agent
    sweep = "sweep", "--cases=cases.csv", "--load=scoring.py", f"--task={task}"
    code, said, errors = bakeoff(*sweep, "--", *command)
    assert code == 0 and "100%" in said, said + errors
    wrong = {"files": ["README.md"], "review": "Hm."} if task == "review" else {"summary": "Done."}
    server = vendor(steps("echo 'raise SystemExit(1)' > calc.py; echo six==2 > requirements.txt", wrong))
    code, said, errors = bakeoff(*sweep, "--live", "--budget-usd=5", "--", *command)
    [record] = [
        r for path in team.glob("results/runs/*/run.json") if (r := json.loads(path.read_text()))["evidence"] == "live"
    ]
    assert (code, record["score"]) == (0, 0) and record["cost_usd"] > 0 and server.requests, said + errors
    assert task == "review" or (record["edit"]["files"], record["edit"]["tests_pass"]) == (
        ["calc.py", "requirements.txt"],
        False,
    )


@pytest.mark.thorough
def test_an_example_passes_the_check(agent, bakeoff):
    preset, _, command = agent
    values = {"{requirement}": "six", "{test_command}": "python -m pytest"}
    code, said, _ = bakeoff("check", f"--must-haves={preset}", "--", *(values.get(word, word) for word in command))
    assert code == 0, said


def test_only_plain_files_that_steer_nothing_are_copied_back(project, tmp_path):
    git(project.repo, "config", "core.hooksPath", "githooks")
    subprocess.run(["git", "clone", "--quiet", project.repo, copy := tmp_path / "copy"], check=True)
    keep_changes = changes_to(project.repo, copy)
    for name in ("calc.py", "new/é.py", "githooks/pre-commit", ".github/workflows/ci.yml", "docs/agents.md"):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_text("changed")
    (copy / "README.md").unlink()
    (copy / "key").symlink_to(project.log)
    git(copy, "config", "core.fsmonitor", f"touch {tmp_path}/ran")
    keep_changes()
    assert git(project.repo, "status", "--porcelain").split() == ["D", "README.md", "M", "calc.py", "??", "new/"]
    assert not (tmp_path / "ran").exists()


def test_what_the_agent_never_saw_is_not_overwritten(project, tmp_path, capsys):
    project.commit("Ignore", {".gitignore": "local.json\n"})
    subprocess.run(["git", "clone", "--quiet", project.repo, copy := tmp_path / "copy"], check=True)
    keep_changes = changes_to(project.repo, copy)
    # Two were never tracked, and three are edited while the agent works.
    mine = ("notes.txt", "local.json", "README.md", "calc.py", "test_calc.py")
    for name in mine:
        (project.repo / name).write_text("mine")
    for name in ("notes.txt", "local.json", "calc.py", ".gitignore", "new.py"):
        (copy / name).write_text("the agent's")
    (copy / "test_calc.py").unlink()
    keep_changes()
    assert [(project.repo / name).read_text() for name in (*mine, "new.py")] == [*["mine"] * 5, "the agent's"]
    assert capsys.readouterr().err.count("never saw") == 4


def test_hooks_that_the_users_own_settings_name_are_not_copied_back(project, tmp_path, monkeypatch):
    (tmp_path / ".gitconfig").write_text("[core]\nhooksPath = githooks\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / ".gitconfig"))
    subprocess.run(["git", "clone", "--quiet", project.repo, copy := tmp_path / "copy"], check=True)
    keep_changes = changes_to(project.repo, copy)
    # As a starter does, when it gives the SDK a fresh home.
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for folder in ("githooks", "other"):
        (copy / folder).mkdir()
        (copy / folder / "pre-commit").write_text("changed")
    keep_changes()
    assert git(project.repo, "status", "--porcelain").split() == ["??", "other/"]


def test_a_change_in_a_submodule_is_named_and_not_copied_back(project, tmp_path, capsys):
    subprocess.run(["git", "clone", "--quiet", project.repo, project.repo / "lib/inner"], check=True)
    project.commit("Add a submodule", {})
    copy_checkout(project.repo, copy := tmp_path / "copy")
    keep_changes = changes_to(project.repo, copy)
    for name in ("calc.py", "lib/inner/calc.py", "lib/inner/new.py"):
        (copy / name).write_text("changed")
    keep_changes()
    assert git(project.repo, "status", "--porcelain").split() == ["M", "calc.py"]
    assert capsys.readouterr().err.splitlines() == [f"Not copied back: 'lib/inner/{n}.py'" for n in ("calc", "new")]


def test_a_starter_that_cannot_edit_says_which_must_have_it_lacks(bakeoff):
    code, _, errors = bakeoff("starter", "cursor", "--must-haves=edits-code")
    assert code == 2 and "permissions.one-host-allowed" in errors
