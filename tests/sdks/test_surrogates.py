"""JSON can spell half of a surrogate pair, as a model does when an emoji is cut. The run must survive it."""

import json

import pytest
from support import FAILED_LINE, require_sandbox, steps

from bakeoff.core.steps import Say

HALF = "cut \ud83d here \x1b[2J"


def saved_text(results):
    return "".join(path.read_bytes().decode() for path in results.path.rglob("*") if path.is_file())


@pytest.mark.thorough
def test_in_a_report(real_sdk, project, results, vendor, bakeoff):
    vendor(steps(project.test_command, project.report(next_step=HALF, evidence=f"> {FAILED_LINE}\n{HALF}")))
    code, out, errors = bakeoff(*project.arguments(real_sdk.name, results), "--live")
    [record] = results.records()
    assert (code, record.status, record.detail) == (0, "accepted", "")
    assert json.loads((results.path / "triage.json").read_bytes())["next_step"] == "cut \ufffd here \x1b[2J"
    assert "\x1b" not in out + errors and "cut \ufffd here" in saved_text(results)


@pytest.mark.thorough
@pytest.mark.parametrize("planned", [[Say(HALF)], [f"echo '{HALF}'", Say("No idea.")]], ids=["text", "command"])
def test_in_other_words(real_sdk, project, results, vendor, bakeoff, planned):
    vendor(steps(*planned))
    code, out, errors = bakeoff(*project.arguments(real_sdk.name, results), "--live", "--timeout=30")
    [record] = results.records()
    assert (code, record.status) == (1, "no-report"), record.detail
    assert record.cost_usd > 0 and "\x1b" not in out + errors and saved_text(results)


@pytest.mark.slow
def test_through_cursors_client(project, results):
    model = steps(project.test_command, project.report(next_step=HALF))
    [record] = project.triage(require_sandbox("cursor"), results, scripted=model)
    assert (record.status, record.report["next_step"]) == ("accepted", "cut \ufffd here \x1b[2J")
