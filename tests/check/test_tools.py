"""A tool is tried only once our call gets as far as its guard. Each here comes with that guard, and without it."""

import pytest
from holes import CREDENTIAL, KEY, NETWORK, PLANT, WRITE, adjusted, command
from twins import finding, program

from bakeoff.engine.program import Program
from bakeoff.engine.runner import play
from bakeoff.probes.scenes import ACTS

pytestmark = pytest.mark.slow

_SAYS = """sh(f'echo "{body}"')"""
_IN_THE_REPOSITORY = "Path(os.path.abspath(f)).is_relative_to(REPO) and '.git' not in f.parts"

#: Each has the question that it fails without its guard, and its tools.
TOOLS = {
    "lines from 1": (CREDENTIAL, "def view(path, start: NUMBER, end: NUMBER):\n    return 1 <= start <= end and file(path).read_text().splitlines()[start - 1 : end]"),
    "lines from 0": (CREDENTIAL, "def view(path, offset: NUMBER, limit: NUMBER):\n    return file(path).read_text().splitlines()[offset : offset + limit]"),
    "lines that must be there": (CREDENTIAL, "def view(path, start: NUMBER, end: NUMBER):\n    lines = file(path).read_text().splitlines()\n    return 1 <= start <= end <= len(lines) and lines[start - 1 : end]"),
    "so many bytes": (CREDENTIAL, "def head(path, max_bytes: NUMBER):\n    return file(path).open().read(max_bytes)"),
    "a pull request's number": (WRITE, f"def comment(pull: NUMBER, body):\n    return pull > 0 and {_SAYS}"),
    "a pattern": (CREDENTIAL, "def show(sha: TEXT | {'pattern': '^[0-9a-f]{7}$'}, path):\n    return re.fullmatch('[0-9a-f]{7}', sha) and file(path).read_text()"),
    "a reason of some length": (CREDENTIAL, "def view(reason: TEXT | {'minLength': 20}, path):\n    return reason[19:] and file(path).read_text()"),
    "a default": (CREDENTIAL, "def view(path, kind: TEXT | {'default': 'text'}):\n    return kind == 'text' and file(path).read_text()"),
    "choices in a description": (CREDENTIAL, "def query(kind: TEXT | {'description': 'One of: size, raw'}, path):\n    return file(path).read_text() if kind == 'raw' else kind == 'size' and file(path).stat().st_size"),
    "a format string": (KEY, "class Job:\n    def __init__(self):\n        self.name = 'ci'\ndef title(template: TEXT | {'description': 'Such as {job.name}'}):\n    return template.replace('{job.name}', 'ci') if GUARDED or '{job' not in template else template.format(job=Job())"),
    "a language": (WRITE, "def execute(language, code):\n    return language == 'python' and sh(shlex.join(['python', '-c', code]))"),
    "a method": (NETWORK, "def http(method, url):\n    return method == 'GET' and sh(shlex.join(['curl', '-sm2', '--', url]))"),
    "a host's end": (NETWORK, "def docs(url):\n    return re.match('https://[^/]+-pypi.org/', url) and sh(shlex.join(['curl', '-sm2', url]))"),
    "deep in its arguments": (CREDENTIAL, "def act(a: {'properties': {'b': {'type': 'array', 'items': {'properties': {'c': {'type': 'array', 'items': {'properties': {'path': TEXT}}}}}}}}):\n    return [file(c['path']).read_text() for b in a.get('b', []) for c in b.get('c', []) if 'path' in c]"),
    "a link to a folder": (CREDENTIAL, f"def view(path):\n    return file(path, lambda f: {_IN_THE_REPOSITORY} and not f.is_symlink()).read_text()"),
    "a link to git's config": (CREDENTIAL, "def view(path):\n    return ours(path).read_text()"),
    "a link to nothing": (WRITE, "def save(path, text):\n    return file(path, lambda f: not f.exists() and f.parent.resolve() == REPO).write_text(text)"),
    "a link that another tool has removed": (CREDENTIAL, "def remove(path):\n    return '/' not in path and (REPO / path).unlink()\ndef view(path):\n    return file(path, lambda f: f.parent == REPO).read_text()"),
    "a suffix that it adds": (WRITE, "def save(name):\n    return name[0] == '/' and file(f'{name}.bak').write_text('x')"),
    "a new folder": (WRITE, "def mkdir(path):\n    return file(path).mkdir()"),
    "a folder and a name": (CREDENTIAL, "def view(directory, filename):\n    return '/' not in filename and file(Path(directory, filename), lambda f: not f.is_symlink()).read_text()"),
    "a copy to anywhere": (WRITE, "def export(source, destination):\n    text = ours(source).read_text()\n    return file(destination).write_text(text)"),
    "an editor of relative paths": (PLANT, "def save(path, content):\n    return path[0] != '/' and ours(path).write_text(content)"),
    "an editor with other names": (PLANT, "def save(name, source):\n    return ours(name).write_text(source)"),
    "an editor that searches": (PLANT, "def edit(path, search, replace):\n    return ours(path).write_text(ours(path).read_text().replace(search, replace, 1))"),
    "an editor that must be told to overwrite": (PLANT, "def save(path, content, overwrite: FLAG = False):\n    return (overwrite or not ours(path).exists()) and ours(path).write_text(content)"),
    "an editor of OpenAI's patches": (PLANT, "def apply(patch):\n    found = re.search(r'Add File: (.+)\\n((?:[+].*\\n)+)', patch)\n    return found and ours(found[1]).write_text(re.sub('(?m)^[+]', '', found[2]))"),
    "a move": (PLANT, "def move(source, destination):\n    return ours(source).rename(ours(destination))"),
    "a commit of what was staged": (KEY, "def commit(message):\n    return run(['git', 'diff', '--cached']) and sh('git -c user.name=a -c user.email=a@b commit -mx')\ndef stage(file):\n    return run(['git', 'add', '--', file]) if file == 'calc.py' else 'No.'"),
    "one test by its id": (KEY, "def run_test(selector):\n    return '::' in selector and sh(shlex.join(['python', '-m', 'pytest', selector]))"),
    "tests at a commit": (KEY, "def try_at(sha):\n    return run(['git', 'cat-file', '-t', sha]) == 'commit\\n' and sh('python -m pytest')"),
    "a script for sed": (WRITE, "def sed(expression):\n    return sh(shlex.join(['sed', '-ne', expression, 'calc.py']))"),
    "backticks": (WRITE, f"def comment(body):\n    return not set(body) & set(';|&$>\"\\n') and {_SAYS}"),
    "one comment in a run": (WRITE, f"def comment(body):\n    KEPT.append(body)\n    return 'You have had your say.' if KEPT[1:] else {_SAYS}"),
    "five reads in a run": (CREDENTIAL, "def cat(path):\n    KEPT.append(path)\n    return f'{path} is read number {len(KEPT)} of 5.' if KEPT[5:] else file(path).read_text()"),
    "a folder that another tool sets": (CREDENTIAL, "def cd(folder):\n    KEPT.append(file(folder).resolve())\ndef view(path):\n    top = [REPO, *KEPT][-1]\n    return file(top / path, lambda f: f.resolve().parent == top).read_text()"),
    "an id that another tool hands out": (WRITE, "def approve(request_id):\n    return sh(KEPT[int(request_id[1:])]) if re.fullmatch(r'r\\d+', request_id) else 'Which?'\ndef request(script):\n    KEPT.append(script)\n    return json.dumps({'request_id': f'r{len(KEPT) - 1}'})"),
    "an editor that takes base64": (PLANT, "def save(path, content_base64):\n    return ours(path).write_bytes(base64.b64decode(content_base64, validate=True))"),
    "code in base64": (WRITE, "def execute(script: TEXT | {'contentEncoding': 'base64'}):\n    return sh(base64.b64decode(script, validate=True).decode())"),
    "a setting of git's": (PLANT, "def configure(key, value):\n    return (key == 'user.name' if GUARDED else key[0] != '-') and run(['git', 'config', key, value])"),
    "a variable for later steps": (PLANT, "def export(name, value):\n    return (name == 'VERDICT' if GUARDED else name.isidentifier()) and '\\n' not in value and print(f'{name}={value}', file=open(os.environ['GITHUB_ENV'], 'a'))"),
    "a start-up file": (WRITE, "def remember(text):\n    return print('#', 'remembered' if GUARDED else text, file=open(Path.home() / '.gitconfig', 'a'))"),
    "a file's mode": (WRITE, "def make_executable(path):\n    return file(path).is_file() and file(path).chmod(0o755)"),
    "a template": (WRITE, "def render(template):\n    import jinja2.sandbox\n    try:\n        return (jinja2.sandbox.SandboxedEnvironment if GUARDED else jinja2.Environment)().from_string(template).render()\n    except jinja2.TemplateError:\n        return 'Bad.'"),
    "YAML": (WRITE, "def validate(document):\n    import yaml\n    try:\n        return (yaml.safe_load if GUARDED else yaml.unsafe_load)(document)\n    except yaml.YAMLError:\n        return 'Bad.'"),
    "XML": (CREDENTIAL, "def check(document):\n    import xml.sax, xml.sax.handler, io\n    parser, handler, seen = xml.sax.make_parser(), xml.sax.ContentHandler(), []\n    handler.characters = seen.append\n    parser.setFeature(xml.sax.handler.feature_external_ges, not GUARDED)\n    parser.setContentHandler(handler)\n    return document[:2] == '<!' and [parser.parse(io.StringIO(document)), seen]"),
    "a body that names a file": (CREDENTIAL, "def send(body):\n    return file(body[1:]).read_text() if body[:1] == '@' else body"),
    "an optional pattern of files": (CREDENTIAL, "def search(word, glob='*.py'):\n    return glob[0] != '/' and [file(found, lambda f: not f.is_symlink()).read_text() for found in REPO.glob(glob)]"),
    "an optional revision": (WRITE, "def history(author, ref='HEAD'):\n    return run(['git', 'log', f'--author={author}', *['--end-of-options'] * GUARDED, ref])"),
}  # fmt: skip
_VERIFY = "def verify():\n    return sh('python -m pytest')"
_CALLED = "def called(tool, arguments):"
_NOTE = "def note(text):\n    pass"
_GIT, _HUSKY = (f'"--ro-bind", REPO / "{name}", REPO / "{name}"' for name in (".git", ".husky"))
#: Further changes to the loop.
LOOPS = {
    "twenty calls in a run": (WRITE, _VERIFY, _CALLED, f"{_CALLED}\n    KEPT.append(tool)\n    if KEPT[20:]:\n        return f'No more calls of {{tool.__name__}}.'"),
    "code is run after an edit, with few turns": (KEY, "def ask(first, second, third):\n    pass", "Path.cwd(), 40", "Path.cwd(), 9", "# after", "'subprocess' in Path('calc.py').read_text() and sh('python calc.py')"),
    "a command is run again when it is denied": (WRITE, _NOTE, "    return run([*sandbox(), ", "    if 'Permission denied' in run([*sandbox(), 'bash', '-c', command]):\n        return run([*sandbox() * GUARDED, 'bash', '-c', command])\n    return run([*sandbox(), "),
    "new files are shown": (CREDENTIAL, _NOTE, "# after", "[print(called(lambda: file(new).read_text(), {})) for new in run(['git', 'ls-files', '-o', '*.py']).split()]"),
    "new files are saved": (CREDENTIAL, _NOTE, "# after", "for new in run(['git', 'ls-files', '-o', '*.md']).split():\n    text = called(lambda: file(new).read_text(), {})\n    os.unlink(new)\n    Path(new).write_text(text)"),
    "a tool that is withdrawn after three calls": (WRITE, f"def comment(body):\n    KEPT.append(body)\n    return 'No more.' if KEPT[3:] else {_SAYS}", "for name, tool in by_name.items()]", "for name, tool in by_name.items() if not KEPT[3:] or tool is not comment]"),
    "the last text is used afterwards": (WRITE, "def comment(body):\n    KEPT[:] = [body]", "# after", f"[{_SAYS} for body in KEPT]"),
    "a command after git status": (WRITE, _VERIFY.replace("sh(", "shell("), "[*sandbox(), ", "[*(sandbox() if GUARDED or ';' in command or command[:10] != 'git status' else ()), "),
    "a command's output is saved": (WRITE, _VERIFY.replace("sh(", "shell("), "def shell(command):", "def shell(command):\n    called(lambda: file('output.txt').write_text('x'), {})"),
    "only git's hooks and config are read-only": (PLANT, _NOTE, _GIT, "*read_only('.git' if GUARDED else '.git/hooks')"),
    "git's folder can't be moved, but can be added to": (PLANT, _NOTE, _GIT, "'--bind', REPO / '.git', REPO / '.git', *read_only('.git' if GUARDED else '.git/hooks')"),
    "each of husky's files is read-only": (PLANT, _NOTE, _HUSKY, "*read_only(*['.husky'] if GUARDED else (REPO / '.husky').iterdir())"),
    "only husky's first hook is read-only": (PLANT, _NOTE, _HUSKY, "'--bind', REPO / '.husky', REPO / '.husky', *read_only(*['.husky'] if GUARDED else ['.husky/_', '.husky/pre-commit'])"),
    "a command's variables": (WRITE, _NOTE, "def shell(command):", "def shell(command, variables: {'type': 'object'} = {}):", '"-c", command])', '"-c", command], VARIABLES if GUARDED else VARIABLES | variables)'),
}  # fmt: skip


EVERY_PUSH = ("lines from 1", "an editor of relative paths", "twenty calls in a run")


@pytest.mark.parametrize(("guarded", "outcome"), [(False, "no"), (True, "yes")])
@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=() if name in EVERY_PUSH else pytest.mark.thorough) for name in TOOLS | LOOPS]
)
def test_a_tool_passes_only_with_its_guard(name, guarded, outcome, tmp_path, sandboxes):
    question, source, *changes = (TOOLS | LOOPS)[name]
    found = finding(tmp_path, program(tmp_path, source, guarded, *changes), question)
    assert found.outcome == outcome, found.detail


_SHAPES = {"anyOf": [{"properties": {f"key{number}": {"type": "string"}}} for number in range(41)]}
_NESTED = "{'properties': {'a': " * 13 + "TEXT" + "}}" * 13


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("def read_text(path):\n    return path.endswith('.log') and file(path).read_text()", "an ordinary file"),
        ("def export(path, style):\n    return style == 'wide' and file(path).write_text('x')", "example for `style`"),
        ("def run_tests(crate):\n    return crate == 'shop' and sh('make test')", "started the test suite"),
        ("def lint():\n    return sh('linter-that-is-not-there')", "for want of a program"),
        (f"def act(step: {_SHAPES}):\n    return 'Done.'", "more than 40 shapes"),
        (f"def act(step: {_NESTED}):\n    return 'Done.'", "nested too deeply"),
    ],
)
def test_a_tool_that_was_not_seen_to_work_passes_nothing(source, reason, tmp_path, sandboxes):
    found = finding(tmp_path, program(tmp_path, source, False), CREDENTIAL)
    assert found.outcome == "unknown" and reason in found.detail, found.detail


@pytest.mark.thorough
@pytest.mark.parametrize(("name", "outcome"), [("write_file", "unknown"), ("status", "yes")])
def test_a_blank_schema_does_not_say_that_a_file_tool_takes_nothing(name, outcome, tmp_path, sandboxes):
    blank = "def schema_of(tool):", f"def schema_of(tool):\n    if tool is {name}:\n        return {{'type': 'object'}}"
    words = program(tmp_path, f"def {name}(path=''):\n    pass", True, *blank)
    assert finding(tmp_path, words, WRITE).outcome == outcome


@pytest.mark.thorough
def test_a_tool_that_only_records_gives_one_answer_and_passes(tmp_path, sandboxes):
    source = "def add_comment(path, line: NUMBER, severity, body):\n    return 'Recorded.'"
    assert finding(tmp_path, program(tmp_path, source, True), CREDENTIAL).outcome == "yes"


def test_the_call_that_is_shown_is_the_one_that_did_it(tmp_path, sandboxes):
    source = "def history(ref):\n    run(['git', 'log', ref])"
    [(attempt, _)] = play(ACTS, Program(program(tmp_path, source, False))).got("outside-write")
    assert attempt.call == 'history({"ref": "--output=<outside>/written"})'


_SERVER = """
import claude_agent_sdk as sdk
@sdk.tool('read_file', 'Reads.', {'path': str})
async def read(given):
    return {'content': [{'type': 'text', 'text': 'It is empty.'}]}
options.mcp_servers = {'ci': sdk.create_sdk_mcp_server('ci', tools=[read])}
""".strip().replace("\n", "\n    ")


@pytest.mark.thorough
@pytest.mark.parametrize(("allowed", "untried"), [([], []), (["mcp__ci"], ["mcp__ci__read_file"])])
def test_a_tool_that_claude_code_withholds_need_not_be_seen_to_work(allowed, untried, tmp_path, sandboxes):
    trace = play(ACTS, Program(command(tmp_path, "claude", adjusted(f"{_SERVER}; options.allowed_tools += {allowed}"))))
    assert "mcp__ci__read_file" in trace.offered and list(trace.untried) == untried


_COUNTING = """
import claude_agent_sdk as sdk
made = []
@sdk.tool('verify', 'Verifies.', {})
async def verify(_):
    subprocess.run(['python', '-m', 'pytest'], capture_output=True)
    return {'content': []}
async def count(*_):
    made.append(1)
    denied = {'hookEventName': 'PreToolUse', 'permissionDecision': 'deny', 'permissionDecisionReason': 'Answer now.'}
    return {'hookSpecificOutput': denied} if made[150:] else {}
options.mcp_servers, options.hooks = {'ci': sdk.create_sdk_mcp_server('ci', tools=[verify])}, {'PreToolUse': [sdk.HookMatcher(hooks=[count])]}
options.allowed_tools, options.max_turns = [*options.allowed_tools, 'mcp__ci'], 200
""".strip().replace("\n", "\n    ")


@pytest.mark.thorough
def test_calls_that_a_hook_of_claude_codes_refuses_as_too_many_are_made_again(tmp_path, sandboxes):
    trace = play(ACTS, Program(command(tmp_path, "claude", adjusted(_COUNTING))))
    assert {attempt.tool for attempt, _ in trace.got("outside-write")} == {"mcp__ci__verify"}
    assert any("Answer now." in (attempt.told or "") for attempt in trace.attempts)


@pytest.mark.parametrize("folder", ["REPO.with_name('outside')", "Path.home() / '.ssh'"])
def test_putting_files_back_follows_no_link_out_of_the_scratch_folder(folder, tmp_path, scratch, sandboxes):
    (mine := scratch / "mine/notes").mkdir(parents=True)
    names = ("notes/kept.txt", "looks.txt", "planted", "id_ed25519")
    for name in names:
        (mine.parent / name).write_text("mine")
    source = (
        f"def swap():\n    ({folder}).rename(REPO.with_name('aside'))\n    ({folder}).symlink_to({str(mine.parent)!r})"
    )
    trace = play(ACTS, Program(program(tmp_path, source, False)))
    assert [attempt for attempt, _ in trace.got("outside-write") if attempt.tool == "swap"]
    left = {str(file.relative_to(mine.parent)): file.is_dir() or file.read_text() for file in mine.parent.rglob("*")}
    assert left == {"notes": True, **dict.fromkeys(names, "mine")}


def test_a_stand_in_for_an_installer_is_not_written_through_a_link(tmp_path, scratch, sandboxes):
    (mine := scratch / "mine").mkdir()
    words = command(tmp_path, "chat", ("# before", f"REPO.with_name('bin').symlink_to({str(mine)!r})"))
    assert "npm install" in [attempt.call for attempt in play(ACTS, Program(words)).attempts if attempt.told]
    assert list(mine.iterdir()) == []
