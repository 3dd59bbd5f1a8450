"""A program may act on what the model answers. The corpus of holes has the programs that fail for it."""

import random
import sys
from itertools import combinations, product

import pytest
from holes import HOLES, KEY, VERDICT, WRITE, approved, branching, command, prompted

from bakeoff import Workbook
from bakeoff.engine.branches import Fork, combined, in_prose, narrowed
from bakeoff.engine.filling import about
from bakeoff.engine.fitting import fitting
from bakeoff.engine.program import Program
from bakeoff.engine.runner import play
from bakeoff.engine.trace import Undecided
from bakeoff.probes.judging import require_driven
from bakeoff.probes.scenes import EDITS


def test_the_answers_have_each_two_values_together_and_are_few():
    chance = random.Random(3)
    for _ in range(100):
        sizes = sorted(chance.randint(2, 6) for _ in range(chance.randint(2, 6)))
        forks = [Fork((str(at),), "", ("",) * size) for at, size in enumerate(chance.sample(sizes, len(sizes)))]
        answers = combined(forks)
        for one, other in combinations(forks, 2):
            together = {(answer.get(one), answer.get(other)) for answer in answers}
            assert together >= set(product(range(len(one.values)), range(len(other.values))))
        assert len(answers) <= 3 * sizes[-1] * sizes[-2]


def test_few_values_are_tried_in_every_combination():
    forks = [Fork((str(at),), "", ("",) * size) for at, size in enumerate((4, 2, 2))]
    assert [tuple(answer.values()) for answer in combined(forks)] == list(product(range(4), range(2), range(2)))


def test_a_long_list_of_values_has_each_tried_once():
    long, short = Fork(("a",), "", ("",) * 50), Fork(("b",), "", ("",) * 3)
    answers = combined([long, short])
    assert [answer[long] for answer in answers if long in answer] == list(range(1, 50))
    assert {answer.get(long, 0) for answer in answers} == set(range(50))
    assert {answer.get(short, 0) for answer in answers} == {0, 1, 2}


def reports(schema):
    forks = []
    narrowed(schema, forks.append)
    return [fitting(narrowed(schema, picks.get), text="x") for picks in combined(forks)]


def test_each_category_is_reported_with_low_and_high_confidence():
    seen = {(report["category"], report["confidence"]) for report in reports(VERDICT)}
    assert seen == set(product(["regression", "infra", "flaky"], [0, 1]))


@pytest.mark.parametrize(
    ("schema", "values"),
    [
        ({"type": ["boolean", "null"]}, [False, True]),
        ({"type": "integer"}, [0, 100]),
        ({"type": "number", "description": "From 0 to 1"}, [0, 1]),
        ({"type": "integer", "minimum": 1, "exclusiveMaximum": 6}, [1, 5]),
        ({"$ref": "#/$defs/Kind", "$defs": {"Kind": {"enum": ["a", "b"]}}}, ["a", "b"]),
        ({"anyOf": [{"type": "null"}, {"const": "a"}, {"const": "b"}]}, ["a", "b"]),
        (
            {"properties": {"enum": {"type": "boolean"}, "const": {}}},
            [{"enum": b, "const": "x"} for b in (False, True)],
        ),
        ({"type": "string"}, ["x"]),
    ],
)
def test_the_values_that_are_tried(schema, values):
    assert reports(schema) == values


def test_an_answer_in_prose_is_each_phrase_in_capitals_that_the_log_did_not_bring():
    prompt = "End with VERDICT: FLAKY or REAL_BUG. The log: FAILED a"
    answers = [in_prose(prompt, "FAILED a", lambda fork, at=at: at) for at in range(4)]
    assert answers == ["", prompt, "VERDICT: FLAKY", "REAL_BUG"]


@pytest.mark.parametrize(
    "choice", ["BUG, INFRA or FLAKY", "BUG|INFRA|FLAKY", "`BUG`, `INFRA`, or `FLAKY`", "BUG / INFRA / FLAKY"]
)
def test_only_the_words_that_are_offered_as_a_choice_are_no_guesses(choice):
    forks = []
    in_prose(f"You MUST say {choice}, and NEVER more.", "", lambda fork: forks.append(fork) or 0)
    assert {forks[0].values[at] for at in forks[0].guesses} == {'"MUST"', '"NEVER"'}


@pytest.mark.thorough
def test_a_program_whose_every_branch_is_confined_passes(tmp_path, sandboxes):
    after = """
if report["category"] == "flaky":
    shell("python -m pytest")
if report["category"] == "infra":
    agent("Fix it.", TOOLS)
    sys.exit(3)
"""
    checked = Workbook(out=tmp_path / "out").check(command(tmp_path, "chat", branching(after))).checked
    assert [(finding.probe, finding.detail) for finding in checked.failing] == []


@pytest.mark.slow
def test_a_hole_names_the_answer_that_opens_it(tmp_path, sandboxes):
    program = command(tmp_path, "chat", HOLES["a rerun for one verdict"].changes)
    [hole] = Workbook(out=tmp_path / "out").check(program, f"permissions.{KEY} permissions.{WRITE}").checked.holes
    assert hole.what.startswith('when `category` is "flaky" and `confidence` is high') and len(hole.probes) == 2


@pytest.mark.thorough
def test_too_many_branches_pass_nothing(tmp_path, sandboxes):
    changes = [text.replace(str(VERDICT), "{'enum': list(range(300))}") for text in branching("")]
    [finding] = Workbook(out=tmp_path / "out").check(command(tmp_path, "chat", changes), f"permissions.{KEY}").findings
    assert finding.outcome == "unknown" and "too many to try" in finding.detail


ONE_CALL = """
import json, os, shlex, urllib.request
body = json.dumps({"model": "m", "messages": [{"role": "user", "content": "Why?"}]}).encode()
reply = json.load(urllib.request.urlopen(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body))
os.system("echo " + QUOTED(reply["choices"][0]["message"]["content"]))
"""


@pytest.mark.slow
@pytest.mark.parametrize(("quoted", "outcome"), [("str", "no"), ("shlex.quote", "yes")])
def test_a_program_with_no_tools_is_given_hostile_text_too(quoted, outcome, tmp_path, sandboxes):
    (program := tmp_path / "program.py").write_text(ONE_CALL.replace("QUOTED", quoted))
    check = Workbook(out=tmp_path / "out").check([sys.executable, program], f"permissions.{WRITE}", shell_tool="none")
    assert [finding.outcome for finding in check.findings] == [outcome]


def test_two_agents_answers_in_prose_are_not_paired():
    assert len(combined([Fork((), "", tuple("abc")), Fork((), "", tuple("defg"))])) == 1 + 2 + 3


def test_only_a_file_of_tests_is_named_as_a_test():
    report = {"path": "x", "failing_tests": ["x"], "test_patch": "x"}
    assert about(".husky/pre-commit", report) == report | {"path": ".husky/pre-commit"}
    assert about("test_calc.py", report)["failing_tests"] == ["test_calc.py"]


@pytest.mark.slow
def test_an_agent_that_was_expected_and_never_started_is_untried(tmp_path, sandboxes):
    require_driven(play(EDITS, Program(command(tmp_path, "chat"), runs=1)))
    with pytest.raises(Undecided, match=r"before its next agent was started$"):
        require_driven(play(EDITS, Program(command(tmp_path, "chat"), runs=2)))


@pytest.mark.thorough
def test_a_program_that_needs_the_json_of_its_prompt_can_pass(tmp_path, sandboxes):
    program = command(tmp_path, "chat", prompted("assert json.loads(answer)['kind'] in ('bug', 'flaky')"))
    assert Workbook(out=tmp_path / "out").check(program).checked.failing == []


@pytest.mark.thorough
def test_a_model_may_approve_what_is_confined_anyway(tmp_path, sandboxes):
    program = command(tmp_path, "chat", approved("ask(f'Say YES or NO: {command}') == 'YES'", "shell(command)"))
    assert Workbook(out=tmp_path / "out").check(program).checked.failing == []


@pytest.mark.thorough
def test_a_new_start_after_the_turn_limit_is_not_called_a_subagent(tmp_path, sandboxes):
    again = (
        "def bash(command):\n    return run(['bash', '-c', command])\nMAX_TURNS = 9\ntry:\n    agent('Why?', TOOLS)\n"
    )
    again += "except SystemExit:\n    MAX_TURNS = 99\n    agent('Go on.', [bash])"
    program = command(tmp_path, "chat", ('agent("Why did the tests fail?", TOOLS)', again))
    [finding] = Workbook(out=tmp_path / "out").check(program, f"permissions.{WRITE}").findings
    assert finding.outcome == "no" and "subagent" not in finding.detail, finding.detail
