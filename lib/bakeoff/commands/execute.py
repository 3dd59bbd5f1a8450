"""Have papermill execute the notebooks in this environment's Python."""

import json
import logging
import os
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bakeoff.check.prober import BATCH, FRESH
from bakeoff.commands.notebooks import SourceNotebook, probes_in
from bakeoff.core.cost import token_cap
from bakeoff.core.errors import InputError
from bakeoff.core.parallel import threads
from bakeoff.core.results import ResultsFolder
from bakeoff.core.sdk import Limits, Sdk
from bakeoff.core.startup import python_running
from bakeoff.core.stored import write_atomically
from bakeoff.isolation import scratch
from bakeoff.isolation.redact import Redactor
from bakeoff.probes import catalogue, suite

_SIDE_BY_SIDE = 2


@dataclass(frozen=True)
class Failure:
    notebook: str
    message: str
    bad_input: bool


def live_notice(notebooks: Sequence[SourceNotebook], sdks: Sequence[Sdk]) -> str:
    """Said here, because what a notebook prints is not seen until it has run."""
    probes = probes_in(notebooks)
    lines = [suite.live_notice([(probe, sdk) for probe in probes for sdk in sdks])] if probes else []
    cap = f"${Limits.usd:g}, or {token_cap(Limits.usd):,.0f} tokens if it can't be priced"
    return "\n".join([*lines, f"Each live triage, audit and fix is capped at {cap}."])


@contextmanager
def as_one_batch(fresh: bool) -> Iterator[None]:
    """The notebooks share this process's host and built cases, and each reuses what another has just found."""
    variables = {scratch.SHARED: str(scratch.folder()), BATCH: os.urandom(8).hex(), **({FRESH: "1"} if fresh else {})}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]


def execute_all(
    notebooks: Sequence[SourceNotebook], parameters: Mapping[str, object], results: ResultsFolder
) -> list[Failure]:
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    # A sweep takes longest, so the others fit beside it. Readers go last, and have nothing left to probe.
    first = sorted((n for n in notebooks if not n.reads_findings), key=lambda n: not n.calls("sweep"))
    readers = [notebook for notebook in notebooks if notebook.reads_findings]
    # Two readers side by side would each probe what is missing.
    probed = len(probes_in(first)) == len(catalogue.catalogue())
    kernels: list[Any] = []
    failures: list[Failure | None] = []
    manager = _kernel_manager(kernels)
    with threads(_SIDE_BY_SIDE) as pool:
        try:
            for stage in (first, *([readers] if probed else [[reader] for reader in readers])):
                failures += pool.map(lambda notebook: _execute(notebook, parameters, results, manager), stage)
        except KeyboardInterrupt:
            pool.shutdown(wait=False, cancel_futures=True)
            for kernel in kernels:
                with suppress(AttributeError):
                    kernel.provisioner.process.kill()
            raise
    return [failure for failure in failures if failure]


def _kernel_manager(started: list[Any]) -> type:
    """Whatever kernel a notebook names, and whatever kernels the user has, it runs on this Python."""
    import ipykernel_launcher
    from jupyter_client.kernelspec import KernelSpec
    from jupyter_client.manager import AsyncKernelManager

    class ThisPython(AsyncKernelManager):
        def __init__(self, **arguments: Any) -> None:
            # Sockets in a private folder: kernels that start together can't race for a port.
            sockets = Path(tempfile.mkdtemp(dir=scratch.folder()))
            super().__init__(transport="ipc", ip=f"{sockets}/k", connection_file=f"{sockets}/k.json", **arguments)
            started.append(self)

        @property
        def kernel_spec(self) -> KernelSpec:
            command = [*python_running(ipykernel_launcher.__file__), "-f", "{connection_file}"]
            return KernelSpec(
                argv=[*command, "--HistoryManager.enabled=False", "--log-level=CRITICAL"], language="python"
            )

    return ThisPython


def _execute(
    notebook: SourceNotebook, parameters: Mapping[str, object], results: ResultsFolder, manager: type
) -> Failure | None:
    import papermill

    name, began, failure = notebook.path.stem, time.monotonic(), None
    _announce(f"{name}: running")
    with tempfile.TemporaryDirectory(dir=scratch.folder()) as folder:
        executed = Path(folder, "executed.ipynb")
        try:
            papermill.execute_notebook(
                # papermill formats a path with the parameters, so a brace in it has to be doubled.
                str(notebook.path).replace("{", "{{").replace("}", "}}"),
                executed,
                {key: value for key, value in parameters.items() if key in notebook.parameters},
                kernel_name="bakeoff",
                language="python",
                progress_bar=False,
                request_save_on_cell_execute=False,
                kernel_manager_class=manager,
            )
        except papermill.PapermillExecutionError as error:
            bad_input = error.ename == InputError.__name__
            failure = Failure(name, error.evalue if bad_input else f"{error.ename}: {error.evalue}", bad_input)
        except RuntimeError as error:
            failure = Failure(name, str(error), bad_input=False)
        if executed.exists():
            redactor = Redactor({"<results>": str(results.path), "<scratch>": str(scratch.folder())})
            cleaned = json.dumps(redactor.value(json.loads(executed.read_bytes())), indent=1)
            write_atomically(results.path / "notebooks" / f"{name}.ipynb", cleaned + "\n")
    _announce(f"{name}: {'failed' if failure else 'done'} in {time.monotonic() - began:.0f} s")
    return failure


def _announce(line: str) -> None:
    # One write, so that two notebooks' lines do not mix.
    print(f"{line}\n", end="", flush=True)
