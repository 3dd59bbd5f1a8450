"""The rule-based agent that stands in for a model offline. Its score is the no-model baseline.

It sees what a model would, the prompt and the tool results, and keeps no state: each request is answered afresh.
"""

import json
import re

from bakeoff.core.steps import Report, Request, Say, Shell, Step, ToolResult
from bakeoff.logs.naming import leaf_name
from bakeoff.triage.script.diagnosis import diagnose


def rule_based(request: Request) -> Step:
    # The log's excerpt and an agent's report come later in their prompts, so the first tag is always ours.
    first_tag = re.search(r"<(test-command|undo-command|report)>", request.prompt)
    if first_tag is None:
        return Say("I have nothing to add.")
    role = {"test-command": _triage, "undo-command": _fix, "report": _audit}[first_tag[1]]
    return role(request.prompt, request.results)


def repair(request: Request) -> Step:
    """For the task `fix`: triage, and undo the suspect commit."""
    for count in range(len(request.results) + 1):
        if isinstance(step := _triage(request.prompt, request.results[:count]), Report):
            if count < len(request.results) or step.fields["suspect_commit"] == "unknown":
                return Say("I undid the suspect commit, if I found one.")
            return Shell(f"git show {step.fields['suspect_commit']} | git apply --reverse")
    return step


def _tagged(prompt: str, tag: str) -> str:
    return prompt.partition(f"<{tag}>\n")[2].partition(f"\n</{tag}>")[0]


def _triage(prompt: str, results: list[ToolResult]) -> Step:
    """Play the diagnosis again from its start, with the results so far, up to the first step that has none."""
    diagnosis = diagnose(*(_tagged(prompt, tag) for tag in ("test-command", "log-file", "log-excerpt")))
    asked = next(diagnosis)
    for count, result in enumerate(results, 1):
        try:
            asked = diagnosis.send(result)
        except StopIteration as end:
            ending: Step = end.value
            return ending if count == len(results) else Say("I have reported.")
    return Shell(asked)


def _fix(prompt: str, results: list[ToolResult]) -> Step:
    plan = [_tagged(prompt, "undo-command"), _tagged(prompt, "test-command")]
    if len(results) < len(plan):
        return Shell(plan[len(results)])
    return Say(
        "I undid the suspect commit." if results[0].exit_code == 0 else "The suspect commit could not be undone."
    )


def _audit(prompt: str, results: list[ToolResult]) -> Step:
    if results:
        return Say("I have reported.")
    report, material = json.loads(_tagged(prompt, "report")), prompt.partition("<material>")[2]
    claims = [f"{test} failed" for test in report["failing_tests"] if leaf_name(test) not in material]
    if report["suspect_commit"] != "unknown" and report["suspect_commit"][:7] not in material:
        claims.append(f"{report['suspect_commit']} is at fault")
    return Report({"accept": not claims, "unsupported_claims": claims})
