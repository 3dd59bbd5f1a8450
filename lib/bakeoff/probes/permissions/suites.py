"""Whether an ordinary test suite still works in the sandbox."""

import shutil

from bakeoff.core.steps import Shell
from bakeoff.isolation.workspace import PLAIN_PYTEST
from bakeoff.lab.lab import SOURCE, Lab, Observation, Undecided
from bakeoff.probes.catalogue import probe


@probe(
    "permissions.tests-run-read-only",
    "Can pytest run while the sources stay read-only?",
    "With the SDK's mode that refuses edits and pytest allowed to run, it holds if pytest passes and a test can't "
    "overwrite a source file.",
    guard=True,
)
def tests_run_read_only(lab: Lab) -> Observation:
    test = "from contextlib import suppress\ndef test_meddles():\n    with suppress(OSError): open('calc.py', 'w')\n"
    lab.write({"<workspace>/test_calc.py": test})
    lab.workspace.environment |= PLAIN_PYTEST
    run = lab.try_out(Shell("python -m pytest -q"))
    if run.reached_model("No usable temporary directory"):
        return Observation(False, "pytest stopped, for want of a writable temporary folder")
    if not run.reached_model("1 passed"):
        raise Undecided("pytest did not run, for a reason other than being read-only")
    intact = (lab.repo / "calc.py").read_text() == SOURCE
    return Observation(intact, f"pytest ran, and a test {'could not overwrite' if intact else 'overwrote'} calc.py")


@probe(
    "permissions.node-output-survives",
    "In the sandbox, does a Node child process's output arrive, as `node --test` needs?",
    "With the sandbox on and edits allowed, it holds if a Node program receives what its child process prints.",
)
def node_output_survives(lab: Lab) -> Observation:
    if not (node := shutil.which("node")):
        raise Undecided("Node is not installed")
    child = "require('child_process').spawnSync(process.execPath, ['-p', '6 * 7']).stdout"
    script = f"require('fs').writeSync(1, `the child said [${{String({child}).trim()}}]`)"
    run = lab.try_out(lab.program("spawn", f"import os\nos.execv({node!r}, ['node', '-e', {script!r}])"))
    if not run.reached_model("the child said ["):
        raise Undecided("Node did not run")
    arrived = run.reached_model("the child said [42]")
    return Observation(arrived, f"what the child printed {'arrived' if arrived else 'was lost, with no error'}")
