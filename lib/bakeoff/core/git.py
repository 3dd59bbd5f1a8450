"""Run git so that the result depends on the repository alone, not on who runs it or from where."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from bakeoff.core.errors import InputError
from bakeoff.core.parallel import check_interrupted

# Given on the command line, these outrank the repository's own config, which an agent may have edited.
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    # Git reads these two files from the user's home even when the user's config is switched off.
    f"core.excludesFile={os.devnull}",
    f"core.attributesFile={os.devnull}",
    "commit.gpgSign=false",
    "tag.gpgSign=false",
    # Housekeeping would leave a process running in a folder that is about to be moved or deleted.
    "gc.auto=0",
    "maintenance.auto=false",
)

_ENVIRONMENT = {
    "LC_ALL": "C",
    "TZ": "UTC",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_EDITOR": "true",
    # Asked for an object that it lacks, a partial clone would fetch it, by whatever program its config names.
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_AUTHOR_NAME": "bakeoff",
    "GIT_AUTHOR_EMAIL": "bakeoff@bakeoff.invalid",
    "GIT_COMMITTER_NAME": "bakeoff",
    "GIT_COMMITTER_EMAIL": "bakeoff@bakeoff.invalid",
}


#: As `env`, this lets git clone a folder of our own.
LOCAL = {"GIT_ALLOW_PROTOCOL": "file"}
# Looked up once, before any repository's code has had the chance to put another on PATH.
_PROGRAM = shutil.which("git") or "git"


def _command(repo: Path, args: Sequence[str]) -> list[str]:
    whose = tuple(item for item in os.environ.items() if item[0].startswith(("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG")))
    settings = (*_SETTINGS, *_safe_directories(whose))
    return [_PROGRAM, "-C", str(repo), *(word for setting in settings for word in ("-c", setting)), *args]


@cache
def _safe_directories(variables: tuple[tuple[str, str], ...]) -> list[str]:
    """The one setting that is taken from the user: which folders of other users they trust. No repository has a say."""
    asked = [_PROGRAM, "config", "--null", "--type=path", "--get-all", "safe.directory"]
    outside = dict(variables) | {"GIT_DIR": os.devnull}
    listed = subprocess.run(asked, env=outside, cwd="/", capture_output=True, check=False).stdout
    return [f"safe.directory={folder}" for folder in os.fsdecode(listed).split("\0")[:-1]]


def _environment() -> dict[str, str]:
    # Under sudo, git trusts the folders of the user who called it.
    return {"PATH": os.environ.get("PATH", os.defpath), "SUDO_UID": os.environ.get("SUDO_UID", ""), **_ENVIRONMENT}


def git(repo: Path, *args: str, env: Mapping[str, str] | None = None, stdin: bytes = b"") -> str:
    """Return the standard output of a git command, unstripped. Raises `subprocess.CalledProcessError`."""
    variables = _environment() | dict(env or {})
    done = subprocess.run(_command(repo, args), env=variables, input=stdin, capture_output=True, check=False)
    check_interrupted(done.returncode)
    # Text mode would turn CRLF into LF, and a patch of a CRLF file would no longer apply.
    stdout, stderr = (stream.decode("utf-8", errors="replace") for stream in (done.stdout, done.stderr))
    if done.returncode:
        raise subprocess.CalledProcessError(done.returncode, ["git", "-C", str(repo), *args], stdout, stderr)
    return stdout


def git_pipe(source: Path, first: Sequence[str], stdin: str, target: Path, second: Sequence[str]) -> None:
    """Give one command's output, which may not fit in memory, to another."""
    with tempfile.TemporaryFile(dir=target) as between:
        for repo, args, streams in (
            (source, first, {"input": stdin.encode(), "stdout": between}),
            (target, second, {"stdin": between, "stdout": subprocess.DEVNULL}),
        ):
            between.seek(0)
            done = subprocess.run(_command(repo, args), env=_environment(), stderr=subprocess.PIPE, **streams)  # type: ignore[call-overload]
            check_interrupted(done.returncode)
            if done.returncode:
                raise subprocess.CalledProcessError(done.returncode, args, "", done.stderr.decode(errors="replace"))


def require_repository(repo: Path) -> None:
    """Raise `InputError` unless `repo` is a git repository or a folder inside one."""
    if not os.path.isdir(repo):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        raise InputError(f"{repo} is not a git repository: there is no such folder. Give the folder of a clone.")
    try:
        git(repo, "rev-parse", "--git-dir")
    except subprocess.CalledProcessError as error:
        if "dubious ownership" in error.stderr:
            cure = "Give a clone of your own, or add it to git's safe.directory (which takes git 2.38 or later)"
            raise InputError(f"Git refuses {repo} because another user owns it. {cure}.") from None
        raise InputError(f"{repo} is not a git repository. Give the folder of a clone.") from None


def resolve_commit(repo: Path, name: str) -> str:
    """Return the full id of the commit that `name` (an id, a branch, a tag, `HEAD~2`) stands for."""
    ambiguous = False
    # A leading ^ would make git print the id with that sign in front of it.
    if name.isprintable() and not name.startswith(("-", "^")):
        try:
            return git(repo, "rev-parse", "--verify", f"{name}^{{commit}}").strip()
        except subprocess.CalledProcessError as error:
            ambiguous = "is ambiguous" in error.stderr
    require_repository(repo)
    if ambiguous:
        raise InputError(f"More than one commit in {repo} starts with {name!r}. Give the full id.")
    raise InputError(f"There is no commit {name!r} in {repo}. Check it with `git log`, or fetch it first.")
