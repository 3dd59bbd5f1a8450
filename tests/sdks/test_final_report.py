"""Which of a model's messages is its report, through the real SDKs."""

import json

import pytest
from support import require_sandbox, steps

from bakeoff.core.steps import Call, Messages, Say, Shell, Write
from bakeoff.sdks.codex.answer import Answer

LOOK = Shell("git log --oneline")


def triage(name, project, results, *planned):
    [record] = project.triage(require_sandbox(name), results, scripted=steps(*planned))
    return record


@pytest.mark.thorough
@pytest.mark.parametrize(
    "plan",
    [
        pytest.param(lambda text: [Messages(((text, "commentary"),))], id="commentary"),
        pytest.param(lambda text: [Messages(((text, None),), LOOK), Messages()], id="a command, then nothing"),
        pytest.param(lambda text: [Messages(((text, None),), Call("absent")), Messages()], id="a call with no event"),
        pytest.param(lambda text: [Messages(((text, None), ("", "final_answer")))], id="an empty answer"),
    ],
)
def test_a_progress_message_of_codex_is_never_the_report(project, results, plan):
    record = triage("codex", project, results, *plan(json.dumps(project.report())))
    assert (record.status, record.report) == ("no-report", None)


@pytest.mark.thorough
def test_the_final_answer_of_codex_is_the_report_whatever_is_said_around_it(project, results):
    guess, final = (json.dumps(project.report(next_step=step)) for step in ("Still looking.", "Revert it."))
    answer = Messages(
        ((f"Here it is:\n\n```json\n{final}\n```\nAnything else?", "final_answer"), (guess, "commentary"))
    )
    record = triage("codex", project, results, Messages(((guess, "commentary"),), LOOK), answer)
    assert (record.status, record.report) == ("accepted", project.report())


@pytest.mark.parametrize(
    ("text", "is_found"),
    [
        ("```json\nREPORT\n```", True),
        ("```\r\nREPORT\r\n```", True),
        ("Done: ```json REPORT```", True),
        ("My report:\nREPORT\nThat is all.", True),
        ('The settings:\n```json\n{"a": 1}\n```\n{broken\n~~~\nREPORT\n~~~', True),
        ('```\nREPORT\n```\nOr else:\n```\n{"evidence": "other"}\n```', False),
        ("It is a regression.", False),
    ],
)
def test_the_json_is_found_in_a_fence_or_among_prose(text, is_found):
    report, answer = {"evidence": "```json\n{}\n```"}, Answer()
    answer.message(text.replace("REPORT", json.dumps(report, indent=1)), None)
    assert answer.report({"required": ["evidence"]}) == (report if is_found else None)


@pytest.mark.thorough
def test_claude_is_reminded_by_its_own_runtime_when_it_answers_in_a_fence(project, results):
    said = iter([Say(f"```json\n{json.dumps(project.report())}\n```")])
    model = steps(project.report())
    [record] = project.triage(
        require_sandbox("claude"), results, scripted=lambda asked: next(said, None) or model(asked)
    )
    assert (record.status, record.report) == ("accepted", project.report())


@pytest.mark.thorough
def test_a_dressed_report_is_accepted_and_stored_resolved(real_sdk, project, results):
    evidence = "```console\n$ git log --oneline\n```\n- > `ci.log:1:` **FAILED test_calc.py::...add** (all 3 runs)"
    record = triage(real_sdk.name, project, results, LOOK, project.report(suspect_commit="HEAD~1", evidence=evidence))
    assert (record.status, record.report["suspect_commit"]) == ("accepted", project.culprit), record.detail


@pytest.mark.slow
def test_a_line_written_by_a_tool_and_read_back_is_refused(project, results):
    line = "OSError: no space left on dévice"
    report = project.report(evidence=f"> {line}")
    record = triage("codex", project, results, Write("notes.log", f"{line}\n"), "cat notes.log", report)
    assert record.status == "rejected" and "typed by the agent" in record.detail


@pytest.mark.thorough
def test_an_agent_may_bisect_in_a_copy_and_leave_a_test_report(real_sdk, project, results):
    copy = 'git clone -q . "$TMPDIR/copy" && cd "$TMPDIR/copy"'
    bisect = f"({copy} && git bisect start HEAD HEAD~2 && git bisect run python -B test_calc.py)"
    report = project.report(evidence=f"> {project.culprit[:7]}... is the first bad commit")
    record = triage(real_sdk.name, project, results, bisect, "touch junit.xml", report)
    assert record.status == "accepted", [record.detail, *(event.text for event in results.events(record.id))]
