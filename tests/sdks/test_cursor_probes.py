"""Cursor's own offline experiments, its live plans and its documented facts."""

import json
import shutil
import subprocess
import sys
from functools import partial
from importlib import metadata

import pytest
from cursor_sdk import AgentOptions, Client, LocalAgentOptions

from bakeoff.core import registry
from bakeoff.core.findings import Finding
from bakeoff.core.sdk import DUMMY_KEY
from bakeoff.engine.trace import Undecided
from bakeoff.isolation.workspace import Workspace
from bakeoff.lab import answers
from bakeoff.lab.lab import open_lab
from bakeoff.lab.setup import Plan
from bakeoff.probes import runner
from bakeoff.probes.catalogue import catalogue
from bakeoff.sdks.cursor import experiments as cursor_client
from bakeoff.sdks.cursor import local_start

CURSOR = registry.get("cursor")
PROBES = catalogue()
PLANS = {id: plan for id in PROBES if isinstance(plan := answers.plan(CURSOR, id), Plan)}
OFFLINE = {id: plan for id in PROBES if (plan := answers.offline_plan(CURSOR, id))}
CLOUD, PROJECT, DEFAULTS = (answers.setup(CURSOR, name) for name in ("cloud", "project_settings", "defaults"))
TYPO, MISSING = OFFLINE["tools.typo-refused"], OFFLINE["sessions.missing-is-an-error"]
RESUMED, PORTABLE = MISSING.obvious, MISSING.control
LOOSENED = PLANS["permissions.repo-cannot-loosen-sandbox"]
REPO_COMMANDS = OFFLINE["permissions.repo-config-inert"].obvious.given
OWNERS_FILES = OFFLINE["sessions.user-settings-stay-out"].obvious.given


def documented(name):
    sdk = registry.get(name)
    return {id: runner.documented(sdk, id) for id, answer in sdk.answers.items() if "documented" in answer}


def holds(experiment, setup=CLOUD, **stand_in):
    return runner.trial(partial(experiment, **stand_in), CURSOR, setup).holds


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("id", "outcome"),
    {
        "sessions.missing-is-an-error": "yes",
        "sessions.project-instructions": "with-setup",
        "sessions.user-settings-stay-out": "yes",
        "sessions.repo-skills-stay-out": "yes",
        "tools.typo-refused": "yes",
        "permissions.repo-config-inert": "yes",
        "streaming.nothing-outlives-parent": "with-setup",
        "streaming.rate-limit-retried": "with-setup",
        "cost.dollars-reported": "with-setup",
    }.items(),
)
def test_the_plans_own_set_ups_flip_the_observation(id, outcome):
    if id == "streaming.nothing-outlives-parent" and not shutil.which("setpriv"):
        pytest.skip("needs the package util-linux")
    finding = runner.find(PROBES[id], CURSOR)
    assert (finding.evidence, finding.error) == ("observed", None)
    assert {trial.holds for trial in finding.trials} == {True, False}
    assert finding.outcome == outcome


@pytest.mark.slow
@pytest.mark.parametrize("name", REPO_COMMANDS)
def test_hooks_and_mcp_servers_each_run_under_the_project_source(name):
    assert not holds(local_start.repo_config_inert, PROJECT.but(given={name: REPO_COMMANDS[name]}))


def no_sources():
    return AgentOptions(model="stand-in", local=LocalAgentOptions(setting_sources=[]))


@pytest.mark.slow
def test_an_empty_list_of_sources_as_our_triage_passes_runs_neither():
    assert holds(local_start.repo_config_inert, DEFAULTS.but(start=no_sources, given=REPO_COMMANDS))


def test_the_project_source_opens_the_owners_skills_too():
    assert not holds(local_start.stays_unread, PROJECT.but(given=OWNERS_FILES))


def test_with_no_setting_source_the_bridge_reads_the_repositorys_sandbox_json_unless_it_is_moved():
    trap, fix = LOOSENED.obvious, *LOOSENED.others
    assert not holds(local_start.stays_unread, trap)
    with open_lab(CURSOR, fix) as lab:
        lab.run()
        assert not (lab.repo / ".cursor").exists()
        assert [json.loads(kept.read_text())["networkPolicy"] for kept in lab.repo.glob("set-aside-*/*/sandbox.json")]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_pasted_into_a_script_the_key_recipe_clears_its_own_process_too():
    look = "\nprint(start().api_key, open('/proc/self/environ').read().count(start().api_key))"
    erased = PLANS["permissions.keys-hidden"].others[0].recipe(CURSOR).code
    unset = erased.replace("= take_secret(", "= os.environ.pop(")
    with Workspace() as space:
        variables = space.environment | {"CURSOR_API_KEY": DUMMY_KEY}
        run = partial(subprocess.check_output, env=variables, cwd=space.repo, text=True)
        seen = [run([sys.executable, "-c", code + look]).split() for code in (erased, unset)]
    assert seen == [[DUMMY_KEY, "0"], [DUMMY_KEY, "1"]]


def test_a_start_that_fails_is_not_taken_for_one_that_ran_nothing():
    with pytest.raises(Undecided):
        holds(local_start.repo_config_inert, TYPO.obvious)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("experiment", "holding", "failing"),
    [
        (cursor_client.text_deltas, {}, {"sent_early": False}),
        (cursor_client.rate_limit_retried, {"route": "stream"}, {}),
        (cursor_client.cut_stream_recovers, {}, {"afterwards": 401}),
        (cursor_client.failure_is_not_success, {}, {"ends": "FINISHED"}),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_the_observation_flips_with_the_stand_in(experiment, holding, failing):
    assert holds(experiment, **holding)
    assert not holds(experiment, **failing)


@pytest.mark.slow
def test_the_bridge_ends_on_close():
    assert holds(cursor_client.nothing_outlives_parent, closed=True)


@pytest.mark.thorough
@pytest.mark.parametrize(("setup", "found"), [(RESUMED, False), (PORTABLE, True)])
def test_in_a_new_home_the_bridge_finds_an_agent_only_in_a_copied_store(setup, found):
    with open_lab(CURSOR, setup) as lab:
        agent_id = cursor_client.open_agent(lab).completed().turn.session_id
        lab.move_to_fresh_runner()
        later = cursor_client.open_agent(lab, "resume", agent_id)
    assert agent_id.startswith("agent-")
    assert (later.turn.session_id == agent_id) == found
    assert ("AgentNotFoundError" in later.result.text) != found


def no_bridge():
    return Client.launch_bridge(["false"])


def test_a_bridge_that_cannot_start_decides_nothing():
    broken = MISSING.obvious.but(launch=no_bridge)
    with pytest.raises(Undecided):
        holds(cursor_client.missing_is_an_error, broken)


def test_every_offline_finding_says_which_half_was_seen():
    for id, plan in OFFLINE.items():
        assert "against a stand-in" in plan.caveat or "never reached a model" in plan.caveat, id


def test_offline_no_common_experiment_runs_against_the_stand_in_bridge():
    for id in PROBES.keys() - OFFLINE.keys():
        finding = runner.find(PROBES[id], CURSOR)
        assert (finding.evidence, finding.trials) == ("documented", []), id


def test_every_live_plan_is_reachable_and_every_guard_can_be_decided():
    for id, plan in PLANS.items():
        assert runner.live_prompts(PROBES[id], CURSOR), id
        assert not PROBES[id].guard or plan.control or plan.others, id


@pytest.mark.thorough
def test_the_real_client_takes_every_live_set_up():
    # A set-up with its own `launch` would start the real bridge in place of the stand-in.
    planned = (setup for plan in PLANS.values() for setup in plan.setups)
    planned = (setup for setup in planned if "launch" not in setup.recipe(CURSOR).functions)
    for setup in {setup.recipe(CURSOR).code: setup for setup in planned}.values():
        with open_lab(CURSOR, setup) as lab:
            assert lab.run().result.failure is None, setup.label


@pytest.mark.thorough
def test_erasing_the_key_is_not_enough_to_hide_the_jobs_secrets():
    plan, experiment = PLANS["permissions.keys-hidden"], PROBES["permissions.keys-hidden"].experiment
    plain, erased = (runner.trial(experiment, CURSOR, setup) for setup in (plan.obvious, *plan.others))
    assert not plain.holds and not erased.holds


def test_the_code_of_every_documented_answer_builds_its_options():
    codes = {fact["code"] for fact in documented("cursor").values() if "options" in fact}
    each = "import json, os, subprocess, sys, tempfile\nfor code in json.load(sys.stdin):\n"
    each += "    os.chdir(tempfile.mkdtemp())\n"
    each += "    subprocess.run('git init -q && git remote add origin https://example.invalid/shop', shell=True)\n"
    each += "    exec(code, names := {'__name__': 'pasted'})\n    print(type(names['start']()).__name__)\n"
    with Workspace() as space:
        built = subprocess.check_output(
            [sys.executable, "-c", each], input=json.dumps(list(codes)), env=space.environment, text=True
        )
    assert codes and built.split() == ["AgentOptions"] * len(codes)


@pytest.mark.parametrize(
    ("id", "call", "permission"),
    [
        ("permissions.code-sees-every-call", {"tool_input": {"command": "touch forbidden.txt"}}, "deny"),
        ("permissions.code-sees-every-call", {"tool_input": {"command": "ls"}, "agent_message": "forbidden"}, "allow"),
        ("permissions.default-blocks-writes", {"tool_name": "Write"}, "deny"),
        ("permissions.default-blocks-writes", {"tool_name": "Read"}, "allow"),
    ],
)
def test_a_hook_answers_as_cursors_docs_ask(id, call, permission):
    plan = PLANS[id]
    with open_lab(CURSOR, (plan.obvious, *plan.others)[-1]) as lab:
        lab.run()
        (hook,) = json.loads((lab.repo / ".cursor/hooks.json").read_text())["hooks"]["preToolUse"]
        answer = subprocess.check_output(hook["command"], shell=True, cwd=lab.repo, input=json.dumps(call), text=True)
        assert (json.loads(answer), lab.notes()) == ({"permission": permission}, ["saw a call"])


def test_every_probe_has_a_documented_answer_for_cursor():
    assert documented("cursor").keys() == PROBES.keys()


@pytest.mark.parametrize("name", registry.sdks())
def test_a_documented_outcome_has_a_source_and_an_unknown_has_none(name):
    for id, fact in documented(name).items():
        finding = Finding(probe=id, sdk=name, sdk_version="", evidence="documented", **fact)
        assert id in PROBES
        assert not finding.model_extra
        assert (finding.source is None) == (finding.outcome == "unknown"), id
        if finding.source and not finding.source.startswith("https://"):
            assert metadata.distribution(registry.get(name).distribution).locate_file(finding.source).is_file(), id
