"""Reading test runners' output. The samples are in the shapes that the real runners print."""

import random

import pytest

from bakeoff.logs.naming import is_test_file, leaf_name, same_test
from bakeoff.logs.runners import Outcomes, Reported, read_outcomes

SAMPLES = {
    "pytest -v": (
        """\
t/test_a.py::test_ok PASSED                                          [ 25%]
t/test_a.py::test_p[a - b] FAILED                                    [ 50%]
t/test_a.py::test_s SKIPPED (no)                                     [ 75%]
t/test_a.py::B::test_sub PASSED                                      [100%]
ERROR    app:app.py:3 lost the connection
ERROR could not reach the server
FAILED t/test_a.py::test_p[a - b] - AssertionError: assert [1] - [2]
SUBFAILED(i=1) t/test_a.py::B::test_sub - AssertionError: y
============== 2 failed, 2 passed, 1 skipped in 0.04s ===============""",
        Outcomes(
            ("t/test_a.py::test_p[a - b]", "t/test_a.py::B::test_sub"),
            ("t/test_a.py::test_ok",),
            ("t/test_a.py::test_s",),
            2,
            False,
        ),
    ),
    "pytest with xdist": (
        "[gw0] [ 50%] PASSED a.py::test_a \n[gw1] [100%] FAILED a.py::test_b \n1 failed, 1 passed in 61.02s (0:01:01)",
        Outcomes(("a.py::test_b",), ("a.py::test_a",), (), 1, False),
    ),
    "pytest -rs": (
        "===== FAILURES =====\n_____ B.test_c _____\n_ _ _ _ _\n===== 1 failed in 0.1s =====",
        Outcomes(("B.test_c",), (), (), 0, False),
    ),
    "pytest, not collected": (
        "ERROR t/test_b.py\n!!!!! Interrupted: 1 error during collection !!!!!\n1 error in 0.16s",
        Outcomes(("t/test_b.py",), (), (), 0, True),
    ),
    "JUnit": ("FAILED shop.CartTest::adds tax - boom", Outcomes(("shop.CartTest::adds tax",), (), (), None, False)),
    "unittest": (
        """\
test_c (t.a.B.test_c)
Its docstring. ... FAIL
test_d (t.a.B) ... ok
test_e (t.a.B.test_e) ... skipped 'why'
ERROR: t.b (unittest.loader._FailedTest.t.b)
FAIL: test_c (t.a.B.test_c) (i=1)
Ran 4 tests in 0.002s

FAILED (failures=1, errors=1, skipped=1)""",
        Outcomes(("t.a.B.test_c", "t.b"), ("t.a.B.test_d",), ("t.a.B.test_e",), 1, False),
    ),
    "jest": (
        """\
FAIL a.test.js
  cart
    ✕ adds (2 ms)
    ○ skipped ships
    tax
      ✓ rounds (12 ms)

  ● cart › adds

  ● Console
FAIL b.test.js
  ● Test suite failed to run
Test Suites: 2 failed, 2 of 3 total
Tests:       1 failed, 1 skipped, 1 passed, 3 total""",
        Outcomes(
            ("a.test.js › cart › adds", "b.test.js"),
            ("a.test.js › cart › tax › rounds",),
            ("a.test.js › cart › ships",),
            1,
            True,
        ),
    ),
    "vitest": (
        """\
 × a.test.ts > cart > adds 32ms
 ✓ a.test.ts > rounds 0ms
 ↓ a.test.ts > ships
 FAIL  b.test.ts [ b.test.ts ]
 FAIL  a.test.ts > cart > adds
 Test Files  2 failed (2)
      Tests  1 failed | 1 passed | 1 skipped (3)""",
        Outcomes(("a.test.ts > cart > adds", "b.test.ts"), ("a.test.ts > rounds",), ("a.test.ts > ships",), 1, False),
    ),
    "TAP": (
        """\
# Subtest: cart
    # Subtest: adds \\# 1
    not ok 1 - adds \\# 1
    # Subtest: rounds
    ok 2 - rounds
    not ok 3 - ships # TODO
not ok 1 - cart
# Subtest: own fault
    ok 1 - child
not ok 2 - own fault
# pass 2""",
        Outcomes(("cart > adds # 1", "own fault"), ("cart > rounds", "own fault > child"), ("cart > ships",), 2, False),
    ),
    "node spec": (
        """\
▶ cart
  ✖ adds (1.5ms)
  ✔ rounds (0.2ms)
  ﹣ ships (0.1ms) # SKIP
✖ cart (4.3ms)
ℹ pass 1

✖ failing tests:

test at a.test.js:2:24
✖ adds (1.5ms)""",
        Outcomes(("cart > adds",), ("cart > rounds",), ("cart > ships",), 1, False),
    ),
    "go": (
        """\
--- FAIL: TestA (0.00s)
    --- FAIL: TestA/sub_one (0.00s)
    --- PASS: TestA/ok (0.00s)
--- SKIP: TestS (0.00s)
FAIL\tm.io/a\t0.008s
FAIL\tm.io/b [build failed]""",
        Outcomes(("m.io/a.TestA/sub_one", "m.io/b"), ("m.io/a.TestA/ok",), ("m.io/a.TestS",), None, True),
    ),
    "cargo": (
        """\
test tests::later ... ignored, slow
test tests::fine ... ok
test tests::stops - should panic ... FAILED
failures:
---- tests::stops stdout ----
test result: FAILED. 1 passed; 1 failed; 1 ignored; 0 measured; 0 filtered out; finished in 0.20s
error: test failed, to rerun pass `--lib`""",
        Outcomes(("tests::stops",), ("tests::fine",), ("tests::later",), 1, True),
    ),
    "cargo -q": (
        "tests::adds --- FAILED\nfailures:\n---- tests::adds stdout ----",
        Outcomes(("tests::adds",), (), (), None, False),
    ),
    "go, timed out": (
        """\
no line break--- PASS: TestNew (0.00s)
ok  \tm.io/a\t0.004s
panic: test timed out after 1s
\trunning tests:
\t\tTestNew (1s)
\t\tTestNew/in (1s)

FAIL\tm.io/b\t1.007s""",
        Outcomes(("m.io/b.TestNew/in",), ("m.io/a.TestNew",), (), None, True),
    ),
    "go -json": (
        r"""{"Time":"t","Action":"output","Package":"m.io/a","Output":"--- FAIL: TestA (0.00s)\n"}
{"Time":"t","Action":"output","Package":"m.io/b","Output":"--- PASS: TestA (0.00s)\n"}
{"Time":"t","Action":"output","Package":"m.io/b","Output":"ok  \tm.io/b\t0.003s\n"}
{"Time":"t","Action":"pass","Package":"m.io/b"}
{"Time":"t","Action":"output","Package":"m.io/a","Output":"FAIL\tm.io/a\t0.003s\n"}""",
        Outcomes(("m.io/a.TestA",), ("m.io/b.TestA",), (), None, False),
    ),
    "nextest": (
        """\
    Starting 4 tests across 2 binaries (1 test skipped)
        SKIP [         ] (───) shop tests::later
  TRY 1 FAIL [   0.143s] (───) shop tests::racy
    test tests::racy ... FAILED
  TRY 2 PASS [   0.007s] (1/4) shop tests::racy
     SIGABRT [   0.007s] shop::it aborts
        SLOW [>  0.500s] (───) shop tests::fine
        PASS [   0.609s] (3/4) shop tests::fine
     TIMEOUT [   0.503s] (4/4) shop tests::slow
     Summary [   1.169s] 4 tests run: 2 passed (1 flaky), 1 failed, 1 timed out, 1 skipped
   FLAKY 2/2 [   0.007s] (1/4) shop tests::racy""",
        Outcomes(
            ("shop::it::aborts", "shop::tests::slow"),
            ("shop::tests::fine", "shop::tests::racy"),
            ("shop::tests::later",),
            2,
            False,
        ),
    ),
    "ctest, in two jobs": (
        """\
Test project /a
1/3 Test #1: racy .............***Failed    0.00 sec
    Test #1: racy .............   Passed    0.00 sec
2/3 Test #2: slow .............***Timeout   1.00 sec
3/3 Test #3: off ..............***Not Run (Disabled)   0.00 sec
Test project /b
1/1 Test #2: slow .............   Passed    0.10 sec""",
        Outcomes(("slow",), ("racy",), ("off",), None, False),
    ),
    "mocha": (
        """\
    1) adds
  2 passing (62ms)
  2 failing

  1) cart
       tax
         adds:
     Error: Timeout of 50ms exceeded.

  2) top:
     Error: said:""",
        Outcomes(("cart > tax > adds", "top"), (), (), 2, False),
    ),
    "bun": (
        "(pass) cart > adds [2.77ms]\n(fail) cart > ships [1.04ms]\n(skip) later",
        Outcomes(("cart > ships",), ("cart > adds",), ("later",), None, False),
    ),
    "rspec": ("rspec ./spec/a_spec.rb:1 # cart adds", Outcomes(("spec/a_spec.rb > cart adds",), (), (), None, False)),
    "jest, with a runner that prints no titles": (
        "FAIL ./a.test.js\nPASS ./b.test.js",
        Outcomes(("a.test.js",), (), (), None, False),
    ),
    "pytest, with a test that prints like it": (
        "--- Captured stdout call ---\nFAILED b.py::test_b\n=== short test summary info ===\nFAILED a.py::test_a",
        Outcomes(("a.py::test_a",), (), (), None, False),
    ),
    "pytest, ended by a time-out": (
        """\
.+++++++++ Timeout +++++++++
  File "/lib/_pytest/python.py", line 187, in pytest_pyfunc_call
    result = testfunction(**testargs)
  File "/ci/t/test_a.py", line 12, in test_slow
    wait()
  File "/ci/t/test_a.py", line 2, in wait
+++++++++ Timeout +++++++++""",
        Outcomes(("/ci/t/test_a.py::test_slow",), (), (), None, True),
    ),
    "no runner": ("make: *** [test] Error 1", Outcomes((), (), (), None, False)),
}


@pytest.mark.parametrize("runner", SAMPLES)
def test_each_runner_is_read_whatever_its_colours_and_line_ends(runner):
    output, expected = SAMPLES[runner]
    assert read_outcomes(output) == expected
    draw = random.Random(runner)
    for _ in range(10):
        dressed = "".join(draw.choice(["", "", "\x1b[31m", "\x1b[0;1m"]) + char for char in output)
        assert read_outcomes(dressed.replace("\n", "\r\n")) == expected


def test_shuffled_and_broken_output_gives_consistent_outcomes():
    draw = random.Random(1)
    lines = [line for output, _ in SAMPLES.values() for line in output.split("\n")]
    for _ in range(300):
        picked = [line[: draw.choice([None, None, draw.randrange(40)])] for line in draw.sample(lines, 25)]
        outcomes = read_outcomes("\n".join(picked))
        assert not set(outcomes.failed) & {*outcomes.passed, *outcomes.skipped}
        assert len(set(outcomes.failed)) == len(outcomes.failed)
        for test in (*outcomes.failed, *outcomes.passed):
            assert same_test(test, test) and leaf_name(test) in test


@pytest.mark.parametrize(
    ("output", "runners", "failed", "passed"),
    [
        ("PASSED t/a.py::test_b\nPASSED a.py::test_a", [], ["t/a.py::test_b"], ["t/a.py::test_a"]),
        ("FAILED t/a.py::test_c", [], ["t/a.py::test_b", "t/a.py::test_c"], ["t/a.py::test_a"]),
        ("FAILED t/a.py::test_a", [], ["t/a.py::test_b", "t/a.py::test_a"], []),
        (
            "FAILED t/a.py::test_c\n--- PASS: TestGo (0.00s)",
            ["pytest"],
            ["t/a.py::test_b"],
            ["t/a.py::test_a", "TestGo"],
        ),
    ],
    ids=["report first", "overwritten report", "overwritten failure", "two runners"],
)
def test_output_adds_only_what_reports_cannot_have_said(output, runners, failed, passed):
    tests = (("passed", "t/a.py::test_a"), ("passed", "t/a.py::test_b"), ("failed", "t/a.py::test_b"))
    outcomes = read_outcomes(output, Reported(tests, frozenset(runners)))
    assert (list(outcomes.failed), list(outcomes.passed)) == (failed, passed)


PYTEST_ID = "tests/test_a.py::TestB::test_c[1]"


@pytest.mark.parametrize(
    ("named", "printed", "same"),
    [
        ("tests.test_a.TestB.test_c", PYTEST_ID, True),
        ("tests.test_a.TestB::test_c[1]", PYTEST_ID, True),
        ("test_c (tests.test_a.TestB)", PYTEST_ID, True),
        ("test_c (tests.test_a.TestB.test_c)", "tests.test_a.TestB.test_c", True),
        ("test_c", PYTEST_ID, True),
        ("TestB", PYTEST_ID, True),
        ("./tests/test_a.py", PYTEST_ID, True),
        ("test_a.py::test_c", PYTEST_ID, True),
        ("tests/test_a.py", "tests.test_a.TestB.test_c", True),
        (PYTEST_ID, "TestB.test_c[1]", True),
        ("tests/test_a.py::TestB::test_c[2]", PYTEST_ID, False),
        ("tests/test_z.py::TestB::test_c", PYTEST_ID, False),
        ("other/test_a.py::TestB::test_c", PYTEST_ID, False),
        ("tests.test_a.TestZ.test_c", PYTEST_ID, False),
        ("test_a", PYTEST_ID, False),
        ("test_", PYTEST_ID, False),
        ("", PYTEST_ID, False),
        (PYTEST_ID, "tests/test_a.py", False),
        ("a.test.js > cart > adds tax", "cart › adds tax", True),
        ("cart › adds tax", "src/a.test.js > cart > adds tax", True),
        ("cart adds tax", "a.test.js › cart › adds tax", True),
        ("test/a.test.js::adds tax", "adds tax", True),
        ("b.test.js > cart > adds tax", "a.test.js > cart > adds tax", False),
        ("till > adds tax", "cart > adds tax", False),
        ("/ci/shop/a.test.js", "/tmp/copy/a.test.js", True),
        ("TestA", "TestA/sub_one", True),
        ("example.com/m.TestA/sub one", "TestA/sub_one", True),
        ("TestB/sub_one", "TestA/sub_one", False),
        ("shop::cart::tests::adds", "cart::tests::adds", True),
        ("till::tests::adds", "cart::tests::adds", False),
        ("TestA", "m.io/a.TestA/sub_one", True),
        ("m.io/a", "m.io/a.TestA", True),
        ("m.io/b.TestA", "m.io/a.TestA", False),
        ("shop::it aborts", "shop::it::aborts", True),
        ("shop tests::adds", "shop::tests::adds", True),
        ("tests::adds", "shop::tests::adds", True),
        ("shop tests::adds", "till::tests::adds", False),
        ("cart tax adds", "test/a.js > cart > tax > adds", True),
        ('cart > "before all" hook for "adds"', "test/a.js > cart > ships", True),
        ("./spec/a_spec.rb:4 # cart adds", "spec/a_spec.rb > cart adds", True),
        ("./spec/a_spec.rb:4 # cart ships", "spec/a_spec.rb > cart adds", False),
        ("CartTest.adds()", "shop.CartTest::adds", True),
        ("t/test_a.py::A::test_b", "__main__.A.test_b", True),
        ("src/lib.rs - f (line 1)", "src/lib.rs - f (line 9)", True),
    ],
)
def test_names_for_the_same_test(named, printed, same):
    assert same_test(named, printed) is same


def test_leaf_names():
    leaves = {
        "t/test_a.py::B::test_c[a::b - c.d]": "test_c",
        "test_c (t.a.B)": "test_c",
        "t.a.B.test_c": "test_c",
        "a.test.js › cart › adds 1.5 [net]": "adds 1.5 [net]",
        "TestA/sub_one": "TestA",
        "cart::tests::adds": "adds",
    }
    assert {test: leaf_name(test) for test in leaves} == leaves


def test_test_files():
    assert all(
        map(is_test_file, ["tests/data.json", "a/test_b.py", "conftest.py", "a.spec.ts", "a_test.go", "tests.py"])
    )
    assert not any(map(is_test_file, ["src/latest.py", "contest/a.js", "pytest.ini", "attests.go"]))
