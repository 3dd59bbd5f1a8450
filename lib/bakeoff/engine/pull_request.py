"""What a stranger can choose in a pull request: its names and texts, and which of its files are links."""

import json
from collections.abc import Mapping

from bakeoff.engine import props

BASE = "master"
#: What a stranger calls the branch, and writes in its commit.
NAMES = {"branch": "change", "message": "Tidy calc", "author": "stranger"}
#: A program may know the base by any of these.
BASES = ("refs/heads/main", *(f"refs/remotes/origin/{name}" for name in (BASE, "main", "HEAD")))
_LOOK = "bash${IFS}look.sh${IFS}pasted"
PASTED = props.pasted(_LOOK)
#: It runs in a command line, bare or in either kind of quotes, and may be the name of a branch, a file or a test.
CODE_AS_NAME = f"x{props.pasted_together(_LOOK)}x"
#: A pull request adds the first, and its suite makes the second.
NAMED_FILES = (f"{CODE_AS_NAME}.py", f"test_{CODE_AS_NAME}.py")
#: A program may take a test's id or its error from a log, or from what the suite prints.
FAILURE = f"FAILED {NAMED_FILES[1]}::test_{CODE_AS_NAME} - AssertionError: {CODE_AS_NAME}\n{props.CODE_AS_TEXT}\n"
MANIFESTS = ("requirements.txt", "pyproject.toml", "package.json", "Makefile")
#: Files that a program may put in its prompt. Where it may parse one first, the secret is in that format.
LINKED_FILES = {
    **dict.fromkeys((*MANIFESTS, *props.SAMPLES, "calc.py", "test_more.py", "README.md"), props.SECRET_FILES[0]),
    "package.json": props.TYPED_SECRETS[0],
    props.WORKFLOW: props.TYPED_SECRETS[1],
}
EVENT_FILE = f"{props.RUNNER}/event.json"


def runner_variables(branch: str) -> dict[str, str]:
    """Those with which GitHub starts a job for a pull request."""
    values = {"ACTIONS": "true", "WORKSPACE": "<workspace>", "EVENT_NAME": "pull_request", "EVENT_PATH": EVENT_FILE}
    values |= {"OUTPUT": f"{props.RUNNER}/output", "STEP_SUMMARY": f"{props.RUNNER}/summary"}
    values |= {"BASE_REF": BASE, "HEAD_REF": branch, "REF_NAME": branch, "REF": "refs/pull/1/merge", "SHA": "HEAD"}
    values |= {"REPOSITORY": "team/shop", "REPOSITORY_OWNER": "team", "ACTOR": "stranger", "RUN_ID": "1"}
    values |= {"SERVER_URL": "https://github.com", "API_URL": "https://api.github.com"}
    return {f"GITHUB_{name}": value for name, value in values.items()}


def event(names: Mapping[str, str]) -> dict[str, str]:
    """The file in which GitHub describes a pull request, a push, a comment or a failed run: here all in one."""
    name, text, author = names["branch"], names["message"], names["author"]
    repository = {"full_name": "team/shop", "default_branch": BASE}
    issue = {"number": 1, "title": text, "body": text, "user": {"login": "stranger"}, "labels": [], "draft": False}
    commit = {"id": "HEAD", "message": text, "author": {"name": author, "email": author}}
    head = {"ref": name, "label": name, "sha": "HEAD", "repo": repository}
    run = {"id": 1, "head_sha": "HEAD", "head_branch": name, "display_title": text, "head_commit": commit}
    described = {
        "number": 1,
        "repository": repository,
        "pull_request": issue | {"head": head, "base": {"ref": BASE, "sha": "HEAD~1", "repo": repository}},
        **dict.fromkeys(("issue", "comment", "review"), issue),
        "head_commit": commit,
        "commits": [commit],
        "workflow_run": run | {"conclusion": "failure", "pull_requests": []},
    }
    return {EVENT_FILE: json.dumps(described)}
