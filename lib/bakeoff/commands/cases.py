import itertools
import re
import shlex
import sys
from contextlib import closing
from pathlib import Path

from bakeoff.cases.case import Case
from bakeoff.cases.choose import top_folder
from bakeoff.commands import terminal
from bakeoff.core.errors import InputError
from bakeoff.core.git import resolve_commit
from bakeoff.core.parameters import count, number, words
from bakeoff.isolation import sandbox
from bakeoff.isolation.workspace import passed_variables
from bakeoff.mining import github, history
from bakeoff.mining.runs import Runs
from bakeoff.mining.sheet import Sheet
from bakeoff.triage import exposure


def main(
    repo: str,
    test_command: str,
    source: str,
    out: str,
    limit: str,
    commits: str,
    setup_command: str | None,
    env: list[str] | None,
    timeout: str,
    no_sandbox: bool,
) -> int:
    wanted, depth = count("--limit", limit, 1000), count("--commits", commits, 100_000)
    seconds, passed = number("--timeout", timeout, above=0), passed_variables(words(env))
    tests, setup = _cell("--test-command", test_command), _cell("--setup-command", setup_command or "")
    if not tests:
        raise InputError("Give the test command, such as `python -m pytest`.")
    folder, sheet = top_folder(repo), Sheet(Path(out))
    blank = Case("", folder, resolve_commit(folder, "HEAD"), sheet.log(""), tests, setup or None, no_sandbox=no_sandbox)
    if source == "github":
        search = github.cases(blank, sheet, wanted, seconds, _say)
    else:
        sandbox.require(no_sandbox)
        if problem := sandbox.unavailable():
            _say(f"Note: the tests run without a sandbox, and can reach {exposure.EVERYTHING}: {problem}.")
        search = history.cases(Runs(blank, passed, seconds), sheet, depth, _say)
    with closing(search):
        for case in itertools.islice(search, max(0, wanted - len(sheet.ids))):
            sheet.add(case)
            _say(f"{case.id}  {case.category or 'no label'}  ({case.label_source})")
    if not sheet.ids:
        advice = "Look further back with --commits." if source == "history" else "Try --from history."
        _say(f"No case was found, and nothing was written. {advice}")
        return 1
    again = [word for name in passed for word in ("--env", name)] + ["--no-sandbox"] * no_sandbox
    _say(f"Cases in {out}: {len(sheet.ids)}. Next: {shlex.join(['bakeoff', 'sweep', '--cases', out, *again])}")
    return 0


def _cell(flag: str, command: str) -> str:
    """As it will be read back from the file, so that a sweep runs what the search ran."""
    if control := re.search(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]", command):
        raise InputError(f"{flag} holds the character {control[0]!r}, which a CSV file of cases can't: type it again.")
    return command.replace("\N{NO-BREAK SPACE}", " ").strip()


def _say(line: str) -> None:
    terminal.say([line])
    sys.stdout.flush()
