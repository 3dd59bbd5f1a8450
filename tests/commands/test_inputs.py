"""Bad input is refused in one line, with exit code 2, before any agent starts and with nothing lost."""

import pytest
from support import ROOT

from bakeoff import InputError, Workbook, cli
from bakeoff.core import registry
from bakeoff.isolation.session import Session


@pytest.fixture
def refused(bakeoff, results, tmp_path, monkeypatch):
    def no_agent(*_, **__):
        raise AssertionError("an agent was started")

    monkeypatch.setattr(Session, "__enter__", no_agent)
    monkeypatch.setattr("papermill.execute_notebook", no_agent)
    monkeypatch.chdir(tmp_path)
    answers = {"triage": ["triage.json"], "check": ["check.html", "check.json", "check.xml"]}
    earlier = {*answers["triage"], *answers["check"], "runs.csv"}
    for name in earlier:
        (results.create().path / name).write_text("earlier")

    def check(arguments, advice, withdrawn=True):
        """The last answer of the same command goes, so that CI can't publish it. All else stays."""
        code, _, err = bakeoff(*arguments)
        assert (code, err.count("\n")) == (2, 1) and advice in err
        kept = {path.name for path in results.path.glob("*.*") if path.read_text() == "earlier"}
        assert kept == earlier - set(answers.get(arguments[0], ()) if arguments and withdrawn else ())

    return check


@pytest.mark.parametrize(
    ("option", "advice"),
    [
        ("--sdk=gemini", "choose from claude, codex, cursor"),
        ("--repo=.", "not a git repository"),
        ("--repo=nowhere", "no such folder"),
        ("--repo=shop/.git/refs", "not a git repository"),
        ("--log=missing.log", "missing.log"),
        ("--log=empty.log", "empty.log"),
        ("--log=shop", "shop"),
        ("--test-command= ", "Give the test command"),
        ("--commit=0123456", "'0123456'"),
        ("--live", "ANTHROPIC_API_KEY"),
        ("--timeout=0", "above 0"),
        ("--timeout=nan", "must be a number"),
        ("--max-turns=2.5", "whole number"),
        ("--audit=claude", "its own report"),
        ("--audit=gemini", "Unknown SDK"),
        ("--env=NOT_SET_ANYWHERE", "NOT_SET_ANYWHERE"),
        ("--prices=empty.log", "empty.log is empty"),
        ("--out=empty.log", "choose another folder"),
        ("--liv", "--help"),
    ],
)
def test_triage(refused, project, results, tmp_path, option, advice):
    (tmp_path / "empty.log").write_text(" \n")
    refused([*project.arguments("claude", results), option], advice, option not in ("--out=empty.log", "--liv"))


@pytest.mark.parametrize("command", ["probe --jobs=0", "sweep --repeats=0", "check --load=nothing.py -- true"])
def test_a_refused_command_leaves_no_earlier_junit_file(bakeoff, results, tmp_path, command):
    (junit := tmp_path / "junit.xml").write_text("11 passes")
    name, *rest = command.split()
    assert bakeoff(name, f"--junit={junit}", f"--out={results.path}", *rest)[0] == 2
    assert not junit.exists()


def test_an_interrupted_check_leaves_no_earlier_result(results, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("bakeoff.check.run.check", interrupt)
    (results.create().path / "check.xml").write_text("11 passes")
    with pytest.raises(KeyboardInterrupt):
        Workbook(out=results.path).check("true")
    assert not (results.path / "check.xml").exists()


def test_the_answer_of_a_run_in_progress_is_left_alone(refused, project, results):
    with results.exclusively():
        refused(project.arguments("claude", results), "Another bakeoff", withdrawn=False)


def test_a_commit_that_the_log_names_and_the_repository_lacks_is_not_replaced_by_head(refused, project, results):
    project.log.write_text(f"[command]/usr/bin/git log -1 --format=%H\n{'ab' * 20}\n{project.log.read_text()}")
    refused(project.arguments("claude", results), f"git fetch origin {'ab' * 20}")


@pytest.mark.parametrize(
    ("command", "advice"),
    [
        ("probe permissions.keys-hiden", "Did you mean permissions.keys-hidden?"),
        ("probe --sdks=claude,gemini", "'gemini'"),
        ("probe --sdks=", "No SDK chosen"),
        ("probe --live --sdks=cursor", "CURSOR_API_KEY and CURSOR_MODEL_ID"),
        ("probe --jobs=0", "at least 1"),
        ("sweep --live", "--budget-usd"),
        ("sweep --live --budget-usd=1", "ANTHROPIC_API_KEY"),
        ("sweep --budget-usd=-1", "above 0"),
        ("sweep --min-agreement=80", "at most 1"),
        ("sweep --repeats=0", "at least 1"),
        ("sweep --cases=missing.csv", "missing.csv"),
        ("sweep --cases=regresion", "regresion"),
        ("sweep --model=gpt-5.5", "one vendor"),
        ("check -- no-such-program", "There is no program"),
        ("check --load=nothing.py -- true", "nothing.py"),
        ("tested-commit missing.log --head=abc --event=push", "missing.log"),
        ("run 09_nothing", "01_triage"),
        ("run --live", "ANTHROPIC_API_KEY"),
        ("run --set=live=true", "Use --live"),
        ("run --set=colour=red", "'colour'"),
        ("run --set=case=regresion", "regresion"),
        ("run --set=repo=nowhere", "no such folder"),
        ("run --set=cases=missing.csv", "missing.csv"),
        ("run --set=must_haves=fast", "The presets are"),
        ("run --set=cache_hit_rate=80", "at most 1"),
        ("run --set=old=nowhere", "no findings"),
        ("report nowhere", "not a results folder"),
        ("report results", "no results"),
        ("diff baseline nowhere", "no findings"),
        ("excerpt missing.log", "missing.log"),
        ("init --sdk=gemini", "Unknown SDK"),
        ("", "COMMAND"),
    ],
)
def test_the_other_commands(refused, command, advice):
    refused(command.split(), advice)


def test_a_file_that_is_no_notebook(refused):
    refused(["run", ROOT / "README.md"], "not a notebook")


def test_a_key_cannot_be_passed_on_to_the_tests(refused, project, results, vendor):
    vendor()
    refused([*project.arguments("claude", results), "--env=ANTHROPIC_API_KEY"], "must not see it")


def test_in_place_never_checks_out_another_commit(refused, project, results):
    refused([*project.arguments("claude", results), "--in-place", f"--commit={project.culprit}"], "check out")


@pytest.mark.parametrize("live", ["maybe", "flase", 2, [False]])
def test_an_unclear_live_parameter_is_never_taken_for_true(live):
    with pytest.raises(InputError, match="true or false"):
        Workbook(live=live)


def test_doctor_names_credentials_and_never_shows_them(bakeoff, vendor):
    server = vendor()
    code, out, _ = bakeoff("doctor")
    assert code == 0 and "OPENAI_API_KEY" in out and "needs CURSOR_API_KEY" in out and server.key not in out


def test_the_help_names_each_sdk_as_it_has_to_be_typed(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    with pytest.raises(SystemExit):
        cli.main(["--help"])
    assert f"({', '.join(sorted(registry.known()))})" in capsys.readouterr().out
