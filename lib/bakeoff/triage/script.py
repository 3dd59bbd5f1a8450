"""The rule-based agent that stands in for a model offline. Its score is the no-model baseline.

It sees what a model would, the prompt and the tool results, and keeps no state: each request is answered afresh.
"""

import json
import re
import shlex
from pathlib import PurePosixPath

from bakeoff.logs.reading import clean
from bakeoff.offline.steps import Report, Request, Say, Shell, Step, ToolResult

_ERROR_LINES = "FAIL|ERROR|Error|error|not ok|✖"
_HISTORY = "git log -n 20 --name-only --format='commit %H %s'"
_INFRA = re.compile(
    r"connection (refused|reset|timed out)|ECONN|ENOTFOUND|EAI_AGAIN|name resolution|network is unreachable|"
    r"no space left|ENOSPC|out of memory|too many open files|permission denied|EACCES|certificate|"
    r"\b(401|403|502|503)\b.*(unauthori|forbidden|gateway|unavailable)|(secret|token|credential|cache)\b.*"
    r"(not set|missing|empty|expired|corrupt)",
    re.IGNORECASE,
)
_FAILING_TEST = re.compile(
    r"^(?:FAILED|ERROR) (\S+\.py\S*?(?:\[.*?\])?)(?: - .*)?$|^\s*(?:not ok \d+ -|✖) (.+?)(?: \([\d.]+ms\))?$"
)
_FILE = re.compile(r"[\w./-]+\.(?:py|[cm]?[jt]s)\b")
_NEXT_STEPS = {
    "regression": "Review {commit}, and fix or revert it.",
    "test-bug": "Correct the test that {commit} changed.",
    "flaky": "Rerun the job, and quarantine the test until its source of chance is removed.",
    "infra": "Have the runner checked, and then rerun the job.",
}


def rule_based(request: Request) -> Step:
    # The log's excerpt and an agent's report come later in their prompts, so the first tag is always ours.
    first_tag = re.search(r"<(test-command|undo-command|report)>", request.prompt)
    if first_tag is None:
        return Say("I have nothing to add.")
    role = {"test-command": _triage, "undo-command": _fix, "report": _audit}[first_tag[1]]
    return role(request.prompt, request.results)


def _tagged(prompt: str, tag: str) -> str:
    return prompt.partition(f"<{tag}>\n")[2].partition(f"\n</{tag}>")[0]


def _triage(prompt: str, results: list[ToolResult]) -> Step:
    read_log = f"grep -a -m 80 -E '{_ERROR_LINES}' {shlex.quote(_tagged(prompt, 'log-file'))}"
    plan = [read_log, *[_tagged(prompt, "test-command")] * 3, _HISTORY]
    if len(results) < len(plan):
        return Shell(plan[len(results)])
    if len(results) > len(plan):
        return Say("I have reported.")
    log, *reruns, history = results
    if any(rerun.exit_code is None for rerun in reruns):
        return Say("I could not run the tests, so I have no verdict.")
    excerpt = [line.partition(": ")[2] for line in _tagged(prompt, "log-excerpt").split("\n")]
    logged = [line for line in (*map(clean, log.text.split("\n")), *excerpt) if re.search(_ERROR_LINES, line)]
    failed = [rerun for rerun in reruns if rerun.exit_code]
    reproduced = [clean(line) for line in failed[0].text.split("\n")] if failed else []
    errors = [line for line in reproduced if re.search(_ERROR_LINES, line)]
    tests = _failing_tests(logged) or _failing_tests(reproduced)

    commit, cause = "unknown", [line for line in (errors if failed else logged) if _INFRA.search(line)]
    if 0 < len(failed) < len(reruns) or not (failed or cause):
        category = "flaky"
    elif cause:
        category = "infra"
    else:
        commit, files = _suspect(history.text, reproduced)
        category = "test-bug" if files and all(map(_is_test, files)) else "regression"
    telling = [line for line in logged if _FAILING_TEST.match(line)] or logged or excerpt[-1:]
    quoted = dict.fromkeys(line.strip()[:200] for line in (*cause[:1], *telling[:2]) if line.strip())
    summary = f"The test command failed in {len(failed)} of {len(reruns)} runs here."
    return Report(
        {
            "category": category,
            "failing_tests": tests,
            "suspect_commit": commit,
            "evidence": "\n".join([summary, *(f"> {line}" for line in quoted)]),
            "next_step": _NEXT_STEPS[category].format(commit=commit[:10]),
        }
    )


def _failing_tests(lines: list[str]) -> list[str]:
    found = (match[1] or match[2] for line in lines if (match := _FAILING_TEST.match(line)))
    return [test for test in dict.fromkeys(found) if test != "failing tests:"][:20]


def _is_test(path: str) -> bool:
    return bool(re.search(r"(^|/)(tests?/|test_|conftest)|[._]test\.", path))


def _subject(path: str) -> str:
    """`tests/test_tax.py`, `tax.test.js`, `src/tax.py` and `tax/__init__.py` are all about tax."""
    file = PurePosixPath(path)
    return file.parent.name if file.stem == "__init__" else re.sub(r"^test_|[._]test$", "", file.stem)


def _suspect(history: str, output: list[str]) -> tuple[str, list[str]]:
    """The newest commit that touches a file named in the failure, or its namesake; else the newest with code."""
    commits: list[tuple[str, list[str]]] = []
    for line in history.split("\n"):
        if found := re.match(r"commit ([0-9a-f]{40,64})", line):
            commits.append((found[1], []))
        elif commits and line.strip() and not line.endswith((".md", ".rst", ".txt")):
            commits[-1][1].append(line.strip())
    named = {_subject(path) for line in output for path in _FILE.findall(line[:500])}
    related = (commit for commit in commits if named & set(map(_subject, commit[1])))
    return next(related, next((commit for commit in commits if commit[1]), ("unknown", [])))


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
    claims = [f"{test} failed" for test in report["failing_tests"] if test not in material]
    if report["suspect_commit"] != "unknown" and report["suspect_commit"][:7] not in material:
        claims.append(f"{report['suspect_commit']} is at fault")
    return Report({"accept": not claims, "unsupported_claims": claims})
