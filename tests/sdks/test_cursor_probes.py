"""Cursor's own offline experiments, its live plans and its documented facts."""

import json
import subprocess
from functools import partial
from importlib import metadata

import pytest
from cursor_sdk import Client

from bakeoff.core import registry
from bakeoff.core.findings import Finding
from bakeoff.lab.lab import Undecided, open_lab
from bakeoff.probes import runner
from bakeoff.probes.catalogue import catalogue
from bakeoff.sdks.cursor import experiments as cursor_client
from bakeoff.sdks.cursor import plans as setups

CURSOR = registry.get("cursor")
PROBES = catalogue()


def documented(name):
    return registry.get(name).documented


def holds(experiment, setup=setups.CLOUD, **stand_in):
    return runner.trial(partial(experiment, **stand_in), CURSOR, setup).holds


@pytest.mark.parametrize("id", ["sessions.missing-is-an-error", "tools.typo-refused", "cost.dollars-reported"])
def test_the_plans_own_set_ups_flip_the_observation(id):
    finding = runner.find(PROBES[id], CURSOR)
    assert (finding.evidence, finding.error) == ("observed", None)
    assert {trial.holds for trial in finding.trials} == {True, False}
    assert finding.outcome == documented("cursor")[id]["outcome"]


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


def test_the_bridge_ends_on_close_and_not_on_a_kill():
    assert holds(cursor_client.nothing_outlives_parent, closed=True)
    assert not holds(cursor_client.nothing_outlives_parent)


@pytest.mark.parametrize(("setup", "found"), [(setups.RESUMED, False), (setups.PORTABLE, True)])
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
    broken = setups.MISSING.obvious.but(launch=no_bridge)
    with pytest.raises(Undecided):
        holds(cursor_client.missing_is_an_error, broken)


def test_every_offline_finding_says_which_half_was_seen():
    for id, plan in setups.OFFLINE.items():
        assert setups.STAND_IN in plan.caveat or setups.LOCAL_ONLY in plan.caveat, id


def test_offline_no_common_experiment_runs_against_the_stand_in_bridge():
    for id in PROBES.keys() - setups.OFFLINE.keys():
        finding = runner.find(PROBES[id], CURSOR)
        assert (finding.evidence, finding.trials) == ("documented", []), id


def test_every_live_plan_is_reachable_and_every_guard_can_be_decided():
    for id, plan in setups.PLANS.items():
        assert runner.live_prompts(PROBES[id], CURSOR), id
        assert not PROBES[id].guard or plan.control or plan.others, id


def test_the_real_client_takes_every_live_set_up():
    planned = (setup for plan in setups.PLANS.values() for setup in plan.setups)
    for setup in {setup.recipe(CURSOR).code: setup for setup in planned}.values():
        with open_lab(CURSOR, setup) as lab:
            assert lab.run().result.failure is None, setup.label


def test_the_key_set_ups_differ_in_what_a_command_sees():
    plan, experiment = setups.PLANS["permissions.keys-hidden"], PROBES["permissions.keys-hidden"].experiment
    assert [holds(experiment, setup) for setup in (plan.obvious, *plan.others)] == [False, True]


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
    plan = setups.PLANS[id]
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
