"""Claude: cost, and the set-ups that are measured beside the matrix."""

from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.setup import Plan, Setup
from bakeoff.sdks.claude import RECIPES
from bakeoff.sdks.claude.plans.common import ANYTHING, DEFAULTS, EDITS, RESUMED, SANDBOX, STREAMING

if TYPE_CHECKING:
    from bakeoff.sdks.claude.recipes import cost
else:
    cost = Unimported(RECIPES / "cost.py")

PLANS = {
    "cost.dollars-reported": Plan(
        DEFAULTS.but("total_cost_usd", read=cost.dollars),
        caveat="It is the SDK's estimate at list prices, not a charge.",
    ),
    "cost.usage-matches-wire": Plan(
        DEFAULTS.but("result.usage, with a subagent", tools=("Agent",), read=cost.usage),
        (DEFAULTS.but("sum result.model_usage", tools=("Agent",), read=cost.model_usage),),
    ),
    "cost.per-turn-usage": Plan(
        RESUMED.but("result.usage", read=cost.usage),
        control=RESUMED.but("result.model_usage", read=cost.model_usage),
        caveat="Only result.usage is per turn. total_cost_usd and model_usage cover the whole session.",
    ),
    "cost.turn-limit": Plan(Setup("max_turns", cost.three_turns), control=Setup("max_turns=0", cost.zero_turns)),
    "cost.cap-is-hard": Plan(Setup("max_budget_usd", cost.ten_cents, cap=(0.1, "dollars"), read=cost.dollars)),
    "cost.unknown-model-unpriced": Plan(
        Setup("total_cost_usd", cost.unknown_model, read=cost.dollars),
        (Setup("check costBasis in model_usage", cost.unknown_model, read=cost.dollars_if_known),),
        caveat="The fix reads costBasis, a field that the result has and the SDK's Python types do not list.",
    ),
    "cost.gateway-without-usage": Plan(
        Setup("max_budget_usd", cost.ten_cents),
        (Setup("add max_turns", cost.cents_and_turns),),
        caveat="The fix limits the number of requests. The dollar cap still does nothing, and the cost reads as $0.",
    ),
}

SURVEYS = {
    "quickstart": RESUMED.but("defaults"),
    "preset": Setup("claude_code preset", cost.preset, resume=cost.preset_by_id),
    "default": STREAMING.but(resume=cost.streaming_by_id),
    "trimmed": Setup("trimmed to Bash, no settings", cost.trimmed),
    "working": SANDBOX.but(start=cost.working),
    "budgeted": Setup("max_budget_usd", cost.budgeted),
    "other-model": Setup("an earlier model", cost.earlier_model),
    "modes": (
        DEFAULTS.but("default"),
        EDITS,
        ANYTHING.but("tools pre-approved"),
        SANDBOX.but("sandbox, acceptEdits, Bash pre-approved"),
    ),
}
