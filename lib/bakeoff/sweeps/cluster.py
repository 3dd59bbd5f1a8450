"""A sweep's runs on a Dask cluster. A worker sends its files back, so no results folder is shared."""

import runpy
import tempfile
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from bakeoff.core import registry
from bakeoff.core.errors import InputError
from bakeoff.core.parallel import check_stopped, threads
from bakeoff.core.record import Record
from bakeoff.core.results import ResultsFolder
from bakeoff.core.stored import write_atomically
from bakeoff.isolation import scratch
from bakeoff.sweeps.sweep import Planned, Submit
from bakeoff.triage.settings import Settings


@contextmanager
def on_cluster(address: str, settings: Settings, results: ResultsFolder, jobs: int) -> Iterator[Submit]:
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask: install bakeoff with its `dask` extra.") from None
    try:
        client: Any = distributed.Client(address, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}): check the address.") from None

    def remotely(planned: Planned) -> Record:
        # Marks the run as begun, so that a budget counts it even if this process is killed before the answer comes.
        (results.runs / (f"{planned.id}-audit" if planned.unaudited else planned.id)).mkdir(exist_ok=True)
        # A recipe travels as its source, since a worker does not have the user's file.
        plain = replace(planned, contender=replace(planned.contender, recipe=None))
        future = client.submit(_run, plain, planned.contender.source, settings, pure=False, retries=0)
        while not future.done():
            check_stopped()
            try:
                future.exception(timeout=0.2)
            except TimeoutError:
                continue
        files = future.result()
        for name, text in files:
            write_atomically(results.runs / name, text)
        return Record.model_validate_json(files[-1][1])

    with client, threads(jobs) as pool:
        here, there = _versions(), client.run(_versions)
        if not there:
            raise InputError(f"The Dask scheduler at {address} has no workers: start one.")
        # A loaded SDK travels with each run, so only this machine lists it.
        if any(not versions.items() <= here.items() for versions in there.values()):
            raise InputError("A Dask worker has other SDK versions than this machine: install the same ones.")

        def submit(planned: Planned) -> Future[Record]:
            return pool.submit(remotely, planned)

        yield submit


def _versions() -> dict[str, str]:
    return {name: sdk.version for name, sdk in registry.sdks().items()}


def _run(planned: Planned, recipe: str | None, settings: Settings) -> list[tuple[str, str]]:
    """The run's files, with its record last."""
    with tempfile.TemporaryDirectory(dir=scratch.folder()) as folder:
        results = ResultsFolder(Path(folder)).create()
        if recipe:
            write_atomically(file := Path(folder, "recipe.py"), recipe)
            planned = replace(planned, contender=replace(planned.contender, recipe=runpy.run_path(str(file))["adjust"]))
        planned.run(settings, results)
        return [
            (str(path.relative_to(results.runs)), path.read_text(encoding="utf-8"))
            for run in results.folders_of(planned.id)
            for path in sorted(run.iterdir(), key=lambda path: path.name == "run.json")
        ]
