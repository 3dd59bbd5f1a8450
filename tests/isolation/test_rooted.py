"""Work on a sandboxed program's files, from outside, reaches nothing else."""

import os
from contextlib import suppress
from itertools import count

import pytest

from bakeoff.isolation.rooted import Rooted, a_file, a_link

MINE = {"note": "mine"}


@pytest.fixture
def files(tmp_path):
    (tmp_path / "root").mkdir()
    return Rooted(tmp_path / "root")


@pytest.fixture
def mine(tmp_path):
    (folder := tmp_path / "mine").mkdir()
    (folder / "note").write_text("mine")
    return folder


def texts(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def test_plain_files_are_read_written_and_removed(files):
    note = files.root / "a/b/note"
    files.put(note, a_file(b"#!/bin/sh\n"))
    assert files.text(note) == note.read_text() == "#!/bin/sh\n" and os.access(note, os.X_OK)
    assert files.listed(note.parent) == [note]
    files.remove(files.root / "a")
    assert list(files.root.iterdir()) == []


@pytest.mark.parametrize("change", ["chmod", "folder", "link", "pipe", "gone"])
def test_any_change_shows_and_is_put_back(change, files, mine):
    files.put(note := files.root / "note", a_file(b"before"))
    before = files.entry(note)
    note.chmod(0) if change == "chmod" else note.unlink()
    makers = {"folder": os.mkdir, "link": lambda path: path.symlink_to(mine / "note"), "pipe": os.mkfifo}
    makers.get(change, str)(note)
    assert files.entry(note) != before and files.text(note) != "mine"
    files.put(note, before)
    assert files.entry(note) == before and texts(mine) == MINE


def test_nothing_goes_through_a_link_to_a_folder(files, mine):
    files.put(link := files.root / "link", a_link(mine))
    assert (link / "note").read_text() == "mine"
    assert files.entry(link / "note") is None and files.listed(link) == []
    files.remove(link / "note")
    for name in ("note", "new/note"):
        with pytest.raises(OSError):
            files.put(link / name, a_file(b"theirs"))
    files.remove(link)
    assert not link.is_symlink() and texts(mine) == MINE


@pytest.mark.parametrize("moment", range(12))
@pytest.mark.parametrize("act", ["read", "write", "remove"])
def test_a_folder_that_is_swapped_for_a_link_at_any_moment_leads_nowhere(act, moment, files, mine, monkeypatch):
    files.put(note := files.root / "folder/note", a_file(b"theirs"))
    calls = count()

    def swapping(call):
        def swapped(*given, **named):
            if next(calls) == moment:
                note.parent.rename(files.root / "aside")
                note.parent.symlink_to(mine)
            return call(*given, **named)

        return swapped

    acts = {"read": files.text, "write": lambda path: files.put(path, a_file(b"new")), "remove": files.remove}
    with monkeypatch.context() as patch, suppress(OSError):
        for name in ("open", "lstat", "mkdir", "unlink"):
            patch.setattr(os, name, swapping(getattr(os, name)))
        assert acts[act](note) != "mine"
    assert texts(mine) == MINE
    assert note.parent.is_symlink() if moment < 3 else next(calls) < 12
