import json
from typing import Any

from bakeoff.commands import terminal
from bakeoff.core import contender
from bakeoff.core.results import ResultsFolder
from bakeoff.core.stored import write_atomically
from bakeoff.report.page import write_report
from bakeoff.triage.request import TriageRequest
from bakeoff.triage.summary import step_summary


def main(sdk: str, live: bool, out: str, **options: Any) -> int:
    request, results = TriageRequest.of([contender.one(sdk)], live, **options), ResultsFolder(out)
    verdict_file = results.path / "triage.json"
    with results.exclusively():
        records = request.run(results)
        triage = records[0]
        if triage.status == "accepted":
            write_atomically(verdict_file, (results.runs / triage.id / "triage.json").read_text(encoding="utf-8"))
        terminal.add_to_step_summary(step_summary(records))
        terminal.runs(records)
        terminal.say(request.notes)
        if triage.status == "accepted":
            print()
            verdict = json.dumps(json.loads(verdict_file.read_bytes()), indent=1, ensure_ascii=False)
            # Indented and marked, so that no line of an agent's can be read as a CI workflow command.
            terminal.say(f"| {line}" for line in verdict.split("\n"))
        for name, text in triage.actions.items():
            terminal.say(["", f"{name}:", *(f"| {line}" for line in text.split("\n"))])
        for record in records:
            if record.role == "fix" and record.status == "accepted":
                print(f"\nfix.patch and pull-request.md are in {results.runs / record.id}")
            elif record.role == "fix":
                print(f"\nThe fix was not accepted. pull-request.md in {results.runs / record.id} says why.")
        print(f"\nReport: {write_report([results], results)}")
    return 0 if all(record.status == "accepted" for record in records) else 1
