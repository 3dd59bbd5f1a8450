"""Claude: streaming."""

from typing import TYPE_CHECKING

from bakeoff.core.cutting import Unimported
from bakeoff.lab.setup import Plan, Setup
from bakeoff.sdks.claude import RECIPES
from bakeoff.sdks.claude.plans.common import ANYTHING, DEFAULTS, DONT_ASK, REPORT, STREAMING

if TYPE_CHECKING:
    from bakeoff.sdks.claude.recipes import streaming
else:
    streaming = Unimported(RECIPES / "streaming.py")

NO_RETRIES = Setup("CLAUDE_CODE_MAX_RETRIES=0", streaming.no_retries)

PLANS = {
    "streaming.text-deltas": Plan(STREAMING, control=DEFAULTS),
    "streaming.command-output": Plan(STREAMING.but(start=streaming.streaming_shell)),
    "streaming.every-command-reported": Plan(DONT_ASK),
    "streaming.large-output": Plan(
        ANYTHING, control=Setup("a 1 kB buffer", streaming.small_buffer, refusal="buffer size")
    ),
    "streaming.cancel-stops-work": Plan(ANYTHING.but("client.interrupt()", cancel=streaming.interrupt)),
    "streaming.nothing-outlives-parent": Plan(
        ANYTHING,
        (Setup("start the CLI through setpriv --pdeathsig", streaming.dying_with_python),),
        caveat="The fix uses setpriv, a Linux tool that has the kernel signal a process when its parent dies.",
    ),
    "streaming.rate-limit-retried": Plan(DEFAULTS, control=NO_RETRIES),
    "streaming.cut-stream-recovers": Plan(DEFAULTS),
    "streaming.failure-is-not-success": Plan(
        NO_RETRIES.but("is_error", read=streaming.is_error),
        control=NO_RETRIES.but("subtype", read=streaming.subtype),
        caveat='Check the result\'s is_error. Its subtype says "success" even then.',
    ),
    "streaming.late-failure-is-not-success": Plan(
        REPORT.but("is_error", read=streaming.is_error),
        (REPORT.but("check the last AssistantMessage's error", read=streaming.last_error),),
        caveat="The report had arrived whole before the provider's error, so it may still be usable.",
    ),
    "streaming.stall-times-out": Plan(
        Setup("CLAUDE_BYTE_STREAM_IDLE_TIMEOUT_MS", streaming.idle_timeout, cap=(10, "seconds")),
        caveat="Tried with the idle timeout at 10 s, the least that takes effect. The default is minutes.",
    ),
    "streaming.draft-is-not-final": Plan(
        REPORT.but("structured_output", read=streaming.structured_output),
        control=REPORT.but("the first text", read=streaming.first_text),
    ),
    "streaming.telemetry-exports": Plan(Setup("CLAUDE_CODE_ENABLE_TELEMETRY", streaming.exporting), control=DEFAULTS),
}
