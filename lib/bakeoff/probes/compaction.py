"""Compaction: what is kept, and what is counted, when the SDK swaps a full context for a summary."""

from bakeoff.core.events import Usage
from bakeoff.core.steps import Messages, Say, Shell
from bakeoff.engine.trace import Observation, Undecided
from bakeoff.lab.lab import IN_FILE, PLANTED, Lab, Run
from bakeoff.probes.catalogue import probe

EARLY, SUMMARY = "godwit-1950", "curlew-8472"
#: The server claims this, so that the SDK compacts at its own default threshold without a large request.
FULL = Usage(input=990_000, output=10)


def _compacted(lab: Lab) -> Run:
    """A turn whose last three requests are the one that filled the context, the summary's, and the one after."""
    run = lab.run(
        Messages(((EARLY, None),), Shell("cat calc.py")),
        Shell("ls"),
        Messages(then=Shell("ls"), usage=FULL),
        Say(f"<summary>{SUMMARY}</summary>"),
    ).completed()
    if SUMMARY not in run.requests[-1].body or EARLY in run.requests[-1].body:
        raise Undecided("the history was not replaced by a summary")
    return run


@probe(
    "sessions.compaction-keeps-instructions",
    "Do our instructions survive compaction?",
    "The obvious way is the SDK's option for standing instructions and the repository's instruction file, and it "
    "holds if both are in the first request after the SDK compacts by itself in the middle of a turn.",
    offline_only=True,
)
def compaction_keeps_instructions(lab: Lab) -> Observation:
    *_, before, _, after = _compacted(lab).requests
    markers = {"our instructions": PLANTED, "the repository's instructions": IN_FILE}
    if not all(marker in before.body for marker in markers.values()):
        raise Undecided("the instructions had not reached the model before compaction")
    lost = " and ".join(name for name, marker in markers.items() if marker not in after.body)
    return Observation(not lost, f"after compaction, {f'{lost} were gone' if lost else 'both were still there'}")


@probe(
    "cost.compaction-counted",
    "Is the compaction request in the usage?",
    "The obvious way is the result's own usage field, and it holds if that adds up to all the tokens that the server "
    "reported in a turn that compacts, the summary's request among them.",
    offline_only=True,
)
def compaction_counted(lab: Lab) -> Observation:
    run = _compacted(lab)
    reported = Usage(**run.result.read) if lab.has("read") else run.result.headline_usage
    summary = run.requests[-2].usage
    if reported is None or summary is None:
        raise Undecided("no usage was reported")
    data = {"reported": reported.model_dump(), "sent": run.sent.model_dump()}
    if reported.total == run.sent.total:
        return Observation(True, "the usage covered every request, the summary's too", data)
    if reported.total == run.sent.total - summary.total:
        return Observation(False, "the usage covered every request but the summary's", data)
    return Observation(False, "the usage differed from what the server sent, and not by the summary's request", data)
