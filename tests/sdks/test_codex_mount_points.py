import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import pytest
from support import require_sandbox

from bakeoff.core.results import ResultsFolder
from bakeoff.core.steps import Shell
from bakeoff.lab.lab import open_lab
from bakeoff.probes.catalogue import plan_of
from bakeoff.sdks.codex.mount_points import kept_in

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux's sandbox has mount points")


def test_codex_removes_its_mount_points_unless_they_are_kept():
    sdk = require_sandbox("codex")
    with open_lab(sdk, plan_of(sdk, "permissions.outside-write-blocked").obvious) as lab:
        # The run's own TMPDIR is writable as /tmp is, and no other test shares it.
        folder = lab.workspace.tmp

        def hidden(names):
            return {name for name in names if name.startswith(".") and not name.startswith(".tmp")}

        def during_and_after_a_command():
            (command,) = lab.run(Shell(f"ls -A {folder}")).turn.commands
            return hidden(command.output.split()), hidden(path.name for path in folder.iterdir())

        made, left = during_and_after_a_command()
        assert ".codex" in made and not left
        with kept_in(folder):
            assert during_and_after_a_command() == (made, made)
        assert all(Path("/tmp", name).is_dir() for name in made)


def test_the_last_to_leave_removes_them_and_nothing_that_has_content(tmp_path):
    (tmp_path / ".git").mkdir()
    (tmp_path / ".git/HEAD").touch()
    (tmp_path / ".aws").touch()
    with ExitStack() as second:
        with kept_in(tmp_path):
            second.enter_context(kept_in(tmp_path))
        assert (tmp_path / ".codex").is_dir()
    assert sorted(path.name for path in tmp_path.rglob("*")) == [".aws", ".git", "HEAD"]


def test_the_same_folder_can_hold_results(tmp_path):
    with kept_in(tmp_path), ResultsFolder(tmp_path).exclusively():
        assert (tmp_path / ".codex").is_dir()


def test_one_that_arrives_as_another_leaves_has_them_all(tmp_path):
    def visit(_):
        with kept_in(tmp_path):
            return len(list(tmp_path.iterdir()))

    with ThreadPoolExecutor(3) as pool:
        assert set(pool.map(visit, range(1000))) == {4}
