"""The Agents SDK: streaming."""

from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.setup import Plan, Setup
from bakeoff.sdks.openai_agents import RECIPES
from bakeoff.sdks.openai_agents.plans.common import LOCAL, REPORT

if TYPE_CHECKING:
    from bakeoff.sdks.openai_agents.recipes import permissions, streaming
else:
    permissions = Unimported(RECIPES / "permissions.py")
    streaming = Unimported(RECIPES / "streaming.py")

NO_RETRIES = Setup("no retries", streaming.no_retries)
NOT_STREAMED = LOCAL.but("Runner.run, which does not stream", turn=streaming.not_streamed)
RAISES = "It has no status: reading the stream raises."

PLANS = {
    "streaming.text-deltas": Plan(LOCAL.but("stream_events()"), control=NOT_STREAMED),
    "streaming.command-output": Plan(
        LOCAL.but("stream_events()"), caveat="Output comes when the tool's wait ends, which the model sets."
    ),
    "streaming.every-command-reported": Plan(Setup("a guardrail that refuses", permissions.listing)),
    "streaming.large-output": Plan(LOCAL),
    "streaming.cancel-stops-work": Plan(
        LOCAL.but("result.cancel()", cancel=streaming.at_once),
        control=LOCAL.but("cancel after the turn", cancel=streaming.after_the_turn),
    ),
    "streaming.nothing-outlives-parent": Plan(LOCAL),
    "streaming.rate-limit-retried": Plan(LOCAL, control=NO_RETRIES),
    "streaming.cut-stream-recovers": Plan(
        LOCAL,
        (Setup("ModelRetrySettings", streaming.retrying), NOT_STREAMED),
        caveat="A streamed reply that has begun is not asked for again, so the fix gives up streaming.",
    ),
    "streaming.failure-is-not-success": Plan(NO_RETRIES.but("stream_events()"), caveat=RAISES),
    "streaming.late-failure-is-not-success": Plan(REPORT.but("stream_events()"), caveat=RAISES),
    "streaming.stall-times-out": Plan(
        Setup("the client's timeout", streaming.idle_timeout, cap=(1.5, "seconds")),
        caveat="Tried with the timeout at 1.5 s. The default is ten minutes.",
    ),
    "streaming.draft-is-not-final": Plan(
        REPORT.but("final_output"), control=REPORT.but("the first message", read=streaming.first_text)
    ),
    "streaming.telemetry-exports": Plan(
        LOCAL.but("there is no option for it"),
        caveat="Its traces have a format of their own. Other people's packages turn them into OpenTelemetry.",
    ),
}
