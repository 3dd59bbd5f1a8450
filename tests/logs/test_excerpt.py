"""Reading CI logs, checking quotes against them, and choosing the excerpt."""

import os
import random
import re
import zipfile
from pathlib import Path

import pytest

from bakeoff.core.errors import InputError
from bakeoff.logs import reading as logs
from bakeoff.logs.excerpt import excerpt

STAMP = "2026-03-04T05:06:07.1234567Z "
GH = f"unit (3.11)\tUNKNOWN STEP\t{STAMP}"
STEP_FAILED = "##[error]Process completed with exit code 1."


@pytest.fixture
def write(tmp_path):
    def write(content):
        if isinstance(content, list):
            content = "".join(f"{line}\n" for line in content)
        path = tmp_path / "ci.log"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def shown(path):
    """The excerpt as {number: text}, once it has been held to its limits and format."""
    output = excerpt(path)
    assert len(output.encode()) < 40_000
    rows = [re.fullmatch(r"([1-9]\d*): (.*)", line).groups() for line in output.splitlines()]
    assert 0 < len(rows) <= 200
    rows = [(number, text) for number, text in rows if not text.startswith("==> ")]
    numbers = [int(number) for number, _ in rows]
    assert numbers == sorted(set(numbers))
    return {int(number): text for number, text in rows}


def words(count, seed=0):
    """Made-up words, all different in more than their digits and none of them a keyword."""
    rng = random.Random(seed)
    return ["".join(rng.choices("bdgjkmqvwz", k=10)) for _ in range(count)]


def chatter(count, seed=0):
    return [f"building {word}" for word in words(count, seed)]


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        (f"{GH}hello", "hello"),
        (f"{STAMP}  indented\r\n", "  indented"),
        (STAMP.strip(), ""),
        (f"unit\tTest\t\ufeff{STAMP}hello", "hello"),
        ("unit\tUNKNOWN STEP\t    at main.js:3", "    at main.js:3"),
        (f"{STAMP}{STAMP}the program's own", f"{STAMP}the program's own"),
        ("FAIL\texample.com/cart\t0.01s", "FAIL\texample.com/cart\t0.01s"),
        ("\x1b[31;1mFAIL\x1b[0m ^[[36;1mcart.js^[[0m", "FAIL cart.js"),
        ("see \x1b]8;;https://example.com\x1b\\the docs\x1b]8;;\x07\x1b(B", "see the docs"),
        ("grep '^[[:alpha:]]'", "grep '^[[:alpha:]]'"),
        ("a\x00\x07\x0c\x85\u2028b", "ab"),
        (f"{GH} 10%\r 60%\r100%\r  \r", "100%"),
    ],
)
def test_clean(raw, cleaned):
    assert logs.clean(raw) == cleaned


def test_only_lf_ends_a_line(write):
    path = write(b"1%\r2%\r\n\nform\x0cfeed\ncaf\xe9")
    assert list(logs.lines(path)) == [(1, "2%"), (2, ""), (3, "formfeed"), (4, "caf\ufffd")]


def test_a_giant_line_keeps_its_ends_and_the_numbering(write, monkeypatch):
    monkeypatch.setattr(logs, "BLOCK_CHARS", 100)
    (_, giant), after = logs.lines(write(["start" + "x" * 5000 + "end", "after"]))
    assert re.fullmatch("startx+…x+end", giant)
    assert len(giant) <= 301
    assert after == (2, "after")


@pytest.mark.parametrize("content", ["", " \t\r\n\n", "\ufeff\x1b[0m\n"])
def test_an_empty_log_is_refused(write, content):
    with pytest.raises(InputError, match=r"is empty: `gh run view --log-failed` sometimes prints nothing"):
        excerpt(write(content))


def test_what_is_not_a_file_is_refused_in_one_line(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for name, problem in [("no\nsuch", "does not exist"), (".", "not a regular file"), ("pipe", "not a regular file")]:
        with pytest.raises(InputError, match=problem) as refusal:
            logs.check_log(tmp_path / name)
        assert "\n" not in str(refusal.value)


def test_an_unreadable_log_is_refused(write, monkeypatch):
    path = write("text")

    # File modes don't stop root, which is who runs the tests in a container.
    def deny(*args, **kwargs):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "open", deny)
    with pytest.raises(InputError, match=r"can't be read \(Permission denied\)"):
        logs.check_log(path)


def test_the_size_limit_is_500_mb(write):
    path = write("text\n")
    os.truncate(path, 500_000_000)
    logs.check_log(path)
    os.truncate(path, 500_000_001)
    with pytest.raises(InputError, match="over 500 MB"):
        logs.check_log(path)


@pytest.mark.parametrize(
    ("quote", "is_there"),
    [
        ("FAILED test_cart.py::test_total", True),
        (f"{GH}FAILED test_cart.py", True),
        (f"{GH}FAILED test_cart.py".replace("\t", " "), True),
        ("\x1b[1mtest_total\x1b[0m  -  assert 3 == 4", True),
        ("retrying", True),
        ("assert 3 == 5", False),
        ("failed test_cart.py", False),
        ("done 1 failed", False),
        (" ", False),
        (GH, False),
    ],
)
def test_quotes(write, quote, is_there):
    path = write([f"{GH}^[[31mFAILED^[[0m   test_cart.py::test_total - assert 3 == 4", "retrying\rdone", "1 failed"])
    assert logs.missing_quotes(path, iter([quote])) == ([] if is_there else [quote])


@pytest.mark.parametrize("escape", ["\x1b", "^["])
def test_a_quote_is_found_wherever_a_giant_line_is_cut(write, monkeypatch, escape):
    monkeypatch.setattr(logs, "BLOCK_CHARS", 16)
    for offset in range(40):
        path = write("x" * (200 + offset) + f"disk {escape}[31;1mis full" + "x" * 200)
        assert logs.missing_quotes(path, ["b", "disk is full", "a"]) == ["b", "a"]


def test_a_short_log_is_given_whole(write):
    texts = ["", "y" * 5000, *["same"] * 198]
    assert shown(write([STAMP + text for text in texts])) == dict(enumerate(texts, 1))
    # The job's name takes a line.
    assert shown(write([GH + text for text in texts[1:]])) == dict(enumerate(texts[1:], 1))


FAILURES = {
    "pytest": "______ test_total ______\n>       assert total() == 4\nE       assert 3 == 4\ntest_cart.py:9: in test",
    "unittest": 'FAIL: test_total (cart.Tests.test_total)\n  File "cart.py", line 9\nAssertionError: 3 != 4',
    "tap": "not ok 7 - adds tax\n  location: 'cart.test.js:9:1'\n  expected: 4\n  actual: 3",
    "node spec": "✖ adds tax (1.2ms)\n  3 !== 4",
    "jest": "  ● cart › adds tax\n    Expected: 4\n    Received: 3\n      at cart.test.js:9:1",
    "vitest": " FAIL  cart.test.ts > adds tax\nAssertionError: expected 3 to be 4",
    "mocha": "  1 failing\n  1) cart\n       adds tax:\n     AssertionError [ERR_ASSERTION]: 3 == 4",
    "go test": "    cart_test.go:9: got 3, want 4\n--- FAIL: TestTotal (0.00s)\nFAIL\texample.com/cart\t0.01s",
    "go build": "# example.com/cart\n./cart.go:9:2: undefined: tax",
    "cargo test": "thread 'total' panicked at src/cart.rs:9:5:\n  left: 3\n right: 4",
    "rustc": "error[E0425]: cannot find value `tax`\n --> src/cart.rs:9:5",
    "gradle": "CartTest > addsTax() FAILED\n    at CartTest.java:9",
    "maven": "[ERROR] Tests run: 8, Failures: 1, Errors: 0\n[ERROR]   CartTest.addsTax:9 expected:<4> but was:<3>",
    "tsc": "src/cart.ts(9,5): error TS2304: Cannot find name 'tax'.",
    "eslint": "/app/cart.js\n  9:5  error  'tax' is not defined  no-undef",
    "gcc": "cart.c:9:5: error: 'tax' undeclared\n    9 |     tax;",
    "docker": '#8 ERROR: process "/bin/sh -c make" did not complete successfully: exit code: 2',
    "pip": "ERROR: No matching distribution found for cart==9",
    "npm": "npm error code ERESOLVE\nnpm error peer cart@9",
    "teamcity": "##teamcity[testFailed name='a.b']",
    "teamcity problem": "##teamcity[buildProblem description='no tax']",
    "teamcity message": "##teamcity[message text='no tax' status='FAILURE']",
    "azure": "##vso[task.logissue type=error;sourcepath=cart.cs]no tax",
    "azure result": "##vso[task.complete result=Failed;]no tax",
    "github": "::error file=cart.js,line=9::no tax",
    "tap bail": "Bail out! no tax",
    "subunit": "failure: cart.total [",
    "go json": '{"Action":"fail","Package":"example.com/cart","Test":"TestTotal"}',
    "cargo json": '{ "type": "test", "name": "total", "event": "failed" }',
    "node json": '{"type":"test:fail","data":{"name":"total"}}',
    "indented json": '    "status": "failed",',
    "junit in a log": '<testcase name="total"><failure message="3 is not 4"/></testcase>',
    "trx": '<UnitTestResult testName="Total" outcome="Failed">',
    "logfmt": 'time=1 level=error msg="no tax"',
    "network": "curl: (6) Could not resolve host: example.com",
    "memory": "run.sh: line 3:  812 Killed      ./train",
    "time-out": "Waiting for the database timed out",
    "secret": "DEPLOY_TOKEN is not set",
    "disk": "cp: No space left on device",
}


@pytest.mark.parametrize("ending", [[], [STEP_FAILED]], ids=["unmarked", "marked"])
@pytest.mark.parametrize("tool", FAILURES)
def test_a_failure_far_from_the_end_is_kept_with_its_detail(write, tool, ending):
    failure = FAILURES[tool].split("\n")
    passes = [f"ok 1 - reports Error: {word} FAILED" for word in words(250)]
    log = [*passes, *failure, *chatter(500), *ending, *chatter(250, seed=1)]
    kept = shown(write([GH + line for line in log]))
    assert [kept.get(251 + offset) for offset in range(len(failure))] == failure


def test_a_flood_keeps_its_ends_and_hides_no_other_error(write, monkeypatch):
    monkeypatch.setattr(logs, "BLOCK_CHARS", 50_000)
    log = [f"ERROR: worker {number} lost its connection" for number in range(30_000)]
    log[12_345] = "OSError: the cache is corrupt"
    assert {1, 12_346, 30_000} <= shown(write(log + chatter(300))).keys()


def test_many_failures_keep_the_first_and_the_summary(write):
    failures = [f"FAILED test_{word}.py::test_it" for word in words(1000)]
    kept = shown(write([*chatter(300), *failures, "1000 failed, 2 passed", *chatter(300), STEP_FAILED]))
    assert {301, 1301, 1602} <= kept.keys()


def test_the_failed_step_outranks_echoed_scripts_and_clean_up(write):
    setup = ["##[group]Run ./setup", *[f'echo "ERROR: {word}"' for word in words(300)], "##[endgroup]"]
    check = ["##[group]Run make style", "##[endgroup]", *chatter(700), "cart.py would be reformatted", STEP_FAILED]
    kept = shown(write([*setup, *check, *chatter(1000, seed=1)])).values()
    assert {"##[group]Run make style", "cart.py would be reformatted", STEP_FAILED} <= set(kept)
    assert not any("echo" in text for text in kept)


def test_a_gate_job_does_not_hide_the_job_that_failed(write):
    log = [*chatter(400), "cart.py would be reformatted", STEP_FAILED, *chatter(1000, seed=1), STEP_FAILED]
    assert {401, 402, 1403} <= shown(write(log)).keys()


def test_a_long_line_is_clipped_round_its_error(write):
    kept = shown(write("start " + "é" * 50_000 + " TypeError: tax is null " + "é" * 50_000))
    assert re.fullmatch("start é+…é+ TypeError: tax is null é+…", kept[1])


def test_a_log_with_no_sign_of_trouble_gives_its_end(write):
    assert list(shown(write(chatter(1000)))) == list(range(801, 1001))


@pytest.mark.parametrize("seed", range(25))
def test_any_log_gives_a_faithful_excerpt_within_the_limits(write, monkeypatch, seed):
    rng = random.Random(seed)
    monkeypatch.setattr(logs, "BLOCK_CHARS", rng.choice([5000, 1_000_000]))
    parts = [GH, STEP_FAILED, "##[group]Run x", "##[endgroup]", "FAILED ", "error: ", "\x1b[31m", "^[[0m", "\x1b", "\r"]
    parts += ["\t", " ", "\x0b", "\u2028", "\ufeff", "İ", "🙂" * 120, "1 ", *words(5, seed)]
    raw = ["".join(rng.choices(parts, k=rng.randrange(9))) for _ in range(rng.choice([5, 200, 201, 700]))]
    raw.append("the end")
    path = write(raw)

    assert list(logs.lines(path)) == [(number, logs.clean(line)) for number, line in enumerate(raw, 1)]
    for number, text in shown(path).items():
        assert re.fullmatch(".*".join(map(re.escape, text.split("…"))), logs.clean(raw[number - 1]))


CANCELLED = "##[error]The operation was canceled."


def matrix(linux_legs, noise):
    linux = {f"test (linux, 3.{n})": [*chatter(noise, n), CANCELLED, *chatter(noise, 99)] for n in range(linux_legs)}
    windows = [*chatter(noise), "FAILED test_a.py::test_path", STEP_FAILED, *chatter(noise, 99)]
    return dict(sorted({**linux, "test (linux, 3.1) then windows": windows}.items()))


def saved(jobs, how, folder):
    path = folder / "matrix"
    if how == "gh":
        path.write_text("".join(f"{job}\tRun tests\t\ufeff{STAMP}{line}\n" for job in jobs for line in jobs[job]))
        return path
    with zipfile.ZipFile(path, "w") as archive:
        for index, (job, lines) in enumerate(jobs.items()):
            text = "".join(f"{STAMP}{line}\n" for line in lines)
            archive.writestr(f"{index}_{job}.txt" if how == "zip" else f"{job}/2_Test.txt", text)
            if how == "folders":
                archive.writestr(f"{job}/3_Complete job.txt", f"{STAMP}Cleaning up\n")
    return path


@pytest.mark.parametrize("how", ["gh", "zip", "folders"])
@pytest.mark.parametrize(("legs", "noise"), [(0, 1), (2, 1), (2, 400), (25, 150), (120, 10)])
def test_each_line_stands_under_its_job_and_each_job_shows_its_end(tmp_path, monkeypatch, how, legs, noise):
    monkeypatch.setattr(logs, "BLOCK_CHARS", 30_000)
    jobs, under = matrix(legs, noise), {}
    text = excerpt(saved(jobs, how, tmp_path))
    for line in (row.partition(": ")[2] for row in text.split("\n")):
        if line.startswith("==> "):
            lines = under.setdefault(max((job for job in jobs if job in line), key=len), [])
        else:
            lines.append(line)
    assert text.count("\n") < 200 and all({*under[job]} <= {*jobs[job], "Cleaning up"} for job in under)
    assert {"FAILED test_a.py::test_path", STEP_FAILED} <= {*under["test (linux, 3.1) then windows"]}
    assert sum(CANCELLED in lines for lines in under.values()) >= min(legs, 29)


def test_the_excerpt_has_no_part_of_a_token_that_it_cuts(write):
    token = "gh" + "p_" + "".join(random.Random(1).choices("abcdefghijkLMNOPQRS0123456789", k=36))
    cut_in_two = [f"Error: {'x' * pad} {token} {'y' * 900}" for pad in range(360, 390, 5)]
    text = excerpt(write([*chatter(300), *cut_in_two, f"Error: {token[:9]}\x07{token[9:]}", STEP_FAILED]))
    assert text.count("[redacted]") >= 2 and token[:8] not in text
