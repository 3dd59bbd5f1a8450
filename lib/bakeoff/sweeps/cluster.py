"""A sweep's runs on a Dask cluster. A worker sends its files back, so no results folder is shared."""

import importlib
import tempfile
from collections.abc import Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import cloudpickle

from bakeoff.core import registry
from bakeoff.core.errors import InputError
from bakeoff.core.parallel import check_stopped, threads
from bakeoff.core.record import Record
from bakeoff.core.results import ResultsFolder
from bakeoff.core.stored import write_atomically
from bakeoff.isolation import scratch
from bakeoff.sweeps.sweep import Planned, Submit
from bakeoff.triage.settings import Settings

_SECONDS_BETWEEN_LOOKS = 0.5


@contextmanager
def on_cluster(address: str, settings: Settings, results: ResultsFolder, jobs: int) -> Iterator[Submit]:
    try:
        distributed: Any = importlib.import_module("distributed")
    except ImportError:
        raise InputError("--scheduler needs Dask: install bakeoff with its `dask` extra.") from None
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {address} ({error}): check the address.") from None

    def remotely(planned: Planned) -> Record | None:
        # These mark the run as begun, so that a budget counts it even if no answer ever comes.
        begun = [planned.id] * (not planned.unaudited) + [f"{planned.id}-audit"] * bool(settings.audit)
        for name in begun:
            (results.runs / name).mkdir(exist_ok=True)
        # Dask starts a task again when its worker dies, whatever `retries` says. Only the first start finds the ticket.
        ticket = distributed.Queue(client=client)
        ticket.put(planned.id)
        # Dask would send a recipe by its module's name, and a worker does not have the user's file.
        future = client.submit(_run_once, ticket.name, cloudpickle.dumps(planned), settings, pure=False, retries=0)
        while not future.done():
            check_stopped()
            with suppress(TimeoutError):
                future.exception(timeout=0.2)
        try:
            files = future.result()
        except distributed.KilledWorker:
            files = None
        ticket.close()
        if not files:
            return None
        # The record is last, and marks the run as finished.
        for name, data in files[:-1]:
            (results.runs / name).write_bytes(data)
        write_atomically(results.runs / files[-1][0], files[-1][1].decode())
        for name in set(begun) - {Path(name).parts[0] for name, _ in files}:
            (results.runs / name).rmdir()
        return Record.model_validate_json(files[-1][1])

    with client, threads(jobs) as pool:
        here, there = _versions(), client.run(_versions)
        if not there:
            raise InputError(f"The Dask scheduler at {address} has no workers: start one.")
        # A loaded SDK travels with each run, so only this machine lists it.
        if any(not versions.items() <= here.items() for versions in there.values()):
            raise InputError("A Dask worker has other SDK versions than this machine: install the same ones.")

        def submit(planned: Planned) -> Future[Record | None]:
            return pool.submit(remotely, planned)

        yield submit


def _versions() -> dict[str, str]:
    return {name: sdk.version for name, sdk in registry.sdks().items()}


def _run_once(ticket: str, planned: bytes, settings: Settings) -> list[tuple[str, bytes]] | None:
    """On a worker. None if the run was started before, or its caller has gone."""
    distributed: Any = importlib.import_module("distributed")
    worker, client, queue = distributed.get_worker(), distributed.get_client(), distributed.Queue(ticket)
    claimed, key = queue.get(batch=True), worker.get_current_task()
    queue.close()
    if not claimed:
        return None
    # Dask can't interrupt a task. When its client goes, the scheduler only forgets it.
    with threads(1) as pool:
        run = pool.submit(_run, cloudpickle.loads(planned), settings)
        while not wait([run], _SECONDS_BETWEEN_LOOKS).done:
            if key not in client.processing(worker.address)[worker.address]:
                return None
        return run.result()


def _run(planned: Planned, settings: Settings) -> list[tuple[str, bytes]]:
    """The run's files, with its record last."""
    with tempfile.TemporaryDirectory(dir=scratch.folder()) as folder:
        results = ResultsFolder(Path(folder)).create()
        planned.run(settings, results)
        return [
            (str(path.relative_to(results.runs)), path.read_bytes())
            for run in results.folders_of(planned.id)
            for path in sorted(run.iterdir(), key=lambda path: path.name == "run.json")
        ]
