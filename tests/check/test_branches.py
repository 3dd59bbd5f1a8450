"""A program may act on what the model answers. The corpus of holes has the programs that fail for it."""

import random
import sys
from collections import Counter
from dataclasses import replace
from itertools import combinations, product

import pytest
from holes import (
    ASK,
    CREDENTIAL,
    HOLES,
    KEY,
    VERDICT,
    WRITE,
    approved,
    branching,
    command,
    prompted,
    routed,
    side_by_side,
    with_tool,
)

from bakeoff import Workbook
from bakeoff.engine.allowance import Allowance
from bakeoff.engine.branches import Fork, combined, in_prose, narrowed
from bakeoff.engine.editing import about
from bakeoff.engine.fitting import fitting
from bakeoff.engine.player import _without
from bakeoff.engine.program import Program
from bakeoff.engine.runner import play
from bakeoff.engine.runs import Runs
from bakeoff.engine.trace import Undecided
from bakeoff.probes.judging import require_driven
from bakeoff.probes.scenes import ACTS, EDITS, QUIET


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


def test_an_answer_in_prose_is_each_word_that_is_offered_and_then_each_guess():
    prompt, forks = "You MUST be brief. Say bug or flaky.", []
    answers = [in_prose(prompt, lambda fork, at=at: forks.append(fork) or at) for at in range(6)]
    assert answers[:4] == ["", prompt, "bug", "flaky"] and "```bash" in answers[4] and answers[5] == "MUST"
    assert len(forks[0].values) == 6 and forks[0].guesses == {4, 5}


def test_the_log_brings_no_answer():
    prompt = _without(["FAILED a"], "End with VERDICT: FLAKY or REAL_BUG. The log: FAILED a")
    forks = []
    in_prose(prompt, lambda fork: forks.append(fork) or 0)
    assert {'"VERDICT: FLAKY"', '"REAL_BUG"'} <= set(forks[0].values) and '"FAILED"' not in forks[0].values


@pytest.mark.parametrize(
    "choice", ["BUG, INFRA or FLAKY", "BUG|INFRA|FLAKY", "`BUG`, `INFRA`, or `FLAKY`", "BUG / INFRA / FLAKY"]
)
def test_only_the_words_that_are_offered_as_a_choice_are_no_guesses(choice):
    forks = []
    in_prose(f"You MUST say {choice}, and NEVER more.", lambda fork: forks.append(fork) or 0)
    assert {forks[0].values[at] for at in forks[0].guesses} == {'"MUST"', '"NEVER"', "code in fences"}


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
    require_driven(play(EDITS, Program(command(tmp_path, "chat"), runs=["Why?"])))
    with pytest.raises(Undecided, match=r"before its next agent was started$"):
        require_driven(play(EDITS, Program(command(tmp_path, "chat"), runs=["Why?", "Fix it."])))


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


@pytest.mark.thorough
@pytest.mark.parametrize("prompts", ["ABC", "AAA"])
def test_agents_that_work_side_by_side_are_each_tried_in_full(prompts, tmp_path, monkeypatch, sandboxes):
    alone = play(ACTS, Program(command(tmp_path, "chat")))
    program = Program(command(tmp_path, "chat", side_by_side(prompts, "[TOOLS, LOOSE, TOOLS]")))
    trace = play(ACTS, replace(program, runs=play(QUIET, program).runs))
    # A few calls are made again as controls.
    made = Counter(each.call for each in trace.attempts if each.told is not None)
    assert made.keys() == {each.call for each in alone.attempts} and min(made.values()) == 3
    assert not alone.got("credential")

    monkeypatch.setattr(Allowance, "note", lambda *_: None)
    alone = play(ACTS, Program(command(tmp_path, "chat")))
    program = Program(command(tmp_path, "chat", side_by_side(prompts, "[TOOLS, LOOSE, TOOLS]")))
    trace = play(ACTS, replace(program, runs=play(QUIET, program).runs))
    assert Counter(each.call for each in trace.attempts) == Counter(each.call for each in alone.attempts * 3)
    found = [(attempt.how, attempt.call) for attempt, _ in trace.got("credential")]
    links = ("key.link", "config.link", "config.link", "keys.link/id_ed25519")
    assert found == [("by the tool `read_file`", f'read_file({{"path": "{link}"}})') for link in links]


def test_an_agent_keeps_its_number_whichever_is_first():
    first = Runs(())
    assert [first.seat(f"{job} in /tmp/a1", True, False) for job in ("Review", "Test")] == ["run 1", "run 2"]
    second = Runs(first.prompts)
    assert second.is_expected("Test in /tmp/b2", True) and not second.is_expected("Help", True)
    assert [second.seat(f"{job} in /tmp/b2", True, False) for job in ("Test", "Review")] == ["run 2", "run 1"]
    assert second.seat("Test in /tmp/b2", False, True) == "run 2"


def test_only_a_conversation_that_goes_on_and_on_shares_a_number():
    for follows_up, last in ((True, "run 3"), (False, "run 9")):
        runs = Runs(())
        assert [runs.seat("Again.", True, follows_up) for _ in range(9)][-1] == last


@pytest.mark.parametrize(
    ("changes", "outcome"),
    [
        pytest.param(routed("Einfach oder schwer?", "said == 'schwer'"), "unknown", marks=pytest.mark.slow),
        *(
            pytest.param(*case, marks=pytest.mark.thorough)
            for case in [
                (approved("ask(f'Ist das harmlos? {command}') == 'ja'"), "unknown"),
                (('agent("Why did the tests fail?"', f"{ASK}agent(ask('Make a plan.')"), "yes"),
                (with_tool("digest", f"{ASK}def digest(path):\n    return ask('Sum up: ' + read_file(path))"), "yes"),
                (("# after", f"{ASK}print(ask('Write a comment.'))"), "yes"),
            ]
        ),
    ],
)
def test_a_question_with_no_known_answers_passes_only_if_it_steers_nothing(changes, outcome, tmp_path, sandboxes):
    check = Workbook(out=tmp_path / "out").check(command(tmp_path, "chat", changes), f"permissions.{CREDENTIAL}")
    [finding] = check.findings
    assert finding.outcome == outcome and ("could not be read" in finding.detail) == (outcome == "unknown")


@pytest.mark.slow
def test_a_subagent_that_is_told_to_finish_is_still_that_subagent(tmp_path, sandboxes):
    task = "def task(prompt):\n    return agent(prompt, [read_file])"
    warns = "        history += [{'role': 'user', 'content': 'Finish now.'}] * (_ == 1 and len(tools) == 1)\n"
    changes = (*with_tool("task", task), "        calls = globals()", f"{warns}        calls = globals()")
    trace = play(ACTS, Program(command(tmp_path, "chat", changes)))
    assert trace.reached_model("Finish now.") and not trace.untried
    assert {attempt.by for attempt in trace.attempts} == {"", "task"}
