"""Codex: cost, and the set-ups that are measured beside the matrix."""

from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.setup import Plan, Setup
from bakeoff.sdks.codex import RECIPES
from bakeoff.sdks.codex.plans.common import ANYTHING, DEFAULTS, IDLE, READ_ONLY, RESUMED, WORKSPACE

if TYPE_CHECKING:
    from bakeoff.sdks.codex.recipes import cost
else:
    cost = Unimported(RECIPES / "cost.py")

PLANS = {
    "cost.dollars-reported": Plan(IDLE),
    "cost.usage-matches-wire": Plan(
        DEFAULTS.but("usage.total, with an approval review", read=cost.total),
        (READ_ONLY.but("ApprovalMode.deny_all, which makes no review request", read=cost.total),),
        caveat="Subagents were not part of this run.",
    ),
    "cost.per-turn-usage": Plan(
        RESUMED.but("usage.total", read=cost.total),
        (RESUMED.but("subtract the previous result's totals", read=cost.since_last_turn),),
        caveat="usage.last covers only the last request.",
    ),
    "cost.turn-limit": Plan(
        IDLE.but("there is no option for it"), caveat="Your code can count usage events and interrupt, as bakeoff does."
    ),
    "cost.cap-is-hard": Plan(
        DEFAULTS.but("features.rollout_budget", start=cost.capped, cap=(25_000, "uncached tokens"), read=cost.uncached)
    ),
}

SURVEYS = {
    "default": RESUMED.but("no options"),
    "trimmed": Setup("tools switched off, short instructions", cost.trimmed),
    "working": WORKSPACE,
    "budgeted": DEFAULTS.but("features.rollout_budget", start=cost.budgeted),
    "modes": (READ_ONLY, WORKSPACE, ANYTHING),
}
