"""The Agents SDK: cost."""

from bakeoff.lab.setup import Plan
from bakeoff.sdks.openai_agents.plans.common import LOCAL, RESUMED

PLANS = {
    "cost.dollars-reported": Plan(LOCAL.but("the result and its events")),
    "cost.per-turn-usage": Plan(RESUMED.but("context_wrapper.usage")),
}
