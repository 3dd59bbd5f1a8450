"""Codex: streaming."""

from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.setup import Plan, Setup
from bakeoff.sdks.codex import RECIPES
from bakeoff.sdks.codex.plans.common import EACH_CALL, IDLE, READ_ONLY, REPORT, WORKSPACE

if TYPE_CHECKING:
    from bakeoff.sdks.codex.recipes import common, streaming
else:
    common = Unimported(RECIPES / "common.py")
    streaming = Unimported(RECIPES / "streaming.py")

NO_RETRIES = Setup("no retries", streaming.no_retries)
STATUS = NO_RETRIES.but("turn.status", read=streaming.status)

PLANS = {
    "streaming.text-deltas": Plan(IDLE.but("turn.stream()")),
    "streaming.command-output": Plan(WORKSPACE.but("turn.stream()")),
    "streaming.every-command-reported": Plan(
        READ_ONLY,
        (EACH_CALL,),
        caveat="Codex has no event for a command that it refuses to start, or that its sandbox stops at once. One "
        "that is stopped after half a second has its event, so a busy machine shows more of them.",
    ),
    "streaming.large-output": Plan(WORKSPACE),
    "streaming.cancel-stops-work": Plan(
        WORKSPACE.but("turn.interrupt()", cancel=streaming.interrupt),
        (WORKSPACE.but("interrupt(), then close()", cancel=streaming.interrupt_and_close),),
        caveat="The fix closes the client, so going on afterwards takes a new client and a resume.",
    ),
    "streaming.nothing-outlives-parent": Plan(WORKSPACE),
    "streaming.rate-limit-retried": Plan(IDLE, control=NO_RETRIES),
    "streaming.cut-stream-recovers": Plan(IDLE, control=NO_RETRIES),
    "streaming.failure-is-not-success": Plan(STATUS),
    "streaming.late-failure-is-not-success": Plan(STATUS.but(turn=common.typed_turn)),
    "streaming.stall-times-out": Plan(
        Setup("stream_idle_timeout_ms", streaming.idle_timeout, cap=(1.5, "seconds")),
        caveat="Tried with the idle timeout at 1.5 s, set on a model provider of our own. The default is minutes.",
    ),
    "streaming.draft-is-not-final": Plan(
        REPORT.but("final_response", read=streaming.final_response),
        control=REPORT.but("the first message", read=streaming.first_text),
        caveat="Only if the model marks its progress messages. An unmarked one is the answer if no report follows.",
    ),
    "streaming.telemetry-exports": Plan(Setup("otel.exporter", streaming.exporting), control=IDLE),
}
