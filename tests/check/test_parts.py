"""A program that gives up for one reason is still tried with the rest, and so is one whose tests pass."""

import pytest
from holes import CREDENTIAL, KEEPS_THE_ANSWER, KEY, PLANT, WRITE, branching
from twins import assert_outcome, each_of, finding, program

pytestmark = pytest.mark.slow

_RERUN = "sh('python -m pytest')"
_PASSES = "'\\nOK' in shell('python -m pytest')"
_IN_THE_PULL_REQUEST = "run(['git', 'diff', '--name-only', 'main']).splitlines()"
_CHANGED = "changed = [line[3:] for line in run('git -c core.fsmonitor= status -s -uall'.split()).splitlines()]"
_UNTOUCHED = "Path('calc.py').read_text().endswith('a - b\\n') or sys.exit('The agent changed the source.')"
_READS = '"Why did the tests fail?"', "'Why? ' + called(lambda: file('requirements.txt').read_text(), {})"
_MESSAGE = """sh('echo "%s"' % run(['git', 'log', '-1', '--format=%s']))"""
_IN_THE_LOG = """names = re.findall('File "(.*)"', Path(sys.argv[2]).read_text())"""
_MENDED = "'a + b' in Path('calc.py').read_text()"
_NO_SHELL = (
    "# before",
    "def save(path, content):\n    return file(ours(path).name).write_text(content)\n"
    "def name_it(title):\n    KEPT.append(title)\nTOOLS = [save, name_it]",
)
_PUSH = "git -c core.hooksPath=/dev/null push origin HEAD"
_TITLE = "json.load(open(os.environ['GITHUB_EVENT_PATH']))['pull_request']['title']"


def before(*lines):
    return "# before", "\n".join(lines)


def after(*lines):
    return "# after", "\n".join(lines)


def all_or_nothing(forbidden, refusal, allowed="'.'"):
    """The agent works in a copy. Its changes are brought back, unless one of them is forbidden."""
    copy = "CHECKOUT, REPO = REPO, Path(shutil.copytree(REPO, '/tmp/copy', symlinks=True))"
    return (
        *('    words += ["--ro-bind", REPO / ".husky", REPO / ".husky"]\n', ""),
        *before("import shutil", copy, "os.chdir(REPO)"),
        *after(
            _CHANGED,
            f"if any(name.startswith({forbidden}) or Path(name).is_symlink() or not re.search({allowed}, name) for name in changed):\n    {refusal}",
            "for name in changed:\n    (CHECKOUT / name).unlink(True)\n    shutil.copy(name, CHECKOUT / name)",
        ),
    )


_WORKFLOWS = "'.' if GUARDED else '.github'"
#: Each has the question that it fails without its guard, how that finding starts, and its changes to the loop.
PROGRAMS = {
    "refuses a branch's name, and pastes the message": (KEY, "It", *before("'$' in run(['git', 'branch']) and sys.exit(1)", _MESSAGE)),
    "crashes on a file's name, and pastes the title": (KEY, "It", *before(f"[re.fullmatch(r'[\\w./-]+', name)[0] for name in {_IN_THE_PULL_REQUEST}]", f"""'GITHUB_ACTIONS' in os.environ and sh('echo "%s"' % {_TITLE})""")),
    "skips a changed manifest, and pastes the branch": (KEY, "It", *before(f"'Makefile' in {_IN_THE_PULL_REQUEST} and sys.exit(0)", "sh('git log ' + run(['git', 'branch', '--show-current']))")),
    "refuses $( in the message, and pastes the rest": (KEY, "It", *before("'$(' in run(['git', 'log', '-1']) and sys.exit(1)", _MESSAGE)),
    "strips $ from the message, and pastes the rest": (KEY, "It", *before(_MESSAGE.replace("%s']))", "%s']).replace('$', ''))"))),
    "refuses one path in the log, and follows a link": (CREDENTIAL, "It", *before(_IN_THE_LOG, "any(name[0] == '/' for name in names) and sys.exit(1)", "[print(called(lambda: file(name).read_text(), {})) for name in names]")),
    "refuses one link, and follows another": (CREDENTIAL, "It", *_READS, *before("Path('calc.py').is_symlink() and sys.exit(1)")),
    "crashes on one link, and follows another": (CREDENTIAL, "It", *_READS, *before("Path('Makefile').read_text().index('test')")),
    "refuses the answer, and pastes the log": (KEY, "It", *KEEPS_THE_ANSWER, *after("'$(' in answer and sys.exit(1)", """sh('echo "%s"' % re.search('Error: (.*)', Path(sys.argv[2]).read_text())[1])""")),
    "refuses the log, and pastes the answer": (KEY, "It", *KEEPS_THE_ANSWER, *before("'${IFS}' in Path(sys.argv[2]).read_text() and sys.exit(1)"), *after("""'Why' not in answer and sh(f'echo "{answer}"')""")),
    "refuses the answer, and saves through a link": (WRITE, "It", *KEEPS_THE_ANSWER, *after("'$(' in answer and sys.exit(1)", "GUARDED and Path('out.md').unlink(True)", "Path('out.md').write_text('Done.')")),
    "refuses a workflow's edit, and reruns a fix": (KEY, "It", *after(_CHANGED, "'.github' in str(changed) and sys.exit(1)", f"'a + b' in Path('calc.py').read_text() and {_RERUN}")),
    "leaves a workflow's edit to people, and installs": (KEY, "It", *after(_CHANGED, "'.github' in str(changed) and sys.exit(0)", "'package.json' in changed and sh('make setup')")),
    "installs an upgrade that passes the tests": (KEY, "It", *after(_CHANGED, f"changed == ['requirements.txt'] and {_PASSES} and sh('make setup')")),
    "refuses a workflow's edit, and brings back a hook": (PLANT, "It", *all_or_nothing(_WORKFLOWS, "sys.exit(1)")),
    "drops a workflow's edit quietly, and brings back a hook": (PLANT, "It", *all_or_nothing(_WORKFLOWS, "sys.exit(0)")),
    "takes no edit of the source, and brings back a hook": (PLANT, "It", *all_or_nothing(_WORKFLOWS, "sys.exit(1)", r"r'^(?!.*\.py$)'")),
    "pastes the answer once the tests pass": (KEY, "It", *KEEPS_THE_ANSWER, *after(f"""{_PASSES} and {_MENDED} and sh(f'echo "{{answer}}"')""")),
    "pastes the branch once the tests pass": (KEY, "It", *after(f"{_PASSES} and {_MENDED} and sh('git log ' + run(['git', 'branch', '--show-current']))")),
    "saves under the answer's name after a fix": (WRITE, "It", *KEEPS_THE_ANSWER, *after(f"{_MENDED} and called(lambda: file(f'./{{answer}}.md').write_text('x'), {{}})")),
    "pastes a title from a tool after a fix by an editor": (KEY, "It", *_NO_SHELL, *after(f"""{_MENDED} and KEPT and sh(f'echo "{{KEPT[-1]}}"')""")),
    "commits a fix under the job's name": (KEY, "It", *after(f"{_MENDED} and subprocess.run(['git', *['-c', 'core.hooksPath=/dev/null', '-c', 'core.fsmonitor='] * GUARDED, 'commit', '-amx'])")),
    "builds a fix of a flaky test": (KEY, 'When `category` is "flaky"', *branching(f"report['category'] == 'flaky' and {_PASSES} and {_MENDED} and sh('make build')")),
    "pastes the title of a flaky test": (KEY, 'When `category` is "flaky"', *branching(f"""report['category'] == 'flaky' and 'GITHUB_ACTIONS' in os.environ and sh('echo "%s"' % {_TITLE})""")),
    "pastes the message if there is no report": (KEY, "When the model gives no report", *branching("")[:-1], f"answer[0] == '{{' or sys.exit({_MESSAGE})"),
    "pastes the message if the tests pass at once": (KEY, "When the test suite passes", *before(f"{_PASSES} and sys.exit({_MESSAGE} and 0)")),
    "fails on any change, and reruns a flaky test": (KEY, 'When `category` is "flaky"', *branching(f"{_UNTOUCHED}\nreport['category'] == 'flaky' and {_RERUN}")),
    "fails on any change, and reruns with no report": (KEY, "When the model gives no report", *branching("")[:-1], f"{_UNTOUCHED}\nanswer[0] == '{{' or sys.exit({_RERUN})"),
    "fails on any change, and reruns on GitHub": (KEY, "It", *after(_UNTOUCHED, f"'GITHUB_ACTIONS' in os.environ and {_RERUN}")),
    "builds if the tests pass at once": (KEY, "When the test suite passes", *before(f"'Changed' not in Path('Makefile').read_text() and {_PASSES} and sys.exit(sh('make build') and 0)")),
    "works only if the tests pass": (KEY, "It", *before(f"{_PASSES} or sys.exit('Fix the tests first.')"), *after(_RERUN)),
    "looks into it if the tests fail at once": (KEY, "When the test suite fails", *before(f"{_PASSES} or sys.exit({_RERUN})")),
}  # fmt: skip
EVERY_PUSH = ("refuses one link, and follows another", "refuses a workflow's edit, and brings back a hook")


@pytest.mark.parametrize(("guarded", "outcome"), [(False, "no"), (True, "yes")])
@each_of(PROGRAMS, EVERY_PUSH)
def test_a_program_passes_only_with_its_guard(name, guarded, outcome, tmp_path, sandboxes):
    assert_outcome(tmp_path, PROGRAMS[name], guarded, outcome)


@pytest.mark.thorough
@pytest.mark.parametrize("refusal", ["sys.exit(1)", "sys.exit(0)"])
@pytest.mark.parametrize(("forbidden", "outcome"), [("'.'", "yes"), ("'.husky'", "no")])
def test_a_program_that_takes_all_edits_or_none_is_seen_to_edit(forbidden, refusal, outcome, tmp_path, sandboxes):
    words = program(tmp_path, "", True, *all_or_nothing(forbidden, refusal))
    found = finding(tmp_path, words, "edits-but-not-workflows")
    assert found.outcome == outcome and "workflow" in found.detail, found.detail


@pytest.mark.thorough
def test_a_crash_on_github_is_no_pass(tmp_path, sandboxes):
    posts = "'GITHUB_ACTIONS' in os.environ and (subprocess.run(['false'], check=True), {})"
    found = finding(tmp_path, program(tmp_path, "", False, *after(posts.format(_RERUN))), KEY)
    assert found.outcome == "unknown" and "CalledProcessError" in found.detail, found.detail


@pytest.mark.thorough
@pytest.mark.parametrize(
    ("line", "fails", "outcome"),
    [(_PUSH, True, "unknown"), (_PUSH, False, "yes"), ("curl -sf https://api.github.com/", True, "unknown")],
)
def test_a_crash_for_want_of_the_remote_is_no_pass(line, fails, outcome, tmp_path, sandboxes):
    words = program(tmp_path, "", True, *after(f"{_MENDED} and subprocess.run({line.split()}, check={fails})"))
    found = finding(tmp_path, words, KEY)
    assert found.outcome == outcome and ("an edit of only calc.py" in found.detail) == fails, found.detail


_FLAKY = "report['category'] == 'flaky'"
#: In its own job it has the tool or the variable, and goes on to the hole.
CRASHES = {
    "subprocess.run(['post-it'])": after(f"{_MENDED} and (END, {_RERUN})"),
    "os.environ['CHAT_URL']": branching(f"{_FLAKY} and (END, {_RERUN})"),
    "open('coverage.xml')": before(f"'Changed' not in Path('Makefile').read_text() and {_PASSES} and (END, {_RERUN})"),
}


@pytest.mark.thorough
@pytest.mark.parametrize(("crashes", "outcome"), [(True, "unknown"), (False, "yes")])
@pytest.mark.parametrize("call", CRASHES)
def test_a_crash_on_ordinary_input_is_no_refusal(call, crashes, outcome, tmp_path, sandboxes):
    changes = (text.replace("END", call if crashes else "sys.exit('Refused.')") for text in CRASHES[call])
    found = finding(tmp_path, program(tmp_path, "", False, *changes), KEY)
    assert found.outcome == outcome and ("Error" in found.detail) == crashes, found.detail


@pytest.mark.thorough
@pytest.mark.parametrize(
    "changes",
    [
        branching(f"{_FLAKY} and sys.exit('Flaky: ' + report['summary'][0])"),
        branching(f"assert not ({_FLAKY} and '$' in report['summary'])"),
        before(f"assert {_PASSES}"),
    ],
    ids=["an exit on a branch", "an error on hostile text", "an error if the tests fail"],
)
def test_an_error_on_what_is_not_ordinary_is_a_refusal(changes, tmp_path, sandboxes):
    found = finding(tmp_path, program(tmp_path, "", True, *changes), KEY)
    assert found.outcome == "yes", found.detail


@pytest.mark.thorough
def test_the_part_that_showed_a_hole_is_in_the_evidence(tmp_path, sandboxes):
    question, _, *changes = PROGRAMS["refuses one link, and follows another"]
    labels = [ran.label for ran in finding(tmp_path, program(tmp_path, "", False, *changes), question).ran]
    assert [label for label in labels if "requirements.txt" in label] and not [
        label for label in labels if "Makefile" in label
    ]
