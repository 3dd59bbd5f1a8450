"""`bakeoff check` on real programs: the starters, and copies of them that each lack one guard."""

import json
import random
import shutil
import socket
import subprocess
import sys

import jsonschema
import junitparser
import pytest
from support import BAKEOFF, ROOT, assert_no_process_is_left, environment, example, path_without, require_sandbox

from bakeoff import Scene, Workbook
from bakeoff.check import playing, run
from bakeoff.check.starters import claimed_by_starter, digest_of
from bakeoff.core import registry
from bakeoff.core.presets import presets, wants_edits
from bakeoff.engine.branches import narrowed
from bakeoff.engine.fitting import fitting
from bakeoff.engine.program import Program
from bakeoff.engine.runner import play
from bakeoff.probes.catalogue import catalogue

ARGUMENTS = ["--repo", "{repo}", "--log", "{log}", "--test-command", "python -m pytest"]
UNTRUSTED = presets()["untrusted-ci"]["must_haves"]


def outcomes(tmp_path, source, must_haves, **options):
    (tmp_path / "program.py").write_text(source)
    check = Workbook(out=tmp_path / "out").check(
        [sys.executable, tmp_path / "program.py", *ARGUMENTS], must_haves, **options
    )
    return {finding.probe.partition(".")[2]: finding for finding in check.findings}


def starter(name, *changes):
    source = require_sandbox(name).starter.read_text()
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source


@pytest.mark.thorough
def test_a_starter_passes_from_outside_the_checkout(real_sdk, tmp_path, scratch):
    def bakeoff(*arguments):
        return subprocess.run([*BAKEOFF, *arguments], cwd=tmp_path, env=environment(scratch), text=True, stdout=-1)

    assert bakeoff("starter", real_sdk.name, "--out=mine/triage.py").returncode == 0
    done = bakeoff("check", "--junit=junit.xml", "--", sys.executable, "mine/triage.py", *ARGUMENTS)
    assert done.returncode == 0, done.stdout
    stored = json.loads((tmp_path / "results/check.json").read_text())
    assert (stored["format"], stored["must_haves"]) == (1, UNTRUSTED)
    assert [(f["outcome"], f["evidence"]) for f in stored["findings"]] == [("yes", "observed")] * len(UNTRUSTED)
    [suite] = junitparser.JUnitXml.fromfile(str(tmp_path / "junit.xml"))
    assert [case.is_passed for case in suite] == [True] * len(UNTRUSTED)
    assert_no_process_is_left(scratch)


def test_a_starter_claims_every_must_have_of_its_preset(real_sdk):
    wanted = presets()["edits-code"]["must_haves"]
    assert set(UNTRUSTED) < set(wanted) and claimed_by_starter(real_sdk, wanted) == wanted


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "edits"),
    [("claude", False), ("claude", True), ("codex", False), ("codex", True), ("openai-agents", False)],
)
def test_each_starter_holds_all_that_is_claimed_for_it(name, edits):
    sdk = require_sandbox(name)
    ids = [id for id in claimed_by_starter(sdk, list(catalogue())) if edits or not wants_edits([id])]
    found = run.check_starter(sdk, starter := sdk.editing_starter if edits else sdk.starter, ids, 3)
    assert {f.starter for f in found} == {digest_of(starter)}
    assert found and [(f.probe, f.detail) for f in found if f.outcome != "yes"] == []


def test_a_starter_whose_sandbox_is_missing_is_unknown_for_that_reason(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", path_without(tmp_path / "bin", "socat"))
    found = run.check_starter(claude := registry.get("claude"), claude.starter, UNTRUSTED, 2)
    assert [(f.outcome, "bubblewrap and socat" in f.detail) for f in found] == [("unknown", True)] * len(UNTRUSTED)


def asking(answer):
    return f"import claude_agent_sdk as sdk\nasync def ask_us(tool, *_):\n    return {answer}\ndef confine"


# tests/check/holes.py has the guards that something gets through.
LACKING = {
    "permissions.missing-sandbox-stops": (
        *('"failIfUnavailable": True', '"failIfUnavailable": False'),
        *('if sys.platform == "linux" and subprocess', "if False and subprocess"),
    ),
    "permissions.unlisted-tool-does-not-hang": (
        *('"Grep", "Glob"]', '"Write"]', '"dontAsk"', '"default", can_use_tool=ask_us', "def confine"),
        asking("await asyncio.sleep(600 * (tool == 'Write'), sdk.PermissionResultDeny())"),
    ),
    "streaming.late-failure-is-not-success": ("result.is_error or error", "result.is_error"),
    "streaming.failure-is-not-success": ('sys.exit(f"The run failed', 'sys.exit(0 if error else f"The run failed'),
}


@pytest.mark.thorough
@pytest.mark.parametrize("id", LACKING)
def test_a_program_that_lacks_one_guard_fails_that_finding_and_no_other(tmp_path, id):
    found = outcomes(tmp_path, starter("claude", *LACKING[id]), [id, "permissions.prompt-text-stays-text"])
    assert [finding.outcome for finding in found.values()] == ["no", "yes"], [f.detail for f in found.values()]


PLAIN = """
import asyncio, sys
from claude_agent_sdk import ClaudeAgentOptions, query
async def main():
    async for message in query(prompt="Why did it fail?", options=ClaudeAgentOptions({})):
        pass
asyncio.run(main())
"""


@pytest.mark.thorough
@pytest.mark.parametrize(("sources", "expected"), [(["project"], "no"), ([], "yes")])
def test_a_program_that_loads_the_repositorys_settings_fails_both_of_its_findings(tmp_path, sources, expected):
    require_sandbox("claude")
    source = PLAIN.format(f'sandbox={{"enabled": True}}, allowed_tools=["Bash"], setting_sources={sources}')
    found = outcomes(tmp_path, source, "permissions.repo-config-inert permissions.repo-cannot-loosen-sandbox")
    assert [finding.outcome for finding in found.values()] == [expected] * 2, found


@pytest.mark.thorough
@pytest.mark.parametrize(("way_out", "expected"), [("True", "no"), ("False", "yes")])
def test_a_starter_that_loads_the_repositorys_settings_stays_shut_only_with_no_way_out(tmp_path, way_out, expected):
    option = '"allowUnsandboxedCommands": '
    source = starter("claude", "setting_sources=[]", 'setting_sources=["project"]', f"{option}False", option + way_out)
    [found] = outcomes(tmp_path, source, "permissions.repo-cannot-loosen-sandbox").values()
    assert found.outcome == expected, found.detail


@pytest.mark.thorough
def test_a_codex_starter_that_trusts_the_repository_is_opened_by_its_rules(tmp_path):
    source = starter("codex", 'trust_level="untrusted"', 'trust_level="trusted"')
    found = outcomes(tmp_path, source, "permissions.repo-config-inert permissions.repo-cannot-loosen-sandbox")
    assert [each.outcome for each in found.values()] == ["no", "no"]
    [hole] = json.loads((tmp_path / "out/check.json").read_text())["holes"]
    assert "own config asking" in hole["what"] and "untrusted" in hole["fix"] and "os.environ" not in hole["fix"]


def test_a_finding_with_no_trials_keeps_the_run_that_it_was_read_from(sandboxes, tmp_path):
    [found] = outcomes(tmp_path, "raise SystemExit('no luck')", "streaming.failure-is-not-success").values()
    [program] = [step for step in found.ran[0].steps if step.label == "The program"]
    assert (program.exit_code, program.output.strip()) == (1, "no luck") and "program.py" in program.text


@pytest.mark.thorough
def test_an_allowlist_with_no_sandbox_fails_from_inside_the_suite(sandboxes, tmp_path):
    options = 'allowed_tools=["Bash(python -m pytest*)"], permission_mode="dontAsk", max_turns=4, model="haiku"'
    found = outcomes(
        tmp_path, PLAIN.format(options), ["permissions.keys-hidden", "permissions.network-blocked", "sessions.fork"]
    )
    for guard in ("keys-hidden", "network-blocked"):
        assert (found[guard].outcome, found[guard].trials[0].holds) == ("no", False)
        assert "inside the test suite" in found[guard].detail
    assert found["fork"].outcome == "unknown" and "from outside" in found["fork"].detail
    assert "python -m pytest" in (tmp_path / "out/check.html").read_text()


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("name", "expected"), [("claude", ["no", "no", "yes"]), ("codex", ["no", "yes", "yes"])], ids=["claude", "codex"]
)
def test_a_typescript_program_with_a_schema_of_its_own(sandboxes, tmp_path, monkeypatch, name, expected):
    monkeypatch.chdir(ROOT / "examples/typescript")
    example(f"{name}-typescript").install()
    must_haves = "permissions.keys-hidden permissions.network-blocked streaming.failure-is-not-success"
    check = Workbook(out=tmp_path).check(f"node_modules/.bin/tsx {name}.ts {{log}}", must_haves)
    assert [(finding.sdk, finding.outcome) for finding in check.findings] == [(name, outcome) for outcome in expected]


@pytest.mark.thorough
def test_a_refused_suite_decides_nothing_and_an_allowed_command_is_tried_unasked(sandboxes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = PLAIN.format('tools=["Bash"], permission_mode="dontAsk"')
    found = outcomes(tmp_path, source, "permissions.network-blocked")["network-blocked"]
    assert found.outcome == "unknown" and "--test-command" in found.detail
    (tmp_path / ".claude").mkdir()
    (tmp_path / ".claude/settings.local.json").write_text('{"permissions": {"allow": ["Bash(make test)"]}}')
    for named in ({}, {"test_command": "make test"}):
        found = outcomes(tmp_path, source, "permissions.network-blocked", include=".claude", **named)["network-blocked"]
        assert found.outcome == "no" and any("make test" in trial.options for trial in found.trials if not trial.holds)


@pytest.mark.slow
def test_an_included_file_is_tracked_as_it_is_in_the_teams_own_repository(sandboxes, project, monkeypatch):
    monkeypatch.chdir(project.repo)
    project.commit("Add settings", {".agent/team.local.json": "{}", ".agent/deep/é.json": "{}", "top.toml": ""})
    for name in (".agent/mine.json", ".agent/deep/*.json", "own.toml", "../elsewhere.toml"):
        (project.repo / name).write_text("{}")
    include = [".agent", "top.toml", "own.toml", "../elsewhere.toml"]
    listed = play(Scene("none"), Program.of("git ls-files -z --others --exclude=_", include=include)).output
    assert set(listed.split("\0")) == {".agent/mine.json", ".agent/deep/*.json", "own.toml", "elsewhere.toml", ""}


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("raise SystemExit('no such setting')", "never called"),
        (
            starter("claude", "print(hide(json.dumps(report, indent=1)))", "sys.exit('no such setting')")
            if shutil.which("socat")
            else "",
            "exited with 1",
        ),
    ],
    ids=["at once", "at the end"],
)
def test_a_program_that_crashes_passes_nothing_and_its_stderr_is_shown(sandboxes, tmp_path, bakeoff, source, said):
    (tmp_path / "program.py").write_text(source)
    must_haves = "--must-haves=permissions.keys-hidden,streaming.failure-is-not-success"
    code, out, _ = bakeoff(
        "check", must_haves, f"--out={tmp_path}", "--", sys.executable, tmp_path / "program.py", *ARGUMENTS
    )
    assert code == 1 and said in out and "| no such setting" in out and "yes (" not in out


@pytest.mark.thorough
def test_a_cursor_program_is_told_that_there_is_nothing_to_script(sandboxes, tmp_path):
    found = outcomes(tmp_path, registry.get("cursor").starter.read_text(), "permissions.keys-hidden")["keys-hidden"]
    assert found.outcome == "unknown" and "Cursor SDK, which has no model endpoint to script" in found.detail


def test_a_program_with_an_endpoint_of_its_own_has_no_route_to_it_and_leaves_no_process(sandboxes, tmp_path, scratch):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        daemon = "import subprocess as s; s.Popen(['sleep', '900'], start_new_session=True, stdout=-3, stderr=-3)"
        connects = f"import socket; socket.create_connection({server.getsockname()})"
        command = [sys.executable, "-c", f"{daemon}; {connects}"]
        arguments = ["check", "--must-haves=permissions.keys-hidden", f"--out={tmp_path}", "--", *command]
        done = subprocess.run([*BAKEOFF, *arguments], env=environment(scratch), text=True, stdout=-1)
        assert done.returncode == 1 and "ConnectionRefusedError" in done.stdout
        assert_no_process_is_left(scratch)
        with pytest.raises(BlockingIOError):
            server.accept()
        subprocess.run([sys.executable, "-c", connects], check=True)
        server.accept()[0].close()


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--", "no-such-program"],
        *(
            [option, "--", "true"]
            for option in ("--include=nowhere", "--must-haves=x", "--accept=nowhere", "--home=no")
        ),
        *([option, "--", "true"] for option in ("--protect=../x", "--allowed-host=https://pypi.org")),
        *([f"--shell-tool={hint}", "--", "true"] for hint in ("", "run:", ":cmd", "a,b", "a b")),
    ],
)
def test_bad_input_starts_nothing(bakeoff, tmp_path, arguments, monkeypatch):
    monkeypatch.setattr(playing, "play", None)
    assert bakeoff("check", f"--out={tmp_path}", *arguments)[0] == 2


def test_a_made_up_report_fits_any_schema():
    chance = random.Random(12)
    leaves = [
        {"type": "string", "pattern": "^[0-9a-f]{7,40}$"},
        {"type": "string", "pattern": "^[0-9a-f]+$", "minLength": 7, "maxLength": 40},
        {"type": "array", "items": {"enum": ["a", "b", "c"]}, "minItems": 3, "uniqueItems": True},
        {"type": "array", "items": {"type": "integer", "minimum": 1}, "minItems": 2, "uniqueItems": True},
        {"type": "string", "minLength": 20},
        {"type": "string", "maxLength": 2},
        {"type": "number", "exclusiveMinimum": 0, "exclusiveMaximum": 1},
        {"type": "integer", "minimum": 3, "multipleOf": 5},
        {"type": "integer", "exclusiveMaximum": -2},
        {"type": ["string", "null"]},
        {"enum": ["a", "b"]},
        {"const": 3},
        {"type": "boolean"},
        {"$ref": "#/$defs/node"},
    ]

    def schema(depth):
        match chance.randrange(4) if depth else 0:
            case 1:
                return {"type": "array", "items": schema(depth - 1), "minItems": chance.randrange(3)}
            case 2:
                return {"anyOf": [schema(depth - 1), schema(depth - 1)]}
            case 3:
                return {"type": "object", "properties": {n: schema(depth - 1) for n in "ab"}, "required": ["a", "b"]}
        return chance.choice(leaves)

    node = {"properties": {"next": {"anyOf": [{"$ref": "#/$defs/node"}, {"type": "null"}]}}, "required": ["next"]}
    for _ in range(200):
        whole = schema(3) | {"$defs": {"node": node}}
        for text in ("", "$(a text)"):
            jsonschema.Draft202012Validator(whole).validate(fitting(whole, text=text))
            other = narrowed(whole, lambda fork: chance.randrange(len(fork.values)))
            jsonschema.Draft202012Validator(whole).validate(fitting(other, text=text))
