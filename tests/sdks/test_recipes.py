"""What is shown is what ran, and it runs when pasted into a file."""

import os
import re
import runpy
import subprocess
import sys
import threading
import traceback

import pytest
from support import environment, require_sandbox

from bakeoff import InputError
from bakeoff.analysis import drift
from bakeoff.core import registry, task
from bakeoff.core.recipe import Recipe
from bakeoff.core.sdk import Confinement, Task
from bakeoff.core.steps import Say, Script
from bakeoff.isolation.session import WORKER_LOG, Session
from bakeoff.isolation.workspace import Workspace, network
from bakeoff.lab import answers
from bakeoff.lab.lab import open_lab
from bakeoff.lab.setup import Plan, Setup
from bakeoff.probes.catalogue import catalogue
from bakeoff.scripted.server import ScriptedServer

FINDINGS = [finding for finding in drift.load(drift.BASELINE).findings if finding.trials]
#: Each distinct module, under the first trial that has it.
STORED = {
    (finding.sdk, trial.code): (finding, trial) for finding in reversed(FINDINGS) for trial in reversed(finding.trials)
}
WITHOUT_BAKEOFF = "import runpy, sys; sys.modules['bakeoff'] = None; del sys.argv[0]; "
AS_A_SCRIPT = "runpy.run_path(sys.argv[0], run_name='__main__')"


def in_a_new_python(sdk, space, server, program, arguments):
    variables = space.environment | network(server.url) | dict(sdk.offline(server.url, space.home).environment)
    command = [sys.executable, "-c", program, *arguments]
    done = subprocess.run(command, env=variables, cwd=space.repo, capture_output=True, text=True, timeout=120)
    return done.returncode == 0, done.stdout + done.stderr


def in_a_worker(sdk, space, server, program, arguments):
    """A worker has the SDK imported already, which is most of such a short run."""

    def instead_of_a_recipe():
        sys.argv = ["-c", *arguments]
        sys.modules.update(dict.fromkeys(name for name in sys.modules if name.startswith("bakeoff.")))
        try:
            exec(program, {})
            print("\nIt ended well.")
        except BaseException:
            traceback.print_exc()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)

    with Session.of(sdk, Recipe(roles=instead_of_a_recipe), space, server.url) as session:
        session.ask("", timeout=120)
    output = (space.root / WORKER_LOG).read_text()
    return "\nIt ended well." in output, output


def run_pasted(sdk, code, where, answered=True):
    """As a script with a prompt. Cursor has no model to script, so there its options are only built."""
    scripted = sdk.offline_evidence == "observed"
    how = AS_A_SCRIPT + ("" if scripted else "['start']()")
    with Workspace() as space, ScriptedServer(Script(Say("Hello from the script."), repeat=True)) as server:
        (space.root / "pasted.py").write_text(code)
        arguments = [str(space.root / "pasted.py"), *["Say hello."] * scripted]
        ended_well, output = where(sdk, space, server, WITHOUT_BAKEOFF + how, arguments)
    assert not (scripted and ended_well) or ("Hello from the script." in output) == answered
    return ended_well, output


@pytest.mark.parametrize("where", [in_a_worker, in_a_new_python])
@pytest.mark.parametrize("code", ["import bakeoff", "from bakeoff.core.steps import Say", "os.getcwd()"])
def test_code_that_needs_bakeoff_or_lacks_an_import_would_be_noticed(code, where):
    ended_well, output = run_pasted(registry.get("codex"), code, where)
    assert not ended_well and re.search("ModuleNotFoundError|NameError", output)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("finding", "trial"), STORED.values(), ids=[f"{f.sdk}-{f.probe}-{f.trials.index(t)}" for f, t in STORED.values()]
)
def test_every_stored_code_runs_without_bakeoff(finding, trial):
    # This trial shows an address that misses the model.
    astray = (finding.probe, trial.holds) == ("sessions.gateway-works", False)
    ended_well, output = run_pasted(require_sandbox(finding.sdk), trial.code, in_a_worker, answered=not astray)
    # These trials are of a set-up that is meant to stop the SDK.
    stops = (finding.probe, trial.holds) in {
        ("tools.typo-refused", True),
        ("tools.dead-mcp-noticed", True),
        ("streaming.large-output", False),
    }
    # This SDK checks its output type itself, and the script's greeting is no report.
    no_report = "output_type=Verdict" in trial.code and "ModelBehaviorError" in output
    refused = re.search(r"^(openai_codex|claude_agent_sdk)\.|no attribute 'Shel'", output, re.M)
    assert ended_well or no_report or (stops and refused), output


@pytest.mark.thorough
def test_the_triages_code_runs_without_bakeoff(real_sdk, project, scratch, vendor):
    confinement = Confinement((), (), (), scratch, None)
    job = Task("triage", scratch, scratch, "pytest", task.schema(), confinement=confinement)
    (pasted := scratch / "pasted.py").write_text(real_sdk.triage(job).code)
    given = ["--repo", project.repo, "--log", project.log, "--test-command", project.test_command]
    command = [sys.executable, "-c", WITHOUT_BAKEOFF + AS_A_SCRIPT, pasted, *given]
    report = subprocess.check_output(command, env=environment(scratch, **vendor().variables), text=True)
    assert project.culprit in report and str(scratch) not in pasted.read_text()


def plans_of(sdk):
    found = [(id, read(sdk, id)) for id in sdk.answers for read in (answers.plan, answers.offline_plan)]
    return [(id, plan) for id, plan in found if isinstance(plan, Plan)]


def test_the_baseline_holds_the_code_that_would_run_today():
    for finding in FINDINGS:
        sdk = registry.get(finding.sdk)
        plan = answers.offline_plan(sdk, finding.probe) or answers.plan(sdk, finding.probe)
        assert {trial.code for trial in finding.trials} <= {setup.recipe(sdk).code for setup in plan.setups}, finding


@pytest.mark.parametrize("name", registry.known())
def test_no_fix_reads_the_same_as_its_trap(name):
    sdk = registry.get(name)
    for id, plan in plans_of(sdk):
        for fix in plan.others:
            assert fix.recipe(sdk).code != plan.obvious.recipe(sdk).code, id


@pytest.mark.parametrize("name", registry.known())
def test_every_answer_names_a_question_and_every_recipe_is_used(name):
    sdk = registry.get(name)
    assert sdk.answers.keys() - {"surveys"} <= catalogue().keys()
    named = set(re.findall(r"'recipe': '(\w+)'", repr(sdk.answers)))
    assert named == {file.stem for file in sdk.path("recipes").glob("[a-z]*.py")}


OWN = """
from claude_agent_sdk import ClaudeAgentOptions

TOOLS = ["Read", "Bash"]
TOOLS.remove("Bash")

def start():
    return ClaudeAgentOptions(tools=TOOLS)
"""


def test_a_users_recipe_runs_as_it_was_written_and_is_shown_whole(tmp_path):
    (tmp_path / "mine.py").write_text(OWN)
    with open_lab(registry.get("claude"), Setup("mine", runpy.run_path(str(tmp_path / "mine.py"))["start"])) as lab:
        assert lab.run().requests[0].tools == ["Read"] and OWN in lab.recipe.shown


def test_a_recipe_that_cannot_be_sent_to_a_worker_is_refused():
    lock = threading.Lock()
    with pytest.raises(InputError, match="can't be sent"):
        Setup("mine", lambda: lock).recipe(registry.get("claude"))


@pytest.mark.parametrize(
    "finding", [f for f in FINDINGS if f.outcome == "with-setup"], ids=lambda f: f"{f.sdk}-{f.probe}"
)
def test_a_set_up_adds_no_more_of_our_own_code_than_the_method_allows(finding):
    added = set(finding.trials[-1].options.splitlines()) - set(finding.trials[0].options.splitlines()) - {""}
    assert len(added) <= 40
