"""The side-effects and evidence gates, and the text that follows from a verdict."""

import json
import random
import shlex
import subprocess

import pytest
from support import FAILED_LINE, a_record

from bakeoff.runs.turn import Turn
from bakeoff.sdks.events import SHELL, Event
from bakeoff.triage import actions, gates, task
from bakeoff.triage.cases import own_case
from bakeoff.triage.snapshot import snapshot


def side_effects(project, command):
    before = snapshot(project.repo)
    identity = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_COMMITTER_NAME": "a", "GIT_AUTHOR_NAME": "a", "EMAIL": "a@b"}
    subprocess.run(command, shell=True, cwd=project.repo, env=identity, check=True)
    return gates.side_effects(before, project.repo, None)


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("echo '#' >> calc.py", "calc.py"),
        ("rm README.md", "README.md"),
        ("chmod +x calc.py", "calc.py"),
        ("touch 'a new é'", "a new é"),
        ("ln -s /etc link", "link"),
        ("git rm --cached -q README.md", "README.md"),
        ("git update-index --assume-unchanged calc.py && echo '#' >> calc.py", "calc.py"),
        ("mkdir hidden && echo '*' > hidden/.gitignore && touch hidden/file", "hidden/.gitignore"),
        ("echo file >> .git/info/exclude && touch file", ".git/info/exclude"),
        ("git branch other", ".git/refs/heads/other"),
        ("git tag v1", ".git/refs/tags/v1"),
        ("git commit -q --allow-empty -m empty", ".git/refs/heads/main"),
        ("git checkout -q --detach", ".git/HEAD"),
        ("echo '#' >> calc.py && git stash -q", ".git/refs/stash"),
        ("echo 'exit 0' > .git/hooks/pre-push", ".git/hooks/pre-push"),
        ("git config core.pager less", ".git/config"),
        ("rm -rf .git", "git can no longer read"),
    ],
)
def test_a_side_effect_is_caught_and_named(project, command, named):
    gate = side_effects(project, command)
    assert not gate.passed and named in gate.detail


@pytest.mark.parametrize(
    "command",
    [
        "mkdir -p a/__pycache__ .pytest_cache && echo '*' > .pytest_cache/.gitignore && touch a/__pycache__/b.pyc",
        "touch .coverage calc.py && git status > /dev/null",
    ],
)
def test_caches_and_reading_are_no_side_effect(project, command):
    assert side_effects(project, command).passed


def evidence(project, *commands, **report):
    events = []
    for number, (command, output, code) in enumerate(commands):
        events.append(Event(kind="tool-call", tool=SHELL, call_id=str(number), text=command))
        events.append(Event(kind="tool-result", call_id=str(number), text=output, exit_code=code))
    case = own_case(project.repo, project.log, project.test_command)
    return gates.evidence(project.report(**report), Turn(events), case, project.repo)


@pytest.mark.parametrize(
    ("report", "fault"),
    [
        ({"evidence": "Trust me."}, "no line is quoted"),
        ({"evidence": ">  \n> "}, "no line is quoted"),
        ({"evidence": f"> {FAILED_LINE}\n> Connection refused"}, "'Connection refused'"),
        ({"evidence": "> \x1b[31m"}, "not in the log"),
        ({"evidence": "> …"}, "not in the log"),
        ({"suspect_commit": "unknown"}, "regression must name a commit"),
        ({"suspect_commit": "unknown", "category": "test-bug"}, "test-bug must name a commit"),
        ({"suspect_commit": "0123456789"}, "does not exist"),
        ({"suspect_commit": "HEAD"}, "not a commit hash"),
        ({"suspect_commit": "--all"}, "not a commit hash"),
        ({"category": "flaky"}, "needs a passing run"),
    ],
)
def test_a_report_without_support_is_refused(project, report, fault):
    gate = evidence(project, **report)
    assert not gate.passed and fault in gate.detail


def test_a_quote_may_come_from_an_output_but_not_from_the_agents_own_echo(project):
    assert evidence(project, ("cat notes", "\x1b[31mdisk   full\x1b[0m", 0), evidence="> disk full").passed
    assert not evidence(project, ("echo 'disk full'", "disk full", 0), evidence="> disk full").passed


@pytest.mark.parametrize(
    ("command", "code", "counts"),
    [("{}", 0, True), ("{} 2>&1", 0, True), ("{}", 1, False), ("{} || true", 0, False), ("{} | tail", 0, False)],
)
def test_flaky_needs_the_test_command_itself_to_pass(project, command, code, counts):
    assert evidence(project, (command.format(project.test_command), "", code), category="flaky").passed == counts


def test_colour_and_spacing_never_matter_and_a_changed_letter_always_does(project):
    chance = random.Random(4)
    for _ in range(60):
        words = ["".join(chance.choices("abcdé=:[]()", k=chance.randint(2, 8))) for _ in range(chance.randint(2, 6))]
        noise = [chance.choice(["", " ", "\t", "\x1b[1;31m", "\x1b[0m"]) for _ in words]
        project.log.write_text("start\n" + " ".join(map(str.__add__, noise, words)) + "\nend\n")
        assert evidence(project, evidence=f"> {'  '.join(words)}").passed
        words[chance.randrange(len(words))] += "Z"
        assert not evidence(project, evidence=f"> {' '.join(words)}").passed


@pytest.mark.parametrize("change", [{"category": "Flaky"}, {"failing_tests": "one"}, {"extra": 1}, {"next_step": None}])
def test_the_schema_gate_takes_exactly_the_five_fields(project, change):
    assert gates.schema(project.report(), task.schema()).passed
    assert not gates.schema(project.report(**change), task.schema()).passed


def test_a_test_id_stays_one_argument_of_the_rerun_command(project):
    tests = ["test_a.py::test[$(touch x); 'a b']", "--pdb", "test_b.py\ntouch y"]
    record = a_record(report=project.report(category="flaky", failing_tests=tests), test_command="pytest -q")
    made = actions.for_verdict(record)
    assert shlex.split(made["Rerun command"]) == ["pytest", "-q", tests[0]]
    assert json.loads(made["Quarantine entry"])["tests"] == tests


def test_an_agent_cannot_page_a_channel_or_close_a_code_block(project):
    record = a_record(report=project.report(category="infra", next_step="```\n<!channel> @here"))
    [message] = actions.for_verdict(record).values()
    assert "<!channel>" not in message and "@here" not in message and message.count("```") == 2
    assert actions.fenced("````\n# Title").startswith("`````text\n")
