from bakeoff.commands import terminal
from bakeoff.core.inert import inline
from bakeoff.core.results import ResultsFolder
from bakeoff.workbook import Workbook


def main(
    program: list[str],
    must_haves: str,
    test_command: str | None,
    include: list[str],
    junit: str | None,
    out: str,
    shell_tool: str | None = None,
) -> int:
    results = ResultsFolder(out)
    with results.exclusively():
        command = program[1:] if program[:1] == ["--"] else program
        check = Workbook(out=out).check(
            command, must_haves, test_command=test_command, include=include, shell_tool=shell_tool, junit=junit
        )
    terminal.table(["Must-have", "Outcome"], [[f.probe, f"{f.outcome} ({f.evidence})"] for f in check.findings])
    failed = [finding for finding in check.findings if finding.outcome != "yes"]
    shown = [f for f in failed if f.outcome == "no" or not check.checked.problem]
    terminal.say(
        [*[""] * bool(shown), *(f"{finding.probe}: {finding.detail}" for finding in shown), "", check.headline]
    )
    terminal.say(f"| {line}" for line in check.checked.output.splitlines()[-30:])
    lines = [f"- `{finding.probe}`: **{finding.outcome}**. {inline(finding.detail)}" for finding in failed]
    terminal.add_to_step_summary("\n".join(["## bakeoff check", "", inline(check.headline), "", *lines, ""]))
    print(f"\nWhat was tried, and the recipe for each no: {results.path / 'check.html'}")
    return 0 if check.passed else 1
