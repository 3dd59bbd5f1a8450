"""The Agents SDK: cost, and the set-ups that are measured beside the matrix."""

from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.setup import NotApplicable, Plan, Setup
from bakeoff.sdks.openai_agents import RECIPES
from bakeoff.sdks.openai_agents.plans.common import LOCAL, PLAIN, RESUMED

if TYPE_CHECKING:
    from bakeoff.sdks.openai_agents.recipes import common, cost, permissions
else:
    common = Unimported(RECIPES / "common.py")
    cost = Unimported(RECIPES / "cost.py")
    permissions = Unimported(RECIPES / "permissions.py")

THREE_TURNS = Setup("max_turns=3", cost.three_turns)

PLANS = {
    "cost.dollars-reported": Plan(LOCAL.but("the result and its events")),
    "cost.usage-matches-wire": Plan(
        Setup("context_wrapper.usage, with an agent as a tool", cost.with_subagent, tools=("helper",))
    ),
    "cost.per-turn-usage": Plan(RESUMED.but("context_wrapper.usage")),
    "cost.turn-limit": Plan(THREE_TURNS, control=LOCAL),
    "cost.cap-is-hard": Plan(
        Setup("there is no option for it", common.any_number_of_turns, cap=(25_000, "tokens"), read=cost.tokens),
        caveat="The cap here is only what we wanted. Your own hook can add up the usage and raise.",
    ),
    "cost.gateway-without-usage": NotApplicable("It has no cap on dollars or tokens. Its one limit counts turns."),
    "cost.unknown-model-unpriced": Plan(
        Setup("the result and its events", cost.unknown_model), caveat="It gives no dollar figure for any model."
    ),
}

SURVEYS = {
    "default": RESUMED.but(LOCAL.label),
    "trimmed": PLAIN,
    "working": LOCAL,
    "budgeted": THREE_TURNS,
    "modes": (LOCAL, Setup("no shell, and edits refused", permissions.no_writes)),
}
