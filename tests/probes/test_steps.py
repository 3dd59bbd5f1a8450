"""A trial keeps the commands that it ran, and their output."""

import dataclasses
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from bakeoff.core import registry
from bakeoff.core.findings import FindingsFile
from bakeoff.core.steps import Shell
from bakeoff.engine.trace import Observation, Undecided
from bakeoff.probes import runner
from bakeoff.probes.catalogue import catalogue, plan_of
from bakeoff.probes.runner import MOST_STEP_CHARACTERS, trial
from bakeoff.report.findings import Findings


def test_steps_are_kept_short_and_without_this_machines_paths_or_proxy(real_sdk, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", proxy := "http://me:hunter2@127.0.0.1:9")
    repos = []

    def experiment(lab):
        repos.append(str(lab.repo))
        lab.run(lab.program("long", f"import os; print('x' * 5000, os.getcwd(), '{proxy}'); raise SystemExit(3)"))
        return Observation(True, "it ran")

    made = trial(experiment, real_sdk, plan_of(real_sdk, "streaming.command-output").obvious)
    [command] = [step for step in made.steps if step.label == "Command"]
    assert "sh long.sh" in command.text and command.failed and "raise SystemExit(3)" in made.steps[0].text
    assert "long started 42" in command.output and "<workspace>" in command.output
    assert len(command.output) < MOST_STEP_CHARACTERS + 50 and repos[0] not in made.model_dump_json()
    assert "[redacted]" in command.output and "hunter2" not in made.model_dump_json()


@pytest.mark.parametrize("ending", ["undecided", "crashed", "hung"])
def test_a_trial_that_gives_no_answer_keeps_its_code_and_steps(monkeypatch, ending):
    sdk, repos, release = registry.sdks()["codex"], [], threading.Event()

    def experiment(lab):
        repos.append(str(lab.repo))
        lab.run(Shell("echo $((6 * 7)) $PWD"))
        if ending == "hung":
            ran.set()
            release.wait()
        raise {"crashed": KeyError}.get(ending, Undecided)(f"nothing in {lab.repo}")

    def impatient(work, seconds):
        ThreadPoolExecutor().submit(work)
        assert ran.wait(60)
        raise TimeoutError("still running")

    if ending == "hung":
        ran = threading.Event()
        monkeypatch.setattr(runner, "unless_hung", impatient)
    finding = runner.find(dataclasses.replace(catalogue()["streaming.command-output"], experiment=experiment), sdk)
    release.set()
    [left] = finding.unfinished
    assert (finding.outcome, finding.trials, left.role) == ("unknown", [], "obvious") and "import" in left.code
    assert [step.output.strip() for step in left.steps if step.label == "Command"] == ["42 <workspace>"]
    assert ("still running" if ending == "hung" else "nothing in <workspace>") in left.reason
    assert repos[0] not in left.model_dump_json() and "holds" not in left.model_dump()
    assert "42 &lt;workspace&gt;" in Findings(FindingsFile(findings=[finding])).html()
