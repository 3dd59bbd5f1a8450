"""What is shown is what ran, and it runs when pasted into a file."""

import re
import subprocess
import sys

import pytest
from support import require_sandbox

from bakeoff import InputError
from bakeoff.analysis import drift
from bakeoff.core import registry
from bakeoff.core.cutting import Piece, cut
from bakeoff.core.sdk import Confinement, Task
from bakeoff.core.steps import Say, Script
from bakeoff.isolation.workspace import Workspace, network
from bakeoff.scripted.server import ScriptedServer
from bakeoff.triage import task

FINDINGS = [finding for finding in drift.load(drift.BASELINE).findings if finding.trials]
#: Each distinct module, under the first trial that has it.
STORED = {
    (finding.sdk, trial.code): (finding, trial) for finding in reversed(FINDINGS) for trial in reversed(finding.trials)
}
WITHOUT_BAKEOFF = "import runpy, sys; sys.modules['bakeoff'] = None; del sys.argv[0]; "


def run_pasted(sdk, code, answered=True):
    """As a script with a prompt. Cursor has no model to script, so there its options are only built."""
    scripted = sdk.offline_evidence == "observed"
    how = "runpy.run_path(sys.argv[0], run_name='__main__')" + ("" if scripted else "['start']()")
    with Workspace() as space, ScriptedServer(Script(Say("Hello from the script."), repeat=True)) as server:
        (space.root / "pasted.py").write_text(code)
        variables = space.environment | network(server.url) | dict(sdk.offline(server.url, space.home).environment)
        command = [sys.executable, "-c", WITHOUT_BAKEOFF + how, space.root / "pasted.py", *["Say hello."] * scripted]
        done = subprocess.run(command, env=variables, cwd=space.repo, capture_output=True, text=True, timeout=120)
    assert not (scripted and done.returncode == 0) or ("Hello from the script." in done.stdout) == answered
    return done


@pytest.mark.parametrize(
    ("finding", "trial"), STORED.values(), ids=[f"{f.sdk}-{f.probe}-{f.trials.index(t)}" for f, t in STORED.values()]
)
def test_every_stored_code_runs_without_bakeoff(finding, trial):
    # This trial shows an address that misses the model.
    astray = (finding.probe, trial.holds) == ("sessions.gateway-works", False)
    done = run_pasted(require_sandbox(finding.sdk), trial.code, answered=not astray)
    # These trials are of a set-up that is meant to stop the SDK.
    stops = (finding.probe, trial.holds) in {
        ("tools.typo-refused", True),
        ("tools.dead-mcp-noticed", True),
        ("streaming.large-output", False),
    }
    assert done.returncode == 0 or (stops and re.search(r"^(openai_codex|claude_agent_sdk)\.", done.stderr, re.M)), (
        done.stderr
    )


@pytest.mark.parametrize("role", ["triage", "audit"])
def test_the_triages_code_runs_without_bakeoff(sdk, role, tmp_path):
    confinement = Confinement((), (), (), tmp_path, None) if role == "triage" else None
    code = sdk.triage(Task(role, tmp_path, tmp_path, "pytest", task.schema(), confinement=confinement)).code
    done = run_pasted(sdk, code)
    assert done.returncode == 0 and str(tmp_path) not in code, done.stderr


def test_the_baseline_holds_the_code_that_would_run_today():
    for finding in FINDINGS:
        sdk = registry.get(finding.sdk)
        plan = sdk.table("OFFLINE").get(finding.probe) or sdk.plans()[finding.probe]
        assert {trial.code for trial in finding.trials} <= {setup.recipe(sdk).code for setup in plan.setups}, finding


@pytest.mark.parametrize("name", registry.sdks())
def test_no_fix_reads_the_same_as_its_trap(name):
    sdk = registry.get(name)
    for id, plan in (*sdk.plans().items(), *sdk.table("OFFLINE").items()):
        for fix in getattr(plan, "others", ()):
            assert fix.recipe(sdk).code != plan.obvious.recipe(sdk).code, id


def test_only_what_a_function_uses_is_cut_out(tmp_path):
    (tmp_path / "shared.py").write_text("import os.path\n\n# Why.\nLIMIT = len(os.path.sep)\nUNUSED = 2\n")
    (tmp_path / "mine.py").write_text(
        "import functools as tools, json\nfrom .shared import LIMIT, UNUSED\nNAME = 'a'\n\n"
        "@tools.cache\ndef helper(json):\n    return json * LIMIT\n\ndef mine():\n    return helper(NAME)\n"
    )
    code, names = cut({"start": Piece(str(tmp_path / "mine.py"), "mine")}, NAME="b").code, {}
    exec(code, names)
    assert names["start"]() == "b" and "# Why." in code and "UNUSED" not in code and "import json" not in code


def uses_bakeoff():
    return Say("Hello")


@pytest.mark.parametrize(("function", "said"), [(uses_bakeoff, "without bakeoff"), (lambda: 1, "top level")])
def test_a_recipe_that_could_not_stand_alone_is_refused(function, said):
    with pytest.raises(InputError, match=said):
        cut({"start": function})


MODEL = "mine"


def with_my_model(options):
    options.model = MODEL
    return options


def test_a_name_that_both_files_define_is_refused_and_not_overwritten(tmp_path):
    with pytest.raises(InputError, match="each define MODEL"):
        registry.get("claude").triage(Task("audit", tmp_path, tmp_path, "", None, adjust=with_my_model))
