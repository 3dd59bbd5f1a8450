"""Where a repository's code can't be confined, it does not run."""

import os
import shutil
from dataclasses import replace

import pytest
from support import require_sandbox

from bakeoff.cases.choose import golden_case, own_case
from bakeoff.core import contender, registry
from bakeoff.core.contender import Contender
from bakeoff.core.errors import InputError
from bakeoff.isolation import sandbox
from bakeoff.triage import exposure, flow
from bakeoff.triage.settings import Settings
from bakeoff.triage.site import clean_site


@pytest.fixture
def no_namespaces(monkeypatch):
    monkeypatch.setattr(sandbox, "_working_bubblewrap", lambda path: None)
    monkeypatch.setattr(sandbox, "bubblewrap_failure", lambda program: "there are no user namespaces")


@pytest.mark.thorough
def test_a_repository_runs_bare_only_if_the_user_says_so(no_namespaces, project, results, bakeoff, tmp_path):
    arguments = [*project.arguments("cursor", results), f"--setup-command=touch {tmp_path}/ran"]
    code, _, err = bakeoff(*arguments)
    assert code == 2 and "there are no user namespaces" in err and "--no-sandbox" in err
    assert not (tmp_path / "ran").exists() and not list(results.records())
    code, _, err = bakeoff(*arguments, "--no-sandbox")
    [record] = results.records()
    assert code == 0 and "without a sandbox" in err.splitlines()[0] and "your files" in record.notes[0]
    assert (tmp_path / "ran").exists() and record.verification.result == "confirmed"


def test_a_caller_that_checks_nothing_is_refused_too(no_namespaces, project, results):
    """As a Dask worker is, whose machine is not the one that was checked."""
    with pytest.raises(InputError, match="--no-sandbox"):
        project.triage(registry.get("cursor"), results)
    case = own_case(project.repo, project.log, "true")
    with pytest.raises(InputError, match="--no-sandbox"), clean_site(case, case.commit, {}, 60):
        pass
    with clean_site(replace(case, no_sandbox=True), case.commit, {}, 60) as site:
        assert site.run_tests(60).passed


def test_a_golden_case_runs_anywhere_unless_a_real_model_writes_the_commands(no_namespaces, results, vendor):
    case = golden_case("regression")
    flow.check([contender.get("claude")], Settings(), case)
    with clean_site(case, case.commit, {}, 60) as site:
        assert site.run("true", 60).exit_code == 0
    server = vendor()
    with pytest.raises(InputError, match="--no-sandbox"):
        flow.triage(contender.get("claude"), case, Settings(live=True), results)
    assert not server.requests


def test_doctor_says_what_will_be_refused(no_namespaces, bakeoff):
    assert "Only the golden cases run" in bakeoff("doctor")[1]


def test_doctor_tries_a_sandbox_inside_a_sandbox(bakeoff, tmp_path, monkeypatch):
    if sandbox.nesting_failure() or not (real := shutil.which("bwrap")):
        pytest.skip("needs the package bubblewrap, and nested user namespaces")
    assert "Inside another sandbox" not in bakeoff("doctor")[1]
    refuse = "echo 'bwrap: No permissions to create new namespace' >&2; exit 1"
    (tmp_path / "bwrap").write_text(f'#!/bin/sh\nif [ "$INSIDE" ]; then {refuse}; fi\nINSIDE=1 exec {real} "$@"\n')
    (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    out = bakeoff("doctor")[1]
    assert not sandbox.unavailable() and "Inside another sandbox" in out and "bwrap-userns-restrict" in out


def as_loaded(**changes):
    """Claude, as if it came from a file of the user's."""
    claude = require_sandbox("claude")
    sdk = type("Loaded", (type(claude),), {"folder": None, "path": claude.path, **changes})()
    return Contender("loaded", sdk)


def without_its_sandbox(options):
    options.sandbox = None
    return options


@pytest.mark.slow
def test_the_users_own_sdk_or_options_must_be_seen_to_confine():
    loaded = as_loaded()
    exposure.require([loaded], Settings(), golden=False)
    loosened = replace(contender.get("claude"), recipe=without_its_sandbox)
    with pytest.raises(InputError, match="reached files outside the clone, the network, the model's key"):
        exposure.require([loosened], Settings(), golden=False)
    exposure.require([loosened], Settings(no_sandbox=True), golden=False)

    def bare(self, task, session_id=None):
        return loaded.sdk.triage(replace(task, adjust=without_its_sandbox), session_id)

    with pytest.raises(InputError, match="a trial command reached"):
        exposure.require([as_loaded(triage=bare)], Settings(), golden=False)


def test_a_loaded_sdk_with_a_stand_in_offline_is_refused_live():
    with pytest.raises(InputError, match="can't be tried"):
        exposure.require([as_loaded(offline_evidence="simulated")], Settings(live=True), golden=False)
