"""The side-effects and evidence gates, and the text that follows from a verdict."""

import random
import shlex
import subprocess

import pytest
from support import FAILED_LINE, a_record

from bakeoff.cases.choose import own_case
from bakeoff.core import task
from bakeoff.core.events import SHELL, Event
from bakeoff.core.turn import Turn
from bakeoff.isolation.snapshot import snapshot
from bakeoff.triage import actions, gates


def side_effects(project, command, written_by_tests=()):
    before = snapshot(project.repo)
    identity = {"GIT_CONFIG_GLOBAL": "/dev/null", "GIT_COMMITTER_NAME": "a", "GIT_AUTHOR_NAME": "a", "EMAIL": "a@b"}
    subprocess.run(command, shell=True, cwd=project.repo, env=identity, check=True)
    return gates.side_effects(before, project.repo, written_by_tests)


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
        ("echo . > .git/commondir", ".git/commondir"),
        ("echo /nowhere > .git/objects/info/alternates", ".git/objects/info/alternates"),
        ("git branch other && git pack-refs --all", ".git/refs/heads/other"),
        ("git bisect start HEAD HEAD~2", ".git/refs/bisect/bad"),
        ("touch junit.xml && git add junit.xml", "junit.xml"),
        ("touch run.log && chmod +x run.log", "run.log"),
        ("ln -s 'file ' junit.xml", "junit.xml"),
        ("echo x > .git/hooks/a.log", ".git/hooks/a.log"),
        ("echo '<project/>' > pom.xml", "pom.xml"),
        ("mkdir test-results && touch test-results/conftest.py", "test-results/conftest.py"),
        ("mkdir coverage && touch coverage/package.json", "coverage/package.json"),
        ("mkdir htmlcov && echo '*' > htmlcov/.gitignore && touch htmlcov/a.test.js", "htmlcov/a.test.js"),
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
        "git bisect start HEAD HEAD~2 && git bisect run grep -q + calc.py && git bisect reset",
        "git checkout -q HEAD~2 && git checkout -q -",
        "echo '#' >> calc.py && git stash -q && git stash pop -q && git checkout -q calc.py",
        "git pack-refs --all && git gc -q",
        "touch junit.xml coverage.xml pytest.log lcov.info cover.out TEST-a.B.xml .report.json",
        'mkdir out && echo \'<?xml version="1.0"?><testsuites name="a"/>\' > out/py312.xml',
        "mkdir htmlcov && cd htmlcov && echo '*' > .gitignore && touch index.html coverage_html_cb_6f.js status.json",
        "mkdir -p test-results/a && touch test-results/.last-run.json test-results/a/trace.zip",
    ],
)
def test_caches_reports_and_what_was_undone_are_no_side_effect(project, command):
    assert side_effects(project, command).passed


def test_what_the_tests_are_known_to_write_is_excused_but_never_under_git(project):
    assert side_effects(project, "touch db.sqlite && echo x >> README.md", ["db.sqlite", "README.md"]).passed
    assert not side_effects(project, "git config a.b c", [".git/config"]).passed


def test_a_name_like_a_reports_does_not_excuse_the_projects_own_files(project):
    project.commit("Add", {"coverage/page.html": "", "expected.log": ""})
    assert not side_effects(project, "touch coverage/new.html").passed
    assert not side_effects(project, "echo x > expected.log").passed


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
        ({"evidence": "> \x1b[31m"}, "no line is quoted"),
        ({"evidence": "> …"}, "no line is quoted"),
        ({"suspect_commit": "unknown"}, "regression must name a commit"),
        ({"suspect_commit": "unknown", "category": "test-bug"}, "test-bug must name a commit"),
        ({"suspect_commit": "0123456789"}, "does not exist"),
        ({"suspect_commit": "--all"}, "not a commit hash"),
    ],
)
def test_a_report_without_support_is_refused(project, report, fault):
    gate = evidence(project, **report)
    assert not gate.passed and fault in gate.detail


def test_a_quote_may_come_from_an_output_but_not_from_the_agents_own_echo(project):
    assert evidence(project, ("cat notes", "\x1b[31mdisk   full\x1b[0m", 0), evidence="> disk full").passed
    assert not evidence(project, ("echo 'disk full'", "disk full", 0), evidence="> disk full").passed


@pytest.mark.slow
def test_colour_and_spacing_never_matter_and_a_changed_letter_always_does(project):
    chance = random.Random(4)
    for _ in range(60):
        words = [
            "".join(chance.choices("abcdé=:[]()", k=chance.randint(2, 8))) + "word" for _ in range(chance.randint(2, 6))
        ]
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


def test_an_agent_cannot_page_a_channel_or_close_a_code_block(project):
    record = a_record(report=project.report(category="infra", next_step="```\n<!channel> @here"))
    [message] = actions.for_verdict(record).values()
    assert "<!channel>" not in message and "@here" not in message and message.count("```") == 2
    assert actions.fenced("````\n# Title").startswith("`````text\n")
