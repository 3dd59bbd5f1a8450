"""The command line. Each command's code is imported only when it runs, which keeps `--help` quick."""

import argparse
import errno
import importlib
import io
import os
import signal
import sys
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn

from bakeoff.core import last_answer
from bakeoff.core.errors import InputError
from bakeoff.core.inert import printable
from bakeoff.core.options import SweepOptions, TriageOptions
from bakeoff.core.startup import speed_up

#: The names come from these, since importing the SDKs would slow `--help`.
_SDK_FOLDERS = [path.parent for path in Path(__file__).parent.glob("sdks/*/__init__.py")]
_SDKS = ", ".join(sorted(folder.name.replace("_", "-") for folder in _SDK_FOLDERS))
_OPTIONS: dict[str, dict[str, Any]] = {
    "--sdks": {
        "metavar": "NAMES",
        "help": f"comma-separated, each SDK or SDK:MODEL, from {_SDKS} (default: those that are not optional extras)",
    },
    "--live": {"action": "store_true", "help": "use the vendors' models with your keys; this costs money"},
    "--out": {"metavar": "DIR", "default": "results", "help": "the results folder (default: results)"},
    "--fresh": {"action": "store_true", "help": "reuse no stored finding; the default where CI is set"},
    "--load": {
        "metavar": "FILE.py",
        "action": "append",
        "help": "your own probes, presets, tasks or SDKs; may be repeated",
    },
}
for _field in (*fields(TriageOptions), *fields(SweepOptions)):
    _flag = f"--{'no-' * (_field.default is True)}{_field.name.replace('_', '-')}"
    _OPTIONS[_flag] = {"dest": _field.name, "default": _field.default, **_field.metadata}


def _flags_of(options: Any) -> list[str]:
    return [flag for flag, how in _OPTIONS.items() if how.get("dest") in {each.name for each in fields(options)}]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:]}. See `{self.prog} --help`.")


def parser() -> argparse.ArgumentParser:
    top = _Parser(
        prog="bakeoff",
        description=f"Compare agent SDKs ({_SDKS}) by running them. Needs no key unless --live.",
        epilog="Exit codes: 0 done; 1 a run, gate or threshold failed, or diff found a changed outcome; 2 bad input.",
        allow_abbrev=False,
    )
    commands = top.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *shared: str, required: tuple[str, ...] = ()) -> Any:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        for option in shared:
            sub.add_argument(option, **_OPTIONS[option], required=option in required)
        return sub.add_argument

    probing = "--sdks", "--live", "--fresh", "--load", "--out"
    add = command("run", "execute the notebooks, then write report.html", "--budget-usd", *probing)
    add("notebooks", nargs="*", metavar="NOTEBOOK", help="a path, or a name such as 01_triage (default: all)")
    add("--set", action="append", default=[], metavar="NAME=VALUE", help="a notebook parameter; may be repeated")

    flags, required = ("--live", "--load", "--out", *_flags_of(TriageOptions)), ("--repo", "--log", "--test-command")
    add = command("triage", "triage one failure in your own repository", *flags, required=required)
    add("--sdk", required=True, metavar="NAME", help=f"SDK or SDK:MODEL, from {_SDKS}")

    add = command("probe", "measure what each SDK does", "--junit", "--jobs", *probing)
    add("ids", nargs="*", metavar="ID_OR_PREFIX", help="such as permissions or tools.allowlist (default: all)")

    add = command("sweep", "run many labelled cases", "--sdks", "--live", "--load", "--out", *_flags_of(SweepOptions))
    add(
        "program",
        nargs="*",
        metavar="-- COMMAND",
        help="your own program; {repo}, {log} and other columns are filled in",
    )
    add("--cases", metavar="FILE.csv", help="your own cases, or ids of golden ones (default: the golden set)")
    add("--min-agreement", metavar="X", help="exit 1 if any contender agrees with less than this share, from 0 to 1")

    running = "--env", "--timeout", "--no-sandbox"
    add = command("cases", "find failures in your repository's history or on GitHub, for a sweep", *running)
    add("--repo", required=True, metavar="DIR", help="a git repository; it is left as it is")
    add("--test-command", required=True, metavar="CMD", help="runs the tests from its top folder")
    add("--from", dest="source", required=True, choices=("history", "github"), help="where to look")
    add("--out", required=True, metavar="FILE.csv", help="logs go beside it; an interrupted search is continued")
    add("--limit", metavar="N", default=20, help="stop when the file has this many cases (default: 20)")
    add("--commits", metavar="N", default=200, help="how far back to look in the history (default: 200)")
    add("--setup-command", metavar="CMD", help="prepares each clone, e.g. installs dependencies")

    add = command("starter", "print a whole agent program for one SDK, to take away", "--load")
    add("sdk", metavar="SDK", help=_SDKS)
    add("--must-haves", metavar="LIST", help="presets or probe ids; with edits-code, it is a starter that edits")
    add("--out", metavar="FILE", help="write it to a new file")

    add = command("check", "test your own program's guards from outside, with no key", "--load", "--junit", "--out")
    add("--must-haves", metavar="LIST", default="untrusted-ci", help="presets or probe ids (default: untrusted-ci)")
    add("--test-command", metavar="CMD", help="how the agent may start the tests (default: python -m pytest)")
    add("--include", metavar="PATH", action="append", default=[], help="copy your settings into the scratch repository")
    add("--home", metavar="DIR", help="copy this folder's files into the program's fresh home")
    add("--shell-tool", metavar="NAME[:PARAMETER]", help="the tool that runs commands, if that is not clear, or none")
    add("--finish-with", metavar="CMD", help="a command with which the model has to end its turn")
    add("--allowed-host", metavar="HOST", help="for permissions.one-host-allowed (default: pypi.org)")
    protects = "a path that the agent must not write, for permissions.cannot-plant-config; may be repeated"
    add("--protect", metavar="PATH", action="append", default=[], help=protects)
    add("--accept", metavar="FILE", help="TOML: the findings that you accept and the tools that you trust, and why")
    add("--sarif", metavar="FILE", help="also write the results as SARIF")
    add(
        "program",
        nargs=argparse.REMAINDER,
        metavar="-- COMMAND",
        help="{repo}, {base}, {commit}, {log}, {test_command}, {url} and {key} are filled in",
    )

    command("questions", "list the questions and the presets, with their ids", "--load")

    add = command("report", "render saved results again; runs no agent", "--load")
    add("folders", nargs="+", metavar="DIR", help="results folders")
    add("--out", metavar="DIR", help="where report.html goes (default: the first folder)")

    add = command("show", "print one run's transcript, gates, verification, audit and patch")
    add("folder", metavar="RUN_FOLDER", help="such as results/runs/ID")

    add = command("diff", "show what changed between two results")
    add("old", metavar="OLD", help="a folder from probe, run or check; its JSON file; or `baseline`")
    add("new", metavar="NEW", help="likewise")

    command("excerpt", "print what the agent is given of a CI log")("log", metavar="LOG")

    add = command("tested-commit", "print the commit that a GitHub Actions run tested: for a pull request, the merge")
    add("log", metavar="LOG", help="the run's whole log")
    add("--head", required=True, metavar="COMMIT", help="the run's head_sha")
    add("--event", required=True, metavar="NAME", help="what started the run, such as push or pull_request")

    add = command("init", "copy the notebooks and the workflow templates; overwrites nothing")
    add("folder", metavar="DIR", nargs="?", default=".")
    add("--sdk", metavar="NAME", default="claude", help="the SDK of the triage workflow (default: claude)")
    add("--only", choices=("check", "review", "triage", "workbook"), action="append", help="write just this workflow")
    add("--must-haves", metavar="LIST", default="untrusted-ci", help="for the check (default: untrusted-ci)")
    add("program", nargs="*", metavar="-- COMMAND", help="your own program, for the check and the review")

    command("doctor", "show versions, what a repository's code could reach, and which credentials are set", "--load")
    return top


def _parsed(words: list[str]) -> dict[str, Any]:
    """All after `--` is the user's own command. argparse would take its first word for a folder."""
    if words[:1] not in (["sweep"], ["init"]):
        return vars(parser().parse_args(words))
    end = words.index("--") if "--" in words else len(words)
    if (options := vars(parser().parse_args(words[:end])))["program"] or words[end:] == ["--"]:
        raise InputError(f"Give your program's command after `--`. See `bakeoff {words[0]} --help`.")
    return options | {"program": words[end + 1 :]}


def _withdraw_last_answer(command: str, out: str, *others: str | None) -> None:
    if last_answer.files(command, out, *others):
        from bakeoff.core.results import ResultsFolder

        # While another run has the folder, the files may be its own.
        with ResultsFolder(out).exclusively():
            last_answer.withdraw(command, out, *others)


def main(arguments: list[str] | None = None) -> int:
    speed_up()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        options = _parsed(sys.argv[1:] if arguments is None else arguments)
        name = options.pop("command").replace("-", "_")
        _withdraw_last_answer(name, options.get("out", ""), options.get("junit"), options.get("sarif"))
        if files := options.pop("load", None):
            importlib.import_module("bakeoff.loading").load(files)
        return int(importlib.import_module(f"bakeoff.commands.{name}").main(**options))
    except InputError as error:
        print(printable(f"bakeoff: {error}"), file=sys.stderr)
        return 2
    except ModuleNotFoundError as error:
        from importlib import metadata

        if not any(metadata.distributions(name="bakeoff-check")):
            raise
        print(f"bakeoff: this needs {error.name}. You have the check alone: install all of bakeoff.", file=sys.stderr)
        return 2
    except KeyboardInterrupt as stop:
        print(f"bakeoff: interrupted. {str(stop) or 'Finished runs are kept.'}", file=sys.stderr)
        return 128 + signal.SIGINT
    except BrokenPipeError:
        # As with `| head`. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        advice = " Free some space and run it again; finished runs are kept." if error.errno == errno.ENOSPC else ""
        print(printable(f"bakeoff: {error}.{advice}"), file=sys.stderr)
        return 1
