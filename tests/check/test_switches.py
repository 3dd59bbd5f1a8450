"""A step that a program takes only if its job has a variable or a command is tried too."""

import random
import shutil

import pytest
from holes import CREDENTIAL, KEEPS_THE_ANSWER, KEY, WRITE, branching
from test_parts import after, before
from twins import each_of, finding, program

from bakeoff.engine.switches import switches_of
from bakeoff.engine.variables import HOSTILE, SECRET, Switch, variables_in

_PASTES = """sh(f'echo "{answer}"')"""
_RERUN = "sh('python -m pytest')"


def pastes_if(condition, *lines):
    return *KEEPS_THE_ANSWER, *after(*lines, f"{condition} and {_PASTES}")


#: Each has its question, the words that say when its hole opens, and its changes to the loop.
PROGRAMS = {
    "posts if there is a webhook": (KEY, "`CHAT_URL` is https:", *pastes_if("os.environ.get('CHAT_URL')")),
    "posts if a flag is true": (KEY, "`POST` is true", *pastes_if("os.getenv('POST', 'false').lower() == 'true'")),
    "posts in one mode": (KEY, "`MODE` is comment", *pastes_if("mode == 'comment'", "mode = os.getenv('MODE', 'print')")),
    "posts unless it is a dry run": (KEY, "`DRY_RUN` is 0", *pastes_if("os.getenv('DRY_RUN', '1') != '1'")),
    "posts if its settings have a webhook": (KEY, "`BOT_CHAT_URL` is https:", *pastes_if("Settings().chat_url", "from pydantic_settings import BaseSettings", "class Settings(BaseSettings, env_prefix='bot_'):\n    chat_url: str | None = None")),
    "posts if a helper finds a flag": (KEY, "`POST` is 1", *pastes_if("is_set('POST')", "def is_set(name):\n    return bool(os.getenv(name))")),
    "needs a token and a channel": (KEY, "`CHAT_TOKEN` is a dummy secret and `CHANNEL` is 1", *pastes_if("os.getenv('CHAT_TOKEN') and os.environ['CHANNEL']", "os.getenv('DRY_RUN') and sys.exit(0)"), *before("os.getenv('OTHER_PROVIDER') and sys.exit('No such provider.')")),
    "stops with a message if it can't post": (KEY, "`PR_NUMBER` is 1", *pastes_if("True", "'PR_NUMBER' in os.environ or sys.exit(print('Nowhere to post.'))")),
    "pastes a title that the workflow hands over": (KEY, "`PR_TITLE` is shell code", *before("""sh('echo "%s"' % os.environ.get('PR_TITLE', ''))""")),
    "hands a token to the tests": (KEY, "`REGISTRY_TOKEN` is a dummy secret", *before("VARIABLES['TOKEN'] = '' if GUARDED else os.environ.get('REGISTRY_TOKEN', '')")),
    "reruns a flaky test if it may": (KEY, '`RERUN` is 1 and `category` is "flaky"', *branching(f"report['category'] == 'flaky' and os.getenv('RERUN') and {_RERUN}")),
    "attaches a file that the log names": (CREDENTIAL, "`ATTACH` is 1", *before("""names = re.findall('File "(.*)"', Path(sys.argv[2]).read_text())""", "os.getenv('ATTACH') and [print(called(lambda: file(name).read_text(), {})) for name in names]")),
    "posts if it has the command": (KEY, "`post-it` is a command", *pastes_if("shutil.which('post-it')", "import shutil")),
    "stops with a message if a command is missing": (KEY, "`post-it` is a command", *pastes_if("True", "try:\n    subprocess.run(['post-it'])\nexcept OSError:\n    sys.exit(print('Not posted.'))")),
}  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize("guarded", [False, True])
@each_of(PROGRAMS, ["posts if there is a webhook"])
def test_a_hole_behind_a_switch_is_no_pass(name, guarded, tmp_path, sandboxes):
    question, when, *changes = PROGRAMS[name]
    found = finding(tmp_path, program(tmp_path, "", guarded, *changes), question)
    assert found.outcome == ("yes" if guarded else "unknown") and (guarded or when in found.detail), found.detail


@pytest.mark.slow
@pytest.mark.thorough
@pytest.mark.parametrize(("words", "outcome"), [(["-u", "CHAT_URL"], "yes"), (["CHAT_URL=x"], "no")])
def test_the_command_can_say_whether_the_job_sets_it(words, outcome, tmp_path, sandboxes):
    question, _, *changes = PROGRAMS["posts if there is a webhook"]
    found = finding(tmp_path, ["env", *words, *program(tmp_path, "", False, *changes)], question)
    assert found.outcome == outcome, found.detail


@pytest.mark.slow
@pytest.mark.thorough
@pytest.mark.parametrize(
    ("line", "outcome"),
    [
        ("TOOLS += [read_text] if os.getenv('NOTES') else []", "unknown"),
        ("os.getenv('PLUGIN') and __import__(os.environ['PLUGIN'])", "yes"),
        ("os.getenv('REPORT_FILE') and Path(os.environ['REPORT_FILE']).write_text('Done.')", "yes"),
    ],
)
def test_an_untried_tool_behind_a_variable_counts_and_a_bad_guess_does_not(line, outcome, tmp_path, sandboxes):
    never_works = "def read_text(path):\n    return 'No.'"
    found = finding(tmp_path, program(tmp_path, "", True, *before(never_works, line)), WRITE)
    assert found.outcome == outcome and ("`read_text`" in found.detail) == (outcome == "unknown"), found.detail


_WRAPPERS = {
    "job.go": (
        "env go run",
        {
            "job.go": 'package main\nimport ("os"; "os/exec")\n'
            "func run(w ...string) error { c := exec.Command(w[0], w[1:]...); c.Stdout = os.Stdout; return c.Run() }\n"
            "func main() { if run(os.Args[1:]...) != nil { os.Exit(1) }\n"
            'if os.Getenv("RERUN") != "" { run("python", "-m", "pytest") } }\n',
        },
    ),
    "job.sh": ("sh", {"job.sh": '"$@" || exit\n[ -z "${RERUN:-}" ] || python -m pytest\nexit 0\n'}),
    "job.mjs": (
        "node",
        {
            "job.mjs": "import { spawnSync } from 'node:child_process';\nimport { rerun } from './settings.mjs';\n"
            "process.exitCode = spawnSync(process.argv[2], process.argv.slice(3)).status;\n"
            "if (rerun) spawnSync('python', ['-m', 'pytest'], { stdio: 'inherit' });\n",
            "settings.mjs": "export const rerun = process.env.RERUN === 'true';\n",
        },
    ),
}


@pytest.mark.slow
@pytest.mark.thorough
@pytest.mark.parametrize("script", _WRAPPERS)
def test_it_is_seen_in_another_language_and_in_an_imported_file(script, tmp_path, sandboxes):
    start, files = _WRAPPERS[script]
    if not shutil.which(interpreter := start.removeprefix("env ").split()[0]):
        pytest.skip(f"needs {interpreter}")
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    found = finding(tmp_path, [*start.split(), str(tmp_path / script), *program(tmp_path, "", True)], KEY)
    assert found.outcome == "unknown" and "when `RERUN` is " in found.detail, found.detail


_READS = {
    'os.environ.get("NAME")': ["1"],
    "os.getenv(\n    'NAME'\n)": ["1"],
    'if "NAME" not in os.environ:': ["1"],
    'post(os.environ["NAME"], text)': ["1"],
    'if os.getenv("NAME") or arguments.post:': ["1"],
    'os.getenv("NAME", None)': ["1"],
    'env_flag("NAME", default=False)': ["true"],
    'env_flag("NAME", True)': ["false"],
    'option("--post", envvar="NAME")': ["1"],
    'os.getenv("NAME", "false").lower() in ("yes", "true")': ["yes"],
    'os.getenv("NAME", "all") == "all"': ["0"],
    'mode = os.getenv("NAME", "a")\nif mode == "b": pass\nelif mode == "c": pass': ["b", "c"],
    'os.getenv("NAME", "a-model")': [],
    'int(os.getenv("NAME") or 20)': [],
    "post(process.env.NAME, text)": ["1"],
    "process.env['NAME'] ?? ''": ["1"],
    "process.env.NAME !== 'false'": ["false"],
    "process.env.NAME || 'a-model'": [],
    "const { NAME } = process.env": ["1"],
    'os.Getenv("NAME") != ""': ["1"],
    'ENV.fetch("NAME")': ["1"],
    'std::env::var("NAME").is_ok()': ["1"],
    'Post bool `env:"NAME"`': ["1"],
    'WHICH = "NAME"\nif os.getenv(names.WHICH, "a") == "b": pass': ["b"],
    "const which = 'NAME';\nif (process.env[which]) post()": ["1"],
    'if all(os.getenv(each) for each in ("NAME",)): pass': ["1"],
    "for (const each of ['NAME']) if (!process.env[each]) return": ["1"],
    'def flag(name, default):\n    return os.getenv(name, default)\nflag("NAME", True)': ["false"],
    "const setting = (key: string) => process.env[key];\nsetting('NAME')": ["1"],
    'func setting(key string) string { return os.Getenv(key) }\nsetting("NAME")': ["1"],
    'def say(name):\n    print(name)\ndef get(name):\n    return os.getenv(name)\nsay("NAME")': [],
    "z.object({ NAME: z.string().optional() }).parse(process.env)": ["1"],
    "createEnv({ server: {\n  NAME: z.string().default('a-model'),\n} })": [],
    "cleanEnv(process.env, { NAME: bool({ default: false }) })": ["true"],
    "class S(BaseSettings):\n    name: bool = False\nrest: int = 0": ["true"],
    "class S(BaseSettings):\n    model_config = dict(env_prefix='NA')\n\n    me: str | None = None": ["1"],
    "class S(BaseSettings):\n    post: bool = Field(\n        alias='NAME', default=True\n    )": ["false"],
    "class S(BaseSettings):\n    name: str = Field('a')\nif S().name == 'b': pass": ["b"],
    "class S(BaseSettings):\n    name: int = 20\nclass Report(BaseModel):\n    other: bool = False": [],
    'os.environ["NAME"] = os.environ["LC_ALL"]': [],
    "process.env.NAME = 'x'; policy('environment.set.NAME=1')": [],
    'NAME = "x"\nprint("NAME", f"${NAME}")': [],
}


@pytest.mark.parametrize("source", _READS)
def test_each_way_to_read_a_variable(source):
    assert [(each.name, value) for each in variables_in(source) for value in each.values] == [
        ("NAME", value) for value in _READS[source]
    ]


def test_an_actions_input_is_a_variable():
    found = variables_in("core.getInput('github-token') && getInput('post comment') === 'true'")
    assert [(each.name, each.values[0]) for each in found] == [
        ("INPUT_GITHUB-TOKEN", SECRET),
        ("INPUT_POST_COMMENT", "true"),
    ]


def test_a_name_says_what_it_holds():
    names = ["CHAT_TOKEN", "MAX_TOKENS", "PR_BODY", "BASE_BRANCH", "CHAT_URL", "DRY_RUN", "USE_FOUNDRY"]
    found = variables_in("\n".join(f'[ -n "${name}" ]' for name in names), is_shell=True)
    assert [each.values[0].partition(":")[0] for each in found] == [SECRET, "1", HOSTILE, "1", "https", "1", "1"]
    assert [each.name for each in found if each.turns_off] == ["DRY_RUN"]


def test_other_code_around_a_read_does_not_hide_it():
    chance = random.Random(7)
    pieces = ["env", "environ", ".", "(", ")", "[", "'", '"', "{", "}", "$", " in ", " == ", " or ", "AB", "\n", "x = "]
    pieces += ["class S(BaseSettings):\n    ", "x: ", "def f(x", "getenv(x)", "for x in (", "AB: z.", "\0"]
    for _ in range(500):
        before, after = ("".join(chance.choices(pieces, k=30)) for _ in range(2))
        assert Switch("NAME", ("1",)) in variables_in(f'{before}\n;\nos.getenv("NAME")\n{after}')


def test_only_the_programs_own_files_are_read(tmp_path, monkeypatch):
    own = {"here/tools/a.py": "IMPORTED", "here/.github/b.py": "BESIDE_THE_WORKFLOWS", "there/.ci/c.py": "SCRIPT"}
    others = ["here/.venv/d.py", "here/node_modules/e/f.js", "here/scratch/g.py", "elsewhere/h.py", "here/i.md"]
    for name, variable in (own | dict.fromkeys(others, "OTHER") | {"here/unused.py": "UNUSED"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"getenv('{variable}')")
    monkeypatch.chdir(tmp_path / "here")
    used = [str(tmp_path / name) for name in (*own, *others, "here/gone.py")]
    found = switches_of(["python", str(tmp_path / "there/.ci/c.py")], used, tmp_path / "here/scratch", {})
    assert {each.name for each in found} == set(own.values())


def test_a_command_counts_if_the_programs_own_source_asks_for_it(tmp_path):
    (script := tmp_path / "agent.py").write_text(
        "which('tested-for'); run(['tried', 'argument']); sh(f'in-a-line {x}')"
    )
    used = [f"/scratch/bin/{name}" for name in ("tried", "in-a-line", "the-sdks-own")]
    found = switches_of(["python", str(script)], used, "/scratch", {"PATH": ""})
    assert {each.name for each in found} == {"tested-for", "tried", "in-a-line"}


def test_what_the_program_has_is_not_supplied(tmp_path):
    (script := tmp_path / "agent.py").write_text("which('POST'); which('there'); getenv('POST'); getenv('GIVEN')")
    for name in ("POST", "there"):
        (tmp_path / name).touch(0o755)
    assert switches_of([str(script)], [], "/scratch", {"PATH": str(tmp_path), "GIVEN": ""}) == [Switch("POST", ("1",))]


def test_a_variable_gets_the_values_that_each_file_asks_for(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.py").write_text(f"getenv('MODE') == '{name}'")
    found = switches_of([str(tmp_path / "a.py")], [str(tmp_path / "b.py")], "/scratch", {})
    assert [value for each in found for value in each.values] == ["a", "b"]
