"""What a clone has of the user's repository."""

import pytest

from bakeoff.core import git as our_git
from bakeoff.core.errors import InputError
from bakeoff.core.git import git, require_repository
from bakeoff.isolation import checkout


@pytest.fixture
def clone(tmp_path):
    (tmp_path / "clone").mkdir()
    return tmp_path / "clone"


def test_a_clone_has_the_tags_that_its_commit_reaches_and_no_later_one(project, clone):
    git(project.repo, "tag", "--annotate", "--message=First", "v1.0", "HEAD~2")
    git(project.repo, "tag", "release/é", project.culprit)
    git(project.repo, "tag", "--annotate", "--message=Repairs add", "v1.1")
    git(project.repo, "tag", "a-file", "HEAD:README.md")
    assert not list(checkout.clone(project.repo, project.culprit, clone))
    assert git(clone, "tag").split() == ["release/é", "v1.0"]
    assert git(clone, "describe") == git(project.repo, "describe", project.culprit)
    assert "Repairs add" not in git(clone, "cat-file", "--batch-all-objects", "--batch")
    git(clone, "fsck", "--strict")


def test_another_users_checkout_is_accepted_if_the_users_own_git_accepts_it(project, clone, tmp_path, monkeypatch):
    head = git(project.repo, "rev-parse", "HEAD").strip()
    git(project.repo, "config", "safe.directory", "*")
    # Git's own switch, since only root can give a folder away. It holds for the clone too.
    monkeypatch.setitem(our_git._ENVIRONMENT, "GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.chdir(project.repo)
    monkeypatch.setenv("HOME", str(clone))
    with pytest.raises(InputError, match=r"safe\.directory"):
        require_repository(project.repo)
    (tmp_path / ".gitconfig").write_text("[safe]\ndirectory = ~/shop\ndirectory = ~/clone\n[user]\nname = Someone\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    list(checkout.clone(project.repo, head, clone))
    assert (clone / "calc.py").exists() and "Someone" not in git(project.repo, "config", "--list")
