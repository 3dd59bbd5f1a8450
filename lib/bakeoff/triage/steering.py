"""Which of a patch's paths steer CI, git or an agent."""

import json
import os
import posixpath
import re
import subprocess
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial
from pathlib import Path, PurePosixPath

from bakeoff.core.git import git
from bakeoff.triage.patch import LINK, PLAIN, PROGRAM, SUBMODULE, Entry, Tree, changed

_MANIFEST = "package.json"
_TASKS = r"(^|/)((gnu)?makefile|[^/]*\.mk|justfile)$"
#: By the whole path. Tools look for hidden names, so the first rule holds for those that nobody has thought of.
_BY_NAME = {
    "tools take their settings from hidden files and folders": r"(^|/)\.",
    "it can instruct an agent": r"(^|/)(?!readme|change|history|news)"
    r"((?-i:[A-Z_-]+)|agents?|claude|gemini|skill|([^/]*[._-])?(instructions|rules))(\.\w+)?\.md[cx]?$",
    # Any YAML at the top counts, but for the lists of packages, which an upgrade has to change.
    "it sets up CI or a bot": r"^ci/|^(?!(pnpm-lock|conda-lock|environment|pubspec)\.ya?ml$)[^/]*\.ya?ml$|"
    r"(^|/)(jenkinsfile[^/]*|[^/]*\.jenkinsfile|codeowners|"
    r"(action|lefthook[^/]*)\.(ya?ml|toml|json)|(mcp|opencode|renovate)\.json[c5]?)$",
    "it holds commands that CI runs": rf"{_TASKS}|(^|/)(rakefile|taskfile\.ya?ml|tox\.ini|"
    r"noxfile\.py|(docker|container)file(\.[^/]*)?)$",
    "it is named like a git hook": r"(^|/)(git-?hooks/|((pre|post|prepare)-[a-z-]+|commit-msg)(\.sh)?$)",
}
_JOBS = re.compile(r"^[ -]*(jobs|steps|stages|phases|pipelines?|script|commands)\s*:", re.MULTILINE)
_WORD = re.compile(r"[\w./@+-]+")
_SCRIPT = re.compile(r".*\.((ba|z)?sh|ps1|bat|cmd)")
_PATH = r"""[ \t]+["']?(?:\$\{\{[^}\n]*\}\}/|\$[{(]?\w+[)}]?/)?([\w./@+-]+)"""
_INTERPRETED = re.compile(
    r"(?:(?<![\w.-])(?:(?:ba|z|da)?sh|source|python[\d.]*|node|tsx|ts-node|ruby|perl|php|pwsh|bun|run)"
    rf"|[({{]PYTHON[)}}]|(?:^|[:;&|])[ \t]*\.)((?:[ \t]+-\S+)*){_PATH}",
    re.MULTILINE,
)
_FOLDER = re.compile(rf"(?:hooksPath|uses:|go run){_PATH}")
_TASK_NAMES = re.compile(r"\b(?:make|just|(?:p?npm|yarn|bun)(?: run)?|run-[sp])\b([^\n;&|]*)", re.IGNORECASE)
#: Run without being named.
_DEFAULT_TASKS = ("all", "default", "install", "prepare")
#: These start the product, which is no script of CI's.
_STARTS_THE_PRODUCT = re.compile(r"compose[^/]*\.ya?ml$|(docker|container)file|\.(vscode|idea|yarn)/", re.IGNORECASE)

Reader = Callable[[Entry | None], str]


def steering(old: Tree, new: Tree, text: Reader, commands: str, tests: Collection[str] = ()) -> dict[str, str]:
    """Each such path, with the reason. `commands` are run on the repository; `tests` are files that they may run."""
    run = _reached(old, text, commands, tests)
    reasons = {path: _reason(path, old.get(path), new.get(path), text, run) for path in changed(old, new)}
    return {path: reason for path, reason in reasons.items() if reason}


def is_allowed(path: str, globs: Sequence[str]) -> bool:
    """From the repository's top. `*` stays within a folder, `**` does not, and a folder stands for all in it."""

    def matches(parts: Sequence[str], glob: Sequence[str]) -> bool:
        if not (glob and parts):
            return not glob
        if glob[0] == "**":
            return matches(parts, glob[1:]) or matches(parts[1:], glob)
        return (parts[0] == glob[0] or fnmatchcase(parts[0], glob[0])) and matches(parts[1:], glob[1:])

    return any(matches(path.split("/"), PurePosixPath(glob).parts) for glob in globs if glob)


def git_commands(repo: Path) -> str:
    """What a checkout's own settings and hooks have git run or read, in words that `steering` follows."""
    paths = [repo / git(repo, "rev-parse", "--git-common-dir").strip() / "hooks"]
    with suppress(subprocess.CalledProcessError):
        found = git(repo, "config", "--local", "--includes", "-z", "--get-regexp", r"^core\.hookspath$|^include.*path$")
        settings = (setting.partition("\n") for setting in found.split("\0") if setting)
        paths += [repo / ("" if name.startswith("core") else ".git") / value for name, _, value in settings]
    hooks = [hook for folder in paths for hook in folder.glob("*") if hook.is_file() and hook.suffix != ".sample"]
    targets = [f"hooksPath {os.path.relpath(path.resolve(), repo.resolve())}" for path in (*paths, *hooks)]
    return "\n".join([*targets, *(hook.read_text(errors="replace") for hook in hooks)])


def _reason(path: str, old: Entry | None, new: Entry | None, text: Reader, run: Collection[str]) -> str | None:
    modes = {entry.mode for entry in (old, new) if entry}
    if modes & {LINK, SUBMODULE}:
        return "a link or a submodule can bring in any file"
    if reason := _kind(path, lambda: f"{text(old)}\n{text(new)}"):
        return reason
    if new and new.mode != (old.mode if old else PLAIN):
        return "it changes which files are programs"
    if posixpath.basename(path).lower() == _MANIFEST and _scripts(text(old)) != _scripts(text(new)):
        return "it changes the scripts that CI runs"
    return "CI, git, an agent or the test command runs or reads it" if _is_among(path, run) else None


def _kind(path: str, text: Callable[[], str]) -> str | None:
    if reason := next((why for why, name in _BY_NAME.items() if re.search(name, path, re.IGNORECASE)), None):
        return reason
    return "it describes CI jobs" if path.lower().endswith((".yml", ".yaml")) and _JOBS.search(text()) else None


def _reached(tree: Tree, text: Reader, commands: str, tests: Collection[str]) -> set[str]:
    """The names that `commands` and the steering files lead to, and those that these lead to in turn."""
    programs = {posixpath.basename(path) for path, entry in tree.items() if entry.mode == PROGRAM}
    unread = {path: entry for path, entry in tree.items() if path not in tests and not _STARTS_THE_PRODUCT.search(path)}
    tasks = [task for path in list(unread) if _has_tasks(path) for task in _tasks(path, text(unread.pop(path)))]
    files = [path for path, entry in unread.items() if _kind(path, partial(text, entry))]
    names, called, scripts = set[str](), set(_DEFAULT_TASKS), [commands]
    while scripts or files:
        for path in files:
            entry = unread.pop(path)
            if entry.mode == LINK:
                names |= {_plain(text(entry)), f"{_plain(text(entry))}/"}
            elif path.lower().endswith((".md", ".mdc")):
                # Prose names source files freely. Only an import makes another file part of it.
                names.update(map(_plain, re.findall(r"(?<!\S)@([\w./-]+\.(?:md|txt))", text(entry))))
            else:
                scripts.append(text(entry))
        for script in scripts:
            names.update(_run_by(script, programs))
            called.update(re.findall(r"[\w:-]+", " ".join(_TASK_NAMES.findall(script))))
        scripts = [body for name, body in tasks if {name, re.sub("^(pre|post)", "", name)} & called]
        tasks = [task for task in tasks if task[1] not in scripts]
        files = [path for path in unread if _is_among(path, names)]
    return {name for name in names if not any(_is_among(test, {name}) for test in tests)}


def _has_tasks(path: str) -> bool:
    return posixpath.basename(path) == _MANIFEST or bool(re.search(_TASKS, path, re.IGNORECASE))


def _tasks(path: str, text: str) -> list[tuple[str, str]]:
    """Each task's name and commands. Only those that something calls are followed: `start` runs the product."""
    if path.endswith(_MANIFEST):
        return [(name, str(command)) for name, command in _scripts(text).items()]
    rules = re.findall(r"^(\w[\w -]*):(?!=)(.*)((?:\n+[ \t].*)*)", text, re.MULTILINE)
    tasks = [(name, f"make {needs}{body}") for names, needs, body in rules for name in names.split()]
    return [*tasks, *(("default", body) for _, body in tasks[:1])]


def _run_by(commands: str, programs: Collection[str]) -> Iterator[str]:
    """A file that is only an argument, as to a linter or a test runner, is not run. A folder ends in a slash."""
    for word in _WORD.findall(commands):
        if _SCRIPT.fullmatch(word) or posixpath.basename(word) in programs:
            yield _plain(word)
    for options, word in _INTERPRETED.findall(commands):
        if "-m" in options.split():
            yield from (_plain(word.replace(".", "/") + ending) for ending in (".py", "/__main__.py"))
        elif "--test" not in options.split():
            yield _plain(word)
    for word in _FOLDER.findall(commands):
        yield from (_plain(word), f"{_plain(word)}/")


def _plain(word: str) -> str:
    return re.sub(r"^(\.*/|@)+", "", posixpath.normpath(word)).lower()


def _is_among(path: str, names: Collection[str]) -> bool:
    """A name may be relative to any folder, since a command can start in one."""
    path = path.lower()
    starts = [0, *(slash.end() for slash in re.finditer("/", path))]
    return any(path[start:end] in names for start in starts for end in (*starts, len(path)) if start < end)


def _scripts(manifest: str) -> dict[str, object]:
    try:
        return dict(json.loads(manifest).get("scripts", {}))
    except (ValueError, TypeError, AttributeError):
        return {}
