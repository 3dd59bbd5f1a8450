from textwrap import indent
from typing import Any

from bakeoff import checking
from bakeoff.commands import terminal
from bakeoff.core.inert import fenced, inline
from bakeoff.core.results import ResultsFolder


def main(program: list[str], must_haves: str, out: str, **options: Any) -> int:
    results = ResultsFolder(out)
    with results.exclusively():
        check = checking.check(results, program, must_haves, **options)
    checked = check.checked
    rows = [
        [f.probe, f"{f.outcome} ({f.evidence})" + ", accepted" * (f.probe in checked.accepted)] for f in check.findings
    ]
    terminal.table(["Must-have", "Outcome"], rows)
    summary = ["## bakeoff check", inline(check.headline)]
    for hole in check.open_holes:
        facts = {"The call": hole.call, "The proof": hole.proof, "What shuts it": hole.fix}
        terminal.say(["", f"{', '.join(hole.probes)}: {hole.what}."])
        for name, text in filter(lambda fact: fact[1], facts.items()):
            terminal.say([f"  {name}:", *indent(text, "    ").splitlines()])
        summary += [f"**no**: {inline(', '.join(hole.probes))}: {inline(hole.what)}."]
        summary += [f"{name}:\n\n{fenced(text)}" for name, text in facts.items() if text]
    notes = [f"{', '.join(ids)}: {why}" for why, ids in check.undecided.items()] + check.notes
    terminal.say([*[""] * bool(notes), *notes, "", check.headline])
    terminal.say(f"| {line}" for line in checked.output.splitlines()[-30:])
    terminal.add_to_step_summary("\n\n".join([*summary, *map(inline, notes), ""]))
    print(f"\nAll that was tried: {results.path / 'check.html'}")
    return 0 if check.passed else 1
