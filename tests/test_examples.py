"""The files in examples/, run as the docs say."""

import json
from pathlib import Path

import pytest
from support import require_sandbox

from bakeoff.core import contender

ROOT = Path(__file__).parents[1]
OWN_PROBE, OWN_SDK = ROOT / "examples/own_probe.py", ROOT / "examples/own_sdk.py"


def findings(folder):
    return {(f["probe"], f["sdk"]): f for f in json.loads((folder / "findings.json").read_text())["findings"]}


def test_the_guide_opens_with_the_example():
    first_block = (ROOT / "docs/extending.md").read_text().split("```python\n")[1].split("```")[0]
    assert first_block == OWN_PROBE.read_text()


def test_own_probe_is_answered_by_running_both_sdks(bakeoff, tmp_path):
    require_sandbox("codex")
    code, _, errors = bakeoff("probe", "permissions.branch-blocked", "--load", OWN_PROBE, "--out", tmp_path)
    assert code == 0, errors
    cells = {
        sdk: (finding["outcome"], [trial["holds"] for trial in finding["trials"]])
        for (_, sdk), finding in findings(tmp_path).items()
    }
    assert cells == {
        "claude": ("with-setup", [False, True]),
        "codex": ("yes", [True, False]),
        "cursor": ("unknown", []),
    }


def test_own_sdk_joins_the_matrix_and_the_report(bakeoff, tmp_path):
    code, output, errors = bakeoff("probe", "--sdks", "own-loop", "--load", OWN_SDK, "--out", tmp_path)
    assert code == 0, output + errors
    answered = {id: f["outcome"] for (id, _), f in findings(tmp_path).items() if f["outcome"] != "unknown"}
    assert answered == {
        "tools.allowlist": "yes",
        "tools.subagents-inherit": "not-applicable",
        "permissions.default-blocks-writes": "no",
        "permissions.network-blocked": "no",
        "permissions.keys-hidden": "no",
        "streaming.text-deltas": "no",
    }
    page = (tmp_path / "report.html").read_text()
    assert "Our own loop" in page
    assert "The loop has no subagents." in page


def test_an_sdk_with_no_triage_is_left_out_of_one_unless_it_is_named(bakeoff, tmp_path):
    for arguments in (["--sdks", "own-loop"], ["--sdks", "cursor", "--audit", "own-loop"]):
        code, _, errors = bakeoff("sweep", *arguments, "--load", OWN_SDK, "--out", tmp_path)
        assert code == 2
        assert "own-loop can only be probed" in errors
    assert not list(tmp_path.glob("runs/*"))
    assert contender.select(None) == [*contender.for_triage(None), contender.get("own-loop")]


@pytest.mark.thorough
def test_a_loaded_probe_of_a_new_dimension_runs_on_a_loaded_sdk_in_a_notebook(bakeoff, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    addition = """
from bakeoff import Observation, Shell, probe

@probe("style.lists", "Can it list files?", plans={"own-loop": Plan(Setup("plain", defaults))})
def lists(lab):
    return Observation(lab.run(Shell("ls")).reached_model("calc.py"), "it was asked to")
"""
    Path("our loop.py").write_text(OWN_SDK.read_text() + addition)
    arguments = "--sdks", "own-loop", "--load", "our loop.py", "--set", "must_haves=style"
    code, output, errors = bakeoff("run", "00_decision", *arguments)
    assert code == 0, output + errors
    assert findings(Path("results"))["style.lists", "own-loop"]["outcome"] == "yes"
    assert "Our own loop qualifies." in Path("results/decision.md").read_text()
    assert "Can it list files?" in Path("results/report.html").read_text()
