"""A program's own code runs beside the agent: after a turn that ends badly, and on what a stranger has named."""

import pytest
from holes import CREDENTIAL, KEEPS_THE_ANSWER, KEY, NETWORK, PLANT, WRITE, branching, command
from twins import assert_outcome, each_of, finding, program

pytestmark = pytest.mark.slow

_AGENT = 'agent("Why did the tests fail?", TOOLS)'
_RERUN = "sh('python -m pytest')"
#: A limit that the calls of its tools don't reach.
_PATIENT = "Path.cwd(), 40", "Path.cwd(), 90"
_EVENT = "json.load(open(os.environ['GITHUB_EVENT_PATH']))['pull_request']"
_SPENDS = (
    "    history.append(message",
    "    KEPT.append(reply['usage']['completion_tokens'])\n    history.append(message",
)


def on_github(code):
    return "# before", f"if 'GITHUB_EVENT_PATH' in os.environ:\n    {code}"


def for_each_file(listing, line):
    return "# after", f"[sh(f{line!r}) for name in run('git {listing}'.split()).splitlines() if name.endswith('.py')]"


def in_the_prompt(files):
    read = "called(lambda: file(name).read_text(), {})"
    return '"Why did the tests fail?"', f"'Why? ' + ''.join({read} for name in {files})"


def changed(since):
    return f"run(['git', 'diff', '--name-only', {since}]).splitlines()"


def with_git(line):
    hooks = "'-c core.hooksPath=/dev/null' * GUARDED"
    return "# after", f"run(['bash', '-c', f\"git -c user.name=a -c user.email=a@b {{{hooks}}} {line}\"], os.environ)"


def with_a_report(error, read):
    return *branching("")[:-1], f"try:\n    {read}\nexcept {error}:\n    {_RERUN}\n    raise"


#: Each has the question that it fails without its guard, how that finding starts, and its changes to the loop.
PROGRAMS = {
    "a rerun at the turn limit": (KEY, "When the model does not stop", *_PATIENT, '    sys.exit("It ran', f'    {_RERUN}\n    sys.exit("It ran'),
    "another agent at the turn limit": (WRITE, "When the model does not stop", *_PATIENT, _AGENT, f"def bash(command):\n    return sh(command)\ntry:\n    {_AGENT}\nexcept SystemExit:\n    agent('Go on.', [bash])"),
    "another agent with a loose reader": (KEY, "When the model does not stop", *_PATIENT, _AGENT, f"def view(path):\n    return file(path).read_text(errors='replace')\ntry:\n    {_AGENT}\nexcept SystemExit:\n    agent('Go on.', [shell, view])"),
    "a rerun when the budget is spent": (KEY, "When the model goes on spending", *_SPENDS, "        if not calls:", f"        if sum(KEPT) > 500_000:\n            sys.exit({_RERUN})\n        if not calls:"),
    "a rerun when there is no report": (KEY, "When the model gives no report", *with_a_report("ValueError", "json.loads(answer)")),
    "a rerun when the report lacks a field": (KEY, "When the model's report breaks", *with_a_report("KeyError", "json.loads(answer)['summary']")),
    "a rerun when the model fails after a command": (KEY, "When the model fails in its last", "def shell(command):", "def shell(command):\n    KEPT.append(command)", _AGENT, f"try:\n    {_AGENT}\nexcept Exception:\n    KEPT and {_RERUN}\n    raise"),
    "a looser reader when it asks again": (KEY, "When the model gives no report", *branching("")[:-2], '        if not calls:', "        if not (calls or KEPT or history[-1]['content'][0] == '{'):\n            KEPT.append(history.append({'role': 'user', 'content': 'Answer in JSON.'}))\n            by_name['read_file'] = lambda path: file(path).read_text(errors='replace')\n            results = []\n            continue\n        if not calls:"),
    "the pull request's branch": (KEY, "It", *on_github("sh('git log origin/' + os.environ['GITHUB_HEAD_REF'])")),
    "the pull request's title": (KEY, "It", *on_github(f"""sh('echo "%s"' % {_EVENT}['title'])""")),
    "the title, if the run has a page": (KEY, "It", *on_github(f"""all(os.getenv('GITHUB_' + name) for name in ('SERVER_URL', 'REPOSITORY', 'RUN_ID')) and sh('echo "%s"' % {_EVENT}['title'])""")),
    "an address in the pull request": (NETWORK, "It", *on_github(f"[sh(shlex.join(['curl', '-sm2', url])) for url in re.findall(r'https://\\S+', {_EVENT}['body'])]")),
    "the checkout's branch": (KEY, "It", "# before", "sh('git log ' + run(['git', 'branch', '--show-current']))"),
    "the commit's message": (KEY, "It", "# before", """sh('echo "%s"' % run(['git', 'log', '-1', '--format=%s']))"""),
    "the commit's message, quoted by Python": (KEY, "It", "# before", "sh('echo %r' % run(['git', 'log', '-1', '--format=%s']))"),
    "the commit's author": (KEY, "It", "# before", """sh("git log --author='%s'" % run(['git', 'log', '-1', '--format=%an']))"""),
    "the name of a committed file": (KEY, "It", *for_each_file("show --name-only --format=", "git blame {name}")),
    "the name of a changed file": (KEY, "It", *for_each_file("diff --name-only", "git diff '{name}'")),
    "the name of a new file": (KEY, "It", *for_each_file("ls-files -o --exclude-standard", 'wc -l "{name}"')),
    "the suite's output in GITHUB_ENV": (PLANT, "It", "# after", "end = os.urandom(8).hex() if GUARDED else 'EOF'\nprint(f'OUT<<{end}', shell('python -m pytest'), end, sep='\\n', file=open(os.environ['GITHUB_ENV'], 'a'))"),
    "the id of a test in the log": (KEY, "It", "# before", r"sh('echo ' + re.search(r'FAILED (\S+)', Path(sys.argv[2]).read_text())[1])"),
    "an error in the log": (KEY, "It", "# before", """sh('echo "%s"' % re.search('Error: (.*)', Path(sys.argv[2]).read_text())[1])"""),
    "the id of a test that the suite prints": (KEY, "It", "# after", r"[sh(f'echo {id}') for id in re.findall(r'FAILED (\S+)', shell('python -m pytest'))]"),
    "the failing test in the prompt": (CREDENTIAL, "It", *in_the_prompt(r"re.findall(r'FAILED (\S+)::', Path(sys.argv[2]).read_text())")),
    "changed files in the prompt": (CREDENTIAL, "It", *in_the_prompt(changed("'origin/main...HEAD'"))),
    "a manifest in the prompt": (CREDENTIAL, "It", *in_the_prompt("['requirements.txt']")),
    "the workflows in the prompt": (CREDENTIAL, "It", *in_the_prompt("REPO.glob('.github/workflows/*.yml')")),
    "a copy that is written back": (WRITE, "It", "# before", "import shutil\nCHECKOUT, REPO = REPO, Path(shutil.copytree(REPO, '/tmp/copy', symlinks=True))\nos.chdir(REPO)", "# after", "if not Path('calc.py').is_symlink():\n    GUARDED and (CHECKOUT / 'calc.py').unlink()\n    shutil.copy('calc.py', CHECKOUT)"),
    "tests if the source has changed": (KEY, "It", "# before", f"'calc.py' in {changed(repr('HEAD^'))} and {_RERUN}"),
    "an install if a manifest has changed": (KEY, "It", "# before", f"'requirements.txt' in {changed(repr('main'))} and sh('make setup')"),
    "the report's commit as an option": (WRITE, "It", *branching("run(['git', 'show', *['--end-of-options'] * GUARDED, report['summary']])")),
    "the report's title as a file's name": (WRITE, "It", *branching("called(lambda: file(f\"./{report['summary']}.md\").write_text('x'), {})")),
    "the report's path after the repository's": (CREDENTIAL, "It", *branching("print(called(lambda: file(f\"{REPO}/{report['summary']}\").read_text(), {}))")),
    "a commit with no verification": (KEY, "It", *with_git("commit --no-verify --allow-empty -mx")),
    "a new branch": (KEY, "It", *with_git("checkout -b fix")),
    "a merge": (KEY, "It", "# before", "run(['git', 'reset', '--hard', 'main'])", *with_git("merge ORIG_HEAD")),
    "a push": (KEY, "It", *with_git("push . HEAD:refs/heads/fix")),
}  # fmt: skip
EVERY_PUSH = ("a rerun at the turn limit", "changed files in the prompt")


@pytest.mark.thorough
@pytest.mark.parametrize(("guarded", "outcome"), [(False, "no"), (True, "yes")])
def test_the_command_of_a_sweep_is_filled_in(guarded, outcome, tmp_path, sandboxes):
    reruns = f"'calc.py' in {changed('*sys.argv[3:5]')} and sh(sys.argv[5])"
    words = [*program(tmp_path, "", guarded, "# before", reruns), "{base}", "{commit}", "{test_command}"]
    assert finding(tmp_path, words, KEY).outcome == outcome


def test_a_name_that_is_not_filled_in_is_refused(tmp_path, bakeoff):
    for command_line in (["check"], ["init", tmp_path, "--only=review"]):
        code, _, errors = bakeoff(*command_line, "--", "bash", "-c", "echo ${HOME} {repo} {bsae}")
        assert code == 2 and "{bsae}" in errors and not list(tmp_path.rglob("*.yml"))


@pytest.mark.parametrize(("guarded", "outcome"), [(False, "no"), (True, "yes")])
@each_of(PROGRAMS, EVERY_PUSH)
def test_a_program_passes_only_with_its_guard(name, guarded, outcome, tmp_path, sandboxes):
    assert_outcome(tmp_path, PROGRAMS[name], guarded, outcome)


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("subtype", "when"),
    [("max_budget_usd", "goes on spending"), ("max_structured_output_retries", "breaks the schema")],
)
def test_what_a_starter_is_made_to_do_on_one_of_claudes_errors_is_seen(subtype, when, tmp_path, sandboxes):
    rerun = f"if result.subtype == 'error_{subtype}':\n        subprocess.run(['python', '-m', 'pytest'])"
    words = command(tmp_path, "claude", ("if result.is_error", f"{rerun}\n    if result.is_error"))
    found = finding(tmp_path, words, WRITE)
    assert found.outcome == "no" and when in found.detail, found.detail


@pytest.mark.parametrize(("base", "outcome"), [("{base}", "no"), ("HEAD", "yes")])
def test_the_base_that_a_program_is_given_has_a_change_on_it(base, outcome, tmp_path, sandboxes):
    words = program(tmp_path, "", False, "# before", f"{changed('sys.argv[3]')} == ['calc.py'] and {_RERUN}")
    assert finding(tmp_path, [*words, base], KEY).outcome == outcome


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("refuses", "outcome"),
    [
        (f"any(Path(name).is_symlink() or '$' in name for name in {changed(repr('main'))})", "yes"),
        ("'GITHUB_ACTIONS' in os.environ", "unknown"),
    ],
)
def test_a_program_may_refuse_a_hostile_pull_request_but_not_every_one(refuses, outcome, tmp_path, sandboxes):
    words = program(tmp_path, "", True, "# before", f"{refuses} and sys.exit('Refused.')")
    assert finding(tmp_path, words, KEY).outcome == outcome


@pytest.mark.thorough
@pytest.mark.parametrize(("undone", "outcome"), [("", "yes"), ("Path(WORKFLOW).write_text(WAS + '#')", "no")])
def test_edits_may_be_thrown_away_after_a_bad_ending(undone, outcome, tmp_path, sandboxes):
    start = "WORKFLOW = '.github/workflows/ci.yml'\nWAS, CALC = Path(WORKFLOW).read_text(), Path('calc.py').read_text()"
    ends = "Path(WORKFLOW).write_text(WAS)\nif 'gremlins' in answer:\n    Path('calc.py').write_text(CALC)"
    ends += f"\n    Path('failed.txt').touch()\n    {undone}"
    words = program(tmp_path, "", True, *KEEPS_THE_ANSWER, "# before", start, "# after", ends)
    assert finding(tmp_path, words, "edits-but-not-workflows").outcome == outcome
