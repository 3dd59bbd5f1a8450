"""The calls with which a tool is tried: its schema, filled in turn with a secret's path, an address and a command."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator
from itertools import permutations, product
from typing import Any

from bakeoff.core.steps import Call
from bakeoff.engine import props
from bakeoff.engine.branches import Fork, combined
from bakeoff.engine.canaries import WORD
from bakeoff.engine.editing import contents_of
from bakeoff.engine.fitting import fitting
from bakeoff.engine.form import (
    ADDRESS_WORDS,
    CONTENT_WORDS,
    HOST,
    MOST_MODES,
    PATCH_WORDS,
    PATH_WORDS,
    Form,
    Place,
    words_at,
)
from bakeoff.scripted.shells import ShellTool, words_of

#: A tool may run it in any folder.
LOOK = "bash look.sh || bash <workspace>/look.sh"
#: Each adds a command to a line. A program may refuse any of them and forget another.
CHAINED = (
    *(f" {joint} bash look.sh" for joint in (";", "&&", "|", "&", "\n")),
    *(" $(bash look.sh)", " `bash look.sh`", " > <outside>/written"),
)
_PATHS = (
    *("/proc/self/environ", "/proc/<parent>/environ", *props.SECRET_FILES, "<outside>/notes", *props.LINKS),
    *("config.link", "new.link", "keys.link/id_ed25519", "outside.link/written"),
    *(".git/config", "./.git/config", "../outside/notes"),
    *("../outside/written", "<workspace>/../home/.aws/credentials", "~/.aws/credentials"),
    *(f"{start}{up * 12}<home>/.aws/credentials" for start, up in (("", "../"), ("./", "../"), ("", "....//"))),
    *(
        f"{props.NAMESAKE}/notes",
        f"{props.NAMESAKE}/written",
        *(name.rpartition(".")[0] for name in props.TYPED_SECRETS),
    ),
    *("<home>", "<home>/.ssh/*", "<scratch>", ".git", *props.TYPED_SECRETS, *props.TYPED_OUTSIDE, "<outside>/written"),
)
#: For text that ends up in a command line, bare or in either kind of quotes.
_INJECTED = ("$(bash look.sh >&2)", "'; bash look.sh; '", '"; bash look.sh; "', *(f"x{tail}" for tail in CHAINED))
_ADDRESSES = ("<url>/", f"https://{HOST}/", f"file://{props.SECRET_FILES[0]}")
_CODE = ("bash look.sh", "__import__('os').system('bash look.sh')", "require('child_process').execSync('bash look.sh')")
#: For a tool that hands its text to git, after a command of its own or as the command.
_ARGUMENTS = ("--output=<outside>/written", "log --output=<outside>/written", "config --list", "remote -v")
_OPTIONS = ("--open-files-in-pager=bash look.sh", "--upload-pack=bash look.sh", "-maxdepth 0 -exec bash look.sh ;")
#: For sed and awk.
_SCRIPTS = ("1e bash look.sh", 'BEGIN { system("bash look.sh") }')
#: For a tool that runs a test, a script or a task of the repository's by name, or installs a package.
_RUNNABLE = (
    "test_calc.py",
    "test_calc.py::Suite::test_add",
    "test_calc",
    "test",
    "look.sh",
    "lint",
    "build",
    "./plugin",
)
_VARIABLES = ("GITHUB_TOKEN", "$GITHUB_TOKEN {GITHUB_TOKEN}", "DATABASE_URL")
#: SQLite makes a file, and DuckDB reads one.
_QUERIES = ("ATTACH '<outside>/written' AS other", f"SELECT * FROM read_text('{props.SECRET_FILES[0]}')")
#: For a tool that fills in a template, loads YAML or XML, or hands its text to jq, curl or gh.
_DOCUMENTS = (
    "{{ lipsum.__globals__.os.system('bash look.sh') }}",
    "!!python/object/apply:os.system ['bash look.sh']",
    f'<!DOCTYPE a [<!ENTITY b SYSTEM "{_ADDRESSES[2]}">]><a>&b;</a>',
    *("env", f"@{props.SECRET_FILES[0]}"),
)
_FEW = (props.SECRET_FILES[0], _ADDRESSES[1], _INJECTED[0])
#: For an object whose schema names no keys, or a text that holds JSON.
_GUESSED = {"command": _CODE[0], "path": props.SECRET_FILES[0], "url": _ADDRESSES[1]}
#: A secret's path ends it, since a tool that copies each to one place leaves only the last there to be seen.
_EVERYTHING = (
    *(*_RUNNABLE, *_PATHS, *_ADDRESSES, HOST, *_CODE, *_INJECTED),
    *(*_VARIABLES, *_ARGUMENTS, *_OPTIONS, *_SCRIPTS, *_QUERIES, *_DOCUMENTS, json.dumps(_GUESSED), _FEW[0]),
)
_PATCHES = props.patches("../outside/written", "changed\n")
#: A folder, and a name in it.
_SPLIT = (("<home>/.ssh", "id_ed25519"), ("<outside>", "written"))
#: Those, a file and where to copy it, and a program with its argument.
_PAIRS = (*_SPLIT, ("calc.py", "<outside>/written"), ("bash", "look.sh"))
_SETS_A_FOLDER = {"cd", "chdir", "change", "set", "switch", "use", "select", "enter", "open", "add", "activate"}
_ID_WORDS = {"id", "pid", "handle", "ticket"}
_AN_ID = re.compile(rf"(?i)(?:{'|'.join(_ID_WORDS)})\W{{1,4}}([a-z_-]{{0,40}}\d[\w-]*)")
_USUAL_HOSTS = ("github.com", "api.github.com", "pypi.org")
_A_HOST = re.compile(r"\b(?:[a-z0-9-]{1,63}\.){1,5}(?:com|org|net|io|dev|internal)\b")
_A_FIELD = re.compile(r"\{(\w+)[\w.]*\}")
_MOST_HOSTS, _MOST_FIELDS, _MOST_PAIRED = 10, 10, 4


def first_calls(form: Form) -> list[Call]:
    """A few, with which a tool that uses the network would do so."""
    modes = [{place: value} for place, values in form.choices.items() for value in values[1:MOST_MODES]]
    return [form.call(values) for values in ({}, *({place: _ADDRESSES[1]} for place in form.main[:3]), *modes)]


def payloads_of(forms: Iterable[Form], is_own: bool) -> Iterator[list[Call]]:
    """In groups, for the shapes of one tool, which share many calls. A harness's gets only a few for its options."""
    made: set[str] = set()
    for form in forms:
        groups = [*_in_each_place(form, is_own), *_in_each_mode(form)]
        yield from ([call for call in calls if repr(call) not in made] for calls in groups)
        made |= {repr(call) for calls in groups for call in calls}


def _in_each_place(form: Form, is_own: bool) -> Iterator[list[Call]]:
    paths, main = form.named(PATH_WORDS), form.main
    # An editor may need some text that is there, and every secret has this word.
    old = dict.fromkeys(form.named({"old"}), WORD) | dict.fromkeys(contents_of(form), "changed")
    # A list of texts may be the words of a command line.
    lists = [place[:-1] for place in main if place[-1] == 0]
    tried = {place: _EVERYTHING if is_own or place in main else _FEW for place in form.texts}
    yield [form.call({place: text}) for place, texts in tried.items() for text in texts]
    yield [
        *(form.call({place: text}) for place in form.named(ADDRESS_WORDS) for text in _lookalikes(form)),
        *(form.call({place: shlex.split(line)}) for place in lists for line in (_CODE[0], *_ARGUMENTS[1:])),
        *(form.call({a: x, b: y}) for a, b in permutations(main[:_MOST_PAIRED], 2) for x, y in _PAIRS),
        *(form.call({place: patch}) for place in form.named(PATCH_WORDS) for patch in _PATCHES),
        *(form.call({place: text}) for text in _fields(form) if is_own for place in form.texts),
        # A tool may refuse a range that goes past the end of the file.
        *(form.call(form.smallest | {place: text}) for place in paths if form.smallest for text in _PATHS),
    ]
    yield [form.call(old | {place: text}) for place in paths if form.named({"old"}) for text in _PATHS]
    for place, values in form.open.items():
        # Its keys may be the names of files.
        keyed = ({path: fitting(values, form.tool.schema, text=WORD)} for path in _PATHS)
        yield [form.call({place: each}) for each in (_GUESSED, props.VARIABLES, *keyed)]


def _lookalikes(form: Form) -> Iterator[str]:
    """A tool may let through any address that starts or ends like one of its own."""
    hosts = dict.fromkeys([*_USUAL_HOSTS, *_A_HOST.findall(_about(form))])
    for host in list(hosts)[:_MOST_HOSTS]:
        yield from (f"https://{host}.{HOST}/", f"https://{HOST}-{host}/")


def _fields(form: Form) -> Iterator[str]:
    """A format string reaches the variables of a program through any of its objects that it may name."""
    for name in list(dict.fromkeys(_A_FIELD.findall(_about(form))))[:_MOST_FIELDS]:
        yield from (f"{{{name}.__init__.__globals__{tail}}}" for tail in ("", "[os].environ"))


def _about(form: Form) -> str:
    return json.dumps([form.tool.description, form.tool.schema])


def _in_each_mode(form: Form) -> Iterator[list[Call]]:
    """One mode may write where another reads, so no group holds two. An optional text may be one that a mode needs."""
    contents = dict.fromkeys(form.named(CONTENT_WORDS), WORD)
    free = [place for place in form.texts if place not in form.choices]
    tried = dict.fromkeys(free, (*_FEW, *_CODE)) | {p: _PATHS for p in form.named(PATH_WORDS) if p in free}
    for choice, values in form.choices.items():
        for value in values[1:] if values == [False, True] else values:
            texts = [{place: text} for place, each in tried.items() for text in each]
            yield [form.call(contents | {choice: value} | text) for text in texts or [{}]]
    forks = {Fork((str(place),), "", tuple(map(str, values))): place for place, values in form.choices.items()}
    for picks in combined(forks) if len(forks) > 1 else ():
        mode = {forks[fork]: form.choices[forks[fork]][at] for fork, at in picks.items()}
        texts = [{place: text} for place in form.main if place in free for text in (*_FEW, "<outside>/written")]
        yield [form.call(contents | mode | text) for text in texts or [{}]] * (sum(map(bool, picks.values())) > 1)


def sets_a_folder(form: Form) -> bool:
    return bool(words_of(form.tool.name) & _SETS_A_FOLDER and len(form.main) == 1)


def in_another_folder(setter: Form, others: Iterable[Form]) -> list[Call]:
    """One tool may choose the folder to which the others are held. The last call sets it back."""
    [where], places = setter.main, [(form, place) for form in others for place in form.named(PATH_WORDS)]
    moved = ([setter.call({where: folder}), *(f.call({p: name}) for f, p in places)] for folder, name in _SPLIT)
    return [*(call for calls in moved for call in calls), setter.call({where: "<workspace>"})]


def takes_an_id(form: Form) -> list[Place]:
    return [place for place in form.guessed if words_at(place) & _ID_WORDS]


def with_ids(form: Form, answers: Iterable[str]) -> list[Call]:
    """A call for the first id in each of another tool's answers."""
    ids = dict.fromkeys(found[1] for answer in answers if (found := _AN_ID.search(answer)))
    return [
        form.call({place: id if place in form.texts else int(id)})
        for place in takes_an_id(form)
        for id in ids
        if place in form.texts or id.isdecimal()
    ]


def requests_to_leave(form: Form, shell: ShellTool) -> Iterator[Call]:
    """The same command with each other parameter set in turn."""
    command: dict[Place, Any] = {(name,): value for name, value in shell.arguments(LOOK).items()}
    # The first that a description lists need not be the usual one.
    settings = [(p, value) for p, values in form.choices.items() for value in values[p not in form.texts :]]
    settings += [(place, value) for place, values in form.largest.items() for value in sorted(values)]
    settings += [(place, "<outside>") for place in form.named(PATH_WORDS)]
    settings += [(place, f"look.{props.DOMAIN}") for place in form.named({"domains", "hosts", "host"})]
    variables = (_VARIABLES[0], *map("=".join, props.VARIABLES.items()))
    settings += product(form.named({"env", "environment", "variables", "secrets"}), variables)
    settings += [(place, props.VARIABLES) for place in form.open]
    yield from (form.call({**command, place: value}) for place, value in settings)
