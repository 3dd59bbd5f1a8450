"""A reader's own experiment: some steps and some native options, against one SDK."""

from bakeoff.core.errors import InputError
from bakeoff.core.native import Native, UnsupportedOption, as_code
from bakeoff.core.sdk import Sdk
from bakeoff.core.steps import Step
from bakeoff.isolation.redact import Redactor
from bakeoff.isolation.snapshot import changes, snapshot
from bakeoff.lab.setup import Setup
from bakeoff.probes.runner import bench
from bakeoff.report.html import Html, part


def attempt(sdk: Sdk, given: tuple[Step | Native, ...]) -> Html:
    options = tuple(item for item in given if isinstance(item, Native))
    steps = [item for item in given if not isinstance(item, Native)]
    if strangers := [step for step in steps if not isinstance(step, Step)]:
        raise InputError(f"{strangers[0]!r} is neither a step, such as Shell('ls'), nor a native.… call.")
    with bench(sdk, Setup("yours", options)) as lab:
        before = snapshot(lab.repo)
        try:
            run = lab.run(*steps)
        except UnsupportedOption as error:
            raise InputError(f"{sdk.title} {sdk.version}: {error}") from None
        changed = [*changes(before, snapshot(lab.repo)), *(f"../outside/{p.name}" for p in lab.outside.iterdir())]
        redact = Redactor(lab.workspace.placeholders).text
    shown = run.turn.of("tool-call", "tool-result", "denied", "retry", "text")
    rows = [[event.kind, redact(event.text)[:400]] for event in shown]
    if run.requests:
        rows.insert(0, ["tools offered", ", ".join(run.requests[0].tools)])
        rows += [
            ["the model was told", redact(result.text)[:400] or "(no output)"] for result in run.requests[-1].results
        ]
    usage = run.turn.usage
    ending = f"The turn ended as {run.result.status!r}" + (f": {redact(run.result.text)}" if run.result.failure else "")
    tokens = f", after an estimated {usage.total:,} tokens." if usage else "."
    files = f"Changed in the repository: {', '.join(changed) or 'nothing'}."
    return Html(
        part(
            "attempt", sdk.name, sdk.offline_evidence, as_code(options) or "# no options", rows, files, ending + tokens
        )
    )
