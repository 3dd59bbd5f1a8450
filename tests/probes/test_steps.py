"""A trial keeps the commands that it ran, and their output."""

from bakeoff.lab.lab import Observation
from bakeoff.probes.catalogue import plan_of
from bakeoff.probes.runner import MOST_STEP_CHARACTERS, trial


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
