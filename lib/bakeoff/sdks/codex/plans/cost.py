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

SUBAGENT = ("spawn_agent",)
CAPPED = DEFAULTS.but("features.rollout_budget", start=cost.capped)

PLANS = {
    "cost.dollars-reported": Plan(
        IDLE.but("the turn's events"),
        (Setup("ask account/usage/read", cost.quickstart, read=cost.account_usage),),
        caveat="With an API key. Its account/usage/read call has a field for dollars, but needs a ChatGPT sign-in, "
        "which was not tried.",
    ),
    "cost.usage-matches-wire": Plan(
        DEFAULTS.but("usage.total, with a subagent and an approval review", tools=SUBAGENT, read=cost.total),
        (DEFAULTS.but("sum the session's files", tools=SUBAGENT, read=cost.from_session_files),),
        caveat="The fix reads the session files in Codex's home folder, whose format may change.",
    ),
    "cost.per-turn-usage": Plan(
        RESUMED.but("usage.total", read=cost.total),
        (RESUMED.but("sum usage.last over the turn's events", read=cost.each_request),),
        caveat="The result's usage.total covers the whole session, and its usage.last only the last request.",
    ),
    "cost.turn-limit": Plan(
        IDLE.but("there is no option for it"),
        caveat="Your own code can count the usage events and interrupt the turn, unless a gateway leaves usage out.",
    ),
    "cost.cap-is-hard": Plan(CAPPED.but(cap=(25_000, "uncached tokens"), read=cost.uncached)),
    "cost.gateway-without-usage": Plan(CAPPED),
    "cost.unknown-model-unpriced": Plan(
        Setup("the turn's events", cost.unknown_model), caveat="Its events give no dollar figure for any model."
    ),
}

SURVEYS = {
    "quickstart": Setup("defaults, built-in provider", cost.quickstart, resume=cost.quickstart_by_id),
    "default": RESUMED.but("a provider of our own"),
    "trimmed": Setup("trimmed tools and instructions", cost.trimmed),
    "working": WORKSPACE,
    "budgeted": DEFAULTS.but("features.rollout_budget", start=cost.budgeted),
    "modes": (READ_ONLY, WORKSPACE, ANYTHING),
}
