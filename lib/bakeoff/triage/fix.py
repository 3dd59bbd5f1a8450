"""Resume the triage's own session with write access, and keep the change only if it is seen to fix the failure."""

import shutil
from dataclasses import replace

from bakeoff.core import task
from bakeoff.core.record import Gate, Record
from bakeoff.core.sdk import Sdk, Task
from bakeoff.core.stored import write_atomically
from bakeoff.core.turn import Turn
from bakeoff.triage.agent import AgentRunner, judge
from bakeoff.triage.change import Change
from bakeoff.triage.pull_request import pull_request
from bakeoff.triage.site import NotReady, Site
from bakeoff.triage.summary import is_confirmed


def fix(runner: AgentRunner, sdk: Sdk, site: Site, job: Task, triage: Record, turn: Turn) -> Record:
    run_id = f"{triage.id}-fix"
    folder, change = runner.results.runs / run_id, None
    record = runner.blank(sdk, run_id, role="fix", status="accepted", cost_usd=0)
    if not is_confirmed(triage):
        judge(record, Gate(name="verdict", passed=False, detail="no fix was tried: the verdict is not confirmed"))
    else:
        report = triage.report
        try:
            change = Change(runner, site, report["failing_tests"], report["suspect_commit"], report["category"])
        except NotReady as reason:
            record.status, record.detail = "harness-error", f"no fix was tried: {reason}"
    if change:
        undo = f"git show {triage.report['suspect_commit']} | git apply --reverse"
        prompt = task.prompt("fix", undo_command=undo, test_command=job.test_command)
        job = replace(job, role="fix", schema=None, other_commands=(undo,))
        with site.without_stubs():
            record, _ = runner.run(sdk, run_id, job, prompt, resume=turn)
        change.judge(record)
    record.parent = triage.id
    text = pull_request(triage, record, *((change.summary, change.output) if change else ()))
    folder.mkdir(parents=True, exist_ok=True)
    write_atomically(folder / "pull-request.md", runner.redactor.text(text))
    record.actions = {"Pull request": text}
    if change and record.status == "accepted":
        shutil.copyfile(change.patch, folder / "fix.patch")
        record.actions = {"Patch": change.shown[:20_000], **record.actions}
    return runner.save(record)
