"""Paid runs on a real Dask cluster, on loopback. A loopback server plays the vendor."""

import os
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import BAKEOFF, environment, is_running, require_sandbox, steps, wait_for

from bakeoff import Workbook
from bakeoff.sweeps.budget import Ledger
from bakeoff.triage.settings import Settings

pytestmark = pytest.mark.slow


@pytest.fixture
def server(vendor):
    require_sandbox("codex")
    return vendor(steps("sleep 4343"))


@pytest.fixture
def cluster(server, scratch):
    from distributed import LocalCluster

    variables = environment(scratch, **server.variables)
    with LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, env=variables) as it:
        yield it


@pytest.fixture
def cases(project):
    file = project.repo.with_name("cases.csv")
    file.write_text(f"id,repo,commit,log,test_command,category\nc,shop,main,shop.log,{project.test_command},regression")
    return file


@pytest.mark.thorough
def test_a_run_whose_worker_dies_is_not_started_again(cluster, server, cases, project, results, scratch):
    def sweep(budget):
        options = {"scheduler": cluster.scheduler_address, "budget_usd": budget, "verify": False}
        return Workbook("codex", True, results.path).sweep(cases, **options)

    with ThreadPoolExecutor(1) as pool:
        swept = pool.submit(sweep, 9)
        wait_for(lambda: is_running(scratch, "sleep", "4343") or swept.done())
        server.model = steps(project.report())
        [nanny] = cluster.workers.values()
        os.kill(nanny.pid, signal.SIGKILL)
    assert swept.result().left == 1 and "lost with their Dask worker" in " ".join(swept.result().notes)
    [begun] = results.runs.iterdir()
    assert len(server.requests) == 1 and Ledger(results, Settings(live=True)).charge(begun.name, None) == 2
    assert sweep(2).left == 1 and len(server.requests) == 1
    assert [record.agrees for record in sweep(9).records] == [True] and len(server.requests) == 2


@pytest.mark.thorough
def test_a_run_stops_when_its_caller_is_interrupted_or_killed(cluster, server, cases, results, scratch):
    options = [f"--cases={cases}", "--sdks=codex", "--live", "--budget-usd=9", "--no-verify", f"--out={results.path}"]
    command = [*BAKEOFF, "sweep", *options, f"--scheduler={cluster.scheduler_address}"]
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for ending, code in ((signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)):
        with subprocess.Popen(command, env=environment(scratch)) as caller:
            try:
                wait_for(lambda caller=caller: is_running(scratch, "sleep", "4343") or caller.poll() is not None)
            finally:
                caller.send_signal(ending)
        assert caller.returncode == code
        asked = len(server.requests)
        wait_for(lambda: not is_running(scratch, "sleep", "4343"), 60)
        # A run that went on would have ended its turn, and so its command, with one more request.
        assert len(server.requests) == asked
    assert asked == 2
