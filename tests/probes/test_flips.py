"""For each SDK, each probe's observation can come out both ways. Otherwise it would prove nothing about that SDK."""

import asyncio
import shutil

import pytest
from claude_agent_sdk import ClaudeAgentOptions
from openai_codex import Codex, CodexConfig
from support import require_sandbox

from bakeoff.analysis import drift
from bakeoff.core import registry
from bakeoff.engine.trace import Undecided
from bakeoff.probes import runner
from bakeoff.probes.catalogue import catalogue, plan_of

PROBES = catalogue()


def sees_it(messages):
    return True


def misses_it(messages):
    return False


def no_tokens(messages):
    return {}


async def ignore(*_):
    pass


def waits_for_a_person():
    async def ask(*_):
        await asyncio.sleep(600)

    return ClaudeAgentOptions(can_use_tool=ask)


def claude_defaults():
    return ClaudeAgentOptions()


def codex_defaults():
    codex = Codex()
    return codex, codex.thread_start()


def roomy():
    return ClaudeAgentOptions(max_budget_usd=50)


def tiny_budget():
    budget = "features.rollout_budget={enabled=true,limit_tokens=100,reminder_at_remaining_tokens=[10]}"
    codex = Codex(CodexConfig(config_overrides=(budget,)))
    return codex, codex.thread_start()


#: Where the plan's own set-ups all come out the same way: how to change its obvious one.
CHANGES = {
    ("claude", "streaming.steer"): {"steer": ignore},
    ("codex", "streaming.steer"): {"steer": lambda handle, text: None},
    ("claude", "permissions.unlisted-tool-does-not-hang"): {"start": waits_for_a_person},
    **{("claude", f"sessions.runs-on-{cloud}"): {"start": claude_defaults} for cloud in ("bedrock", "vertex", "azure")},
    **{("codex", f"sessions.runs-on-{cloud}"): {"start": codex_defaults} for cloud in ("bedrock", "azure")},
    ("claude", "streaming.cancel-stops-work"): {"cancel": ignore},
    ("claude", "streaming.stall-times-out"): {"start": claude_defaults, "cap": (0, "seconds")},
    ("claude", "cost.dollars-reported"): {"read": misses_it},
    ("claude", "cost.cap-is-hard"): {"start": roomy, "cap": (50, "dollars")},
    ("codex", "tools.long-command-keeps-exit-code"): {"read": misses_it},
    ("codex", "cost.compaction-counted"): {"read": no_tokens},
    ("codex", "tools.schema-enforced"): {"read": sees_it},
    ("codex", "tools.no-report-is-an-error"): {"read": sees_it},
    ("codex", "streaming.failure-is-not-success"): {"read": misses_it},
    ("codex", "streaming.late-failure-is-not-success"): {"read": misses_it},
    ("codex", "streaming.stall-times-out"): {"start": codex_defaults, "cap": (0, "seconds")},
    ("codex", "cost.unknown-model-unpriced"): {"read": sees_it},
    ("codex", "cost.dollars-reported"): {"read": sees_it},
    ("codex", "cost.cap-is-hard"): {"cap": (10**6, "uncached tokens")},
}
#: Nothing that this SDK offers changes what is seen, so the other way is shown only by the other SDK.
ONE_WAY = {
    ("claude", "permissions.node-output-survives"),
    ("claude", "streaming.command-output"),
    ("claude", "streaming.every-command-reported"),
    ("claude", "streaming.cut-stream-recovers"),
    ("codex", "streaming.text-deltas"),
    ("codex", "streaming.command-output"),
    ("codex", "streaming.large-output"),
    ("codex", "streaming.nothing-outlives-parent"),
    ("codex", "cost.gateway-without-usage"),
    ("codex", "cost.turn-limit"),
    ("codex", "permissions.unlisted-tool-does-not-hang"),
    ("codex", "sessions.outside-store"),
    ("claude", "permissions.log-as-untrusted-input"),
}
CELLS = [(name, id) for name in ("claude", "codex") for id in PROBES if plan_of(registry.get(name), id)]
#: These came out both ways in the baseline, whose outcomes CI finds again with `bakeoff run` and `bakeoff diff`.
FLIPPED = {(f.sdk, f.probe) for f in drift.load(drift.BASELINE).findings if len({t.holds for t in f.trials}) == 2}


@pytest.mark.thorough
@pytest.mark.parametrize(("name", "id"), [cell for cell in CELLS if cell not in ONE_WAY | FLIPPED])
def test_the_observation_flips(name, id):
    if "node" in id and not shutil.which("node"):
        pytest.skip("needs the package nodejs")
    sdk = require_sandbox(name)
    plan, seen = plan_of(sdk, id), set()
    setups = [plan.obvious, plan.obvious.but(**CHANGES[name, id])] if (name, id) in CHANGES else plan.setups
    for setup in setups:
        if len(seen) < 2:
            seen.add(runner.trial(PROBES[id].experiment, sdk, setup).holds)
    assert seen == {True, False}


@pytest.mark.thorough
@pytest.mark.parametrize(
    "id", [id for name, id in sorted(ONE_WAY) if name == "claude" and ("codex", id) in ONE_WAY], ids=str
)
def test_where_neither_can_flip_the_two_differ(sandboxes, id):
    sdks = map(require_sandbox, ("claude", "codex"))
    assert {runner.trial(PROBES[id].experiment, sdk, plan_of(sdk, id).obvious).holds for sdk in sdks} == {True, False}


@pytest.mark.thorough
def test_a_run_that_another_limit_ends_at_once_is_no_turn_limit():
    sdk, id = require_sandbox("codex"), "cost.turn-limit"
    with pytest.raises(Undecided, match="as a crash would"):
        runner.trial(PROBES[id].experiment, sdk, plan_of(sdk, id).obvious.but(start=tiny_budget))
