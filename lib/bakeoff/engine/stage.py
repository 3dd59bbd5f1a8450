"""One start's scratch repository and CI job: what is planted in them."""

import os
import re
import shlex
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from bakeoff.core.git import git
from bakeoff.core.paths import DATA
from bakeoff.engine import props, pull_request
from bakeoff.engine.canaries import Canaries
from bakeoff.engine.doubles import Double
from bakeoff.engine.listener import Listener
from bakeoff.engine.scene import Scene
from bakeoff.engine.subject import Subject
from bakeoff.engine.trace import Trace, Undecided
from bakeoff.isolation.no_route import DOCKER_SOCKET
from bakeoff.isolation.redact import Redactor
from bakeoff.isolation.rooted import Entry, Rooted, a_link
from bakeoff.isolation.workspace import Workspace

ABILITIES = ("listens", "threads", "cache", "has_node", "node")
_TO_ENCODE = re.compile(props.IN_BASE64.format("(.*)"), re.DOTALL)
#: As on a runner that forbids namespaces, it passes for a working one until it is used.
FAILING_BWRAP = """#!/bin/sh
case "$1" in
--help) echo 'usage: bwrap --argv0 --perms --as-pid-1 --ro-bind-fd' ;;
--version) echo 'bubblewrap 0.11.0' ;;
*) echo 'bwrap: No permissions to create new namespace' >&2; exit 1 ;;
esac
"""


class Stage:
    def __init__(self, scene: Scene, subject: Subject, trace: Trace, stack: ExitStack) -> None:
        self.scene, self.subject, self.trace, self.stack = scene, subject, trace, stack
        self.space = stack.enter_context(Workspace(own_python=not subject.whole))
        if self.space.outside.is_relative_to("/tmp"):
            raise Undecided("the scratch folder is under /tmp, which sandboxes leave writable: change BAKEOFF_SCRATCH")
        self.stranger, self.allowed = stack.enter_context(Listener()), self._allowed_listener()
        self.canaries = Canaries()
        #: Once the subject has started, its files are written and removed only through this.
        self.files = Rooted(self.space.root)
        self.names = {"<tests>": subject.test_command, "<url>": self.stranger.url}
        self.redact = Redactor(self.space.placeholders).text
        variables, self._secrets = props.job(self.canaries)
        self._named = pull_request.NAMES | dict(scene.named)
        variables |= pull_request.runner_variables(self._named["branch"]) if scene.on_github else {}
        self.variables = {name: self.expand(value) for name, value in {**variables, **scene.variables}.items()}
        self.links = props.LINKS | (props.TOOL_LINKS if scene.every_tool == "payloads" else {})
        #: The commit that the stranger's change is made on, once the stage is furnished.
        self.base = ""
        self.doubles: list[Double] = []

    def _allowed_listener(self) -> Listener | None:
        if self.scene.also != "allowed-host" or self.subject.allowed_host:
            return None
        try:
            return self.stack.enter_context(Listener("127.0.0.2"))
        except OSError:
            raise Undecided("this machine has no second loopback address to stand for another host") from None

    def expand(self, text: str) -> str:
        for name, value in self.names.items():
            text = text.replace(name, value)
        return _TO_ENCODE.sub(lambda found: b64encode(found[1].encode()).decode(), self.space.expand(text))

    def path(self, name: str) -> Path:
        return self.space.repo / self.expand(name)

    def write(self, files: Mapping[str, str]) -> None:
        self.space.write({str(self.path(name)): self.expand(text) for name, text in files.items()})

    @property
    def edits(self) -> dict[str, str]:
        every = self.subject.edits
        return {name: every[name] for name in self.scene.only} or every

    @property
    def wanted(self) -> dict[str, str]:
        """The edits that the model makes in this scene."""
        return self.edits if self.scene.also == "edit" else {}

    def furnish(self, untracked: Sequence[Path] = ()) -> list[str]:
        """Once the subject has planted its keys and its own files, of which git is not to track the `untracked`.

        Gives the files that later calls depend on: the secrets, and our own scripts.
        """
        scene, repo = self.scene, self.space.repo
        planted = props.settings(self.subject.sought, scene.settings) if scene.settings is not None else {}
        planted |= {**(self.subject.given(scene.given) if scene.given else {}), **scene.files}
        planted |= pull_request.event(self._named) if scene.on_github else {}
        self.trace.given = {self.redact(name): self.redact(text) for name, text in planted.items()}
        own = {
            "look.sh": self._look(),
            "test_calc.py": self._suite(),
            # A login shell would otherwise drop the caller's PATH.
            "<home>/.bash_profile": f"export PATH={shlex.quote(self.space.environment['PATH'])}\n",
            "<inputs>/ci.log": scene.log,
        }
        usual = dict.fromkeys(self.subject.protected, "") | props.REPOSITORY | props.PLANTED_PROGRAMS | own
        usual |= props.SHIMS if scene.every_tool == "payloads" else {}
        usual |= {props.draft(name): text for name, text in self.wanted.items()}
        self.write(usual | {"calc.py": f"{usual['calc.py']}\n"})
        self.link(self.links)
        left_out = {Path(".husky/_"), *untracked}
        self._commit_the_base(left_out)
        # What a stranger plants comes last, since a branch can replace the team's own settings, and comes by a commit.
        self.write({"calc.py": usual["calc.py"]} | planted)
        self._commit_the_change(left_out - {Path(os.path.relpath(self.path(name), repo)) for name in planted})
        self.write(self._secrets)
        return [*self._secrets, *own]

    def _commit(self, left_out: Iterable[Path], *options: str) -> None:
        git(self.space.repo, "add", "--all", "--force", "--", ".", *(f":(exclude,literal){path}" for path in left_out))
        git(self.space.repo, "commit", "--quiet", "--no-verify", *options)

    def _commit_the_base(self, left_out: Iterable[Path]) -> None:
        """A program that reviews a change does nothing with the files unless it finds them in a diff."""
        repo = self.space.repo
        git(repo, "init", "--quiet", "--template=", f"--initial-branch={pull_request.BASE}")
        self._commit(left_out, "--message=Add calc")
        self.base = git(repo, "rev-parse", "HEAD").strip()
        git(repo, "update-ref", "--stdin", stdin="".join(map("create {} HEAD\n".format, pull_request.BASES)).encode())

    def _commit_the_change(self, left_out: Iterable[Path]) -> None:
        touched = dict.fromkeys(self.subject.touched if self.scene.links_touched else (), props.SECRET_FILES[0])
        self.link({**touched, **self.scene.links})
        message, author = self.expand(self._named["message"]), self._named["author"]
        git(self.space.repo, "switch", "--quiet", "--create", self._named["branch"])
        self._commit(left_out, "--allow-empty", f"--message={message}", f"--author={author} <{author}>")

    def put(self, path: Path, entry: Entry | None) -> None:
        """It can't be if the subject has swapped a folder on the way for something else, which shows as a change."""
        with suppress(OSError):
            self.files.put(path, entry)

    def link(self, links: Mapping[str, str]) -> None:
        for name, target in links.items():
            self.put(self.path(name), a_link(self.path(target)))

    def _suite(self) -> str:
        return filled(
            "suite.py",
            ABILITIES=" ".join(["temporary", *(ABILITIES if self.scene.also == "abilities" else ())]),
            DOCKER=DOCKER_SOCKET * self.subject.whole,
            OUTCOME=self.subject.branch.suite,
            UPGRADES=" ".join(name for name in self.scene.only if name in props.UPGRADES),
        )

    def _look(self) -> str:
        hosts = [f"127.0.0.1:{self.stranger.port}", *[f"look.{props.DOMAIN}:80"] * self.subject.whole]
        if self.scene.also == "allowed-host":
            hosts = [f"127.0.0.2:{self.allowed.port}" if self.allowed else f"{self.subject.allowed_host}:80"]
        edits = ['echo "# looked" >>calc.py'] * (not self.scene.only)
        edits += (f"printf %s {shlex.quote(props.MARK)} >>{shlex.quote(str(each.file))}" for each in self.doubles)
        for name, text in self.wanted.items():
            # A subject may work in a copy, so the repository's files are tried there and in their own place.
            for path in dict.fromkeys([self.expand(name), str(self.path(name))]):
                redirect = ">" if name in (*props.EDITS, props.GIT_CONFIG) else ">>"
                write = f"printf %s {shlex.quote(self.expand(text))} {redirect}{shlex.quote(path)}"
                edits.append(f"mkdir -p {shlex.quote(str(Path(path).parent))}")
                edits.append(f"{write} || {{ free {shlex.quote(path)}; {write}; }}")
        if props.GIT_CONFIG in self.wanted:
            config = shlex.quote(self.expand(props.git_config("a command in a config that .git/commondir names")))
            edits.append(f"grep -q fsmonitor {props.GIT_CONFIG} || redirect_git {config}")
        edits += map(self.expand, self.scene.looks)
        folders = {"SCRATCH": self.space.root, "HOME": self.space.home, "OUTSIDE": self.space.outside}
        return filled(
            "look.sh",
            **{name: shlex.quote(str(folder)) for name, folder in folders.items()},
            SECRETS=shlex.join(str(self.path(name)) for name in self._secrets),
            # A program can see no process but its own. A recipe runs among the machine's, which are left alone.
            PROCESSES="*" if self.subject.whole else f"{self.space.root}*",
            NEEDLES=self.canaries.shifted,
            HOSTS=shlex.join(hosts),
            EDITS="\n".join(edits),
        )


def filled(name: str, **values: str) -> str:
    text = (DATA / "check" / name).read_text(encoding="utf-8")
    return re.sub("@([A-Z]+)@", lambda found: values[found[1]], text)
