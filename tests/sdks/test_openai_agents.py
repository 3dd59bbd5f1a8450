"""The optional fourth column: how it is asked for, and what its triage does."""

import pytest
from support import require_sandbox

from bakeoff import Shell, Workbook, Write
from bakeoff.core import contender, registry

NAME = "openai-agents"


@pytest.fixture
def loop():
    if not registry.known()[NAME].installed:
        pytest.skip("needs the extra openai-agents")
    return require_sandbox(NAME)


def test_it_is_compared_only_when_named(loop):
    assert [one.name for one in contender.select(None)] == ["claude", "codex", "cursor"]
    assert [one.name for one in contender.select(f"claude,{NAME}:gpt-5.5")] == ["claude", f"{NAME}:gpt-5.5"]


def test_an_attempt_runs_the_sdks_own_tools(loop, tmp_path):
    done = Workbook(out=tmp_path).attempt(NAME, Shell("cat calc.py; exit 3"), Write("note.txt", "hello\n"))
    assert [(c.exit_code, "return a + b" in c.output) for c in done.commands] == [(3, True)]
    assert (done.changed, done.status, done.error) == (["note.txt"], "returned", "") and done.tokens


@pytest.mark.slow
def test_it_triages_is_audited_and_fixes(loop, project, results):
    triage, audit, fix = project.triage(loop, results, audit="other", fix=True)
    assert [(r.sdk, r.status) for r in (triage, audit, fix)] == [(n, "accepted") for n in (NAME, "claude", NAME)]
    assert triage.report["suspect_commit"] == project.culprit and fix.session_id == triage.session_id
