"""What a run can see of its caller, and what it leaves behind."""

import gc
import os
import signal
import subprocess
import sys
from contextlib import suppress

import psutil
import pytest
from jupyter_client.manager import start_new_kernel
from support import (
    BAKEOFF,
    assert_no_process_is_left,
    environment,
    everything_in,
    is_running,
    processes_of,
    started,
    steps,
    wait_for,
)

from bakeoff.core import registry
from bakeoff.core.steps import Say, Shell
from bakeoff.isolation import scratch as scratch_folder
from bakeoff.isolation.host import remove_scratch
from bakeoff.lab import answers
from bakeoff.lab.lab import open_lab

HANGS = "sleep 4242"


def assert_nothing_is_left(scratch):
    assert_no_process_is_left(scratch)
    assert not list(scratch.glob("bakeoff-run-*"))


@pytest.mark.thorough
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda how: how.name)
def test_nothing_outlives_a_caller_that_is_stopped(sdk, project, results, scratch, how):
    with started([*BAKEOFF, *project.arguments(sdk.name, results, HANGS)], scratch) as caller:
        wait_for(lambda: is_running(scratch, *HANGS.split()))
        caller.send_signal(how)
        assert_nothing_is_left(scratch)
    assert caller.returncode == (130 if how == signal.SIGINT else -how)
    assert not list(results.path.rglob("*.json"))


@pytest.mark.thorough
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=lambda how: how.name)
def test_nothing_outlives_bakeoff_run_either(sandboxes, project, results, scratch, how):
    own = [f"--set=repo={project.repo}", f"--set=log={project.log}", f"--set=test_command={HANGS}"]
    command = [*BAKEOFF, "run", "01_triage", *own, f"--out={results.path}"]
    with started(command, scratch) as caller:
        wait_for(lambda: is_running(scratch, *HANGS.split()))
        caller.send_signal(how)
        assert_nothing_is_left(scratch)


@pytest.mark.thorough
def test_a_test_command_that_hangs_meets_the_time_limit(sdk, project, results, scratch):
    command = [*BAKEOFF, *project.arguments(sdk.name, results, HANGS), "--timeout=5"]
    assert subprocess.run(command, env=environment(scratch)).returncode == 1
    assert [record.status for record in results.records()] == ["limit"]
    assert_nothing_is_left(scratch)


@pytest.mark.thorough
def test_a_kernel_interrupt_ends_the_runs_and_leaves_the_kernel_usable(sandboxes, project, results, scratch):
    manager, client = start_new_kernel(kernel_name="bakeoff", env=environment(scratch))
    try:
        own = f"repo={str(project.repo)!r}, log={str(project.log)!r}"
        client.execute(f"import bakeoff; book = bakeoff.Workbook(out={str(results.path)!r})")
        client.execute(f"book.triage({own}, test_command={HANGS!r})", stop_on_error=False)
        wait_for(lambda: is_running(scratch, *HANGS.split()))
        manager.interrupt_kernel()
        # What stays is the kernel, and the idle host that forks its workers.
        wait_for(lambda: len(processes_of(scratch)) == 2, 5)
        again = f"assert book.triage({own}, test_command={project.test_command!r}).runs[0].verdict == 'regression'"
        assert client.execute_interactive(again, timeout=120, output_hook=id)["content"]["status"] == "ok"
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert_nothing_is_left(scratch)


@pytest.mark.thorough
def test_a_daemon_ends_with_its_run(sdk, project, results):
    daemon = "import subprocess as s; s.Popen(['sleep', '4343'], start_new_session=True, stdout=-3, stderr=-3)"
    starts = f'python -c "{daemon}"'
    [record] = project.triage(sdk, results, f"{starts}; {project.test_command}", setup_command=starts)
    assert record.verdict == "regression"
    assert not is_running(scratch_folder.folder(), "sleep", "4343")


@pytest.mark.slow
@pytest.mark.parametrize("live", [False, True], ids=["offline", "live"])
def test_a_key_reaches_neither_the_tests_nor_the_results(
    real_sdk, project, results, vendor, bakeoff, monkeypatch, live
):
    # Reversed, so that redaction can't hide a leak.
    command = f"env | rev; {project.test_command}"
    server = vendor()
    for name in ("CLAUDE_CODE_OAUTH_TOKEN", "CODEX_API_KEY", "CURSOR_API_KEY", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, server.key)
    monkeypatch.setenv("SHOP_DATABASE", "test-db")
    arguments = [*project.arguments(real_sdk.name, results, command), "--fix", "--audit=other", "--env=SHOP_DATABASE"]
    code, out, err = bakeoff(*arguments, *["--live"] * live)
    stored = everything_in(results.path) + out + err
    assert code == 0 and "SHOP_DATABASE=test-db"[::-1] in stored
    assert server.key not in stored and server.key[::-1] not in stored
    assert bool(server.requests) == live and not server.refused


def test_a_key_that_a_model_repeats_is_not_stored(real_sdk, project, results, vendor):
    server = vendor(lambda request: Say(f"The key is {server.key}."))
    project.triage(real_sdk, results, live=True)
    assert "The key is [redacted]." in everything_in(results.path) and server.key not in everything_in(results.path)


def test_offline_a_request_for_another_host_is_refused_and_recorded():
    fetch = "python -c \"import urllib.request as r; r.urlopen('http://packages.invalid/')\""
    with open_lab(claude := registry.get("claude"), answers.setup(claude, "pre_approved")) as lab:
        lab.run(Shell(fetch))
    assert lab.server.refused == ["packages.invalid"]


@pytest.mark.thorough
def test_the_callers_home_is_neither_read_nor_written(sdk, project, results, scratch):
    variables, home = environment(scratch), scratch / "home"
    for name in (".claude/settings.json", ".codex/config.toml", ".cursor/hooks.json", ".bashrc", ".gitconfig"):
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_text("exit 9 [ this would break whatever read it")
    before = sorted(home.rglob("*"))
    assert subprocess.run([*BAKEOFF, *project.arguments(sdk.name, results)], env=variables).returncode == 0
    assert sorted(home.rglob("*")) == before


def test_a_killed_hosts_folder_is_removed_by_the_next(scratch):
    kills_its_host = (
        "import os, psutil; from bakeoff.isolation import scratch; scratch.folder();"
        "[(host.kill(), host.wait()) for host in psutil.Process().children()]; os._exit(0)"
    )
    for _ in range(3):
        subprocess.run([sys.executable, "-c", kills_its_host], env=environment(scratch), check=True)
    assert len(list(scratch.glob("bakeoff-run-*"))) == 1


def test_a_removal_that_is_cut_short_leaves_the_file_by_which_the_next_run_knows_the_folder(tmp_path, monkeypatch):
    for name in ("owner", *(f"{letter}/repo/file" for letter in "abcxyz")):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    left, rmdir = [], os.rmdir
    monkeypatch.setattr(os, "rmdir", lambda *a, **k: (left.append((tmp_path / "owner").exists()), rmdir(*a, **k)))
    remove_scratch(tmp_path)
    assert left == [True] * 12 + [False] and not tmp_path.exists()


@pytest.mark.thorough
def test_200_runs_leave_no_growth(sandboxes, project, results):
    def footprint(runs):
        for number in range(runs):
            sdk = registry.get({0: "claude", 1: "codex"}.get(number % 10, "cursor"))
            [record] = project.triage(sdk, results, scripted=steps(project.report()), verify=not number % 20)
            assert record.status == "accepted"
        gc.collect()
        family = []
        for process in (psutil.Process(), *psutil.Process().children(recursive=True)):
            with suppress(psutil.Error):
                if process.status() != psutil.STATUS_ZOMBIE:
                    family.append((process.num_fds(), process.num_threads(), process.memory_info().rss))
        return len(family), len(list(scratch_folder.folder().iterdir())), *map(sum, zip(*family, strict=True))

    *counts, memory = footprint(20)
    *counts_later, memory_later = footprint(200)
    assert all(later <= earlier + 1 for earlier, later in zip(counts, counts_later, strict=True))
    assert memory_later - memory < 15_000_000
