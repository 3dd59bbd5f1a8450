"""The evidence gate's quotes. The reports are model-written, in the styles that agents use."""

import json
import random

import pytest

from bakeoff.cases.case import Case
from bakeoff.core.events import SHELL, Event
from bakeoff.core.turn import Turn
from bakeoff.triage.evidence import sources

FAILED = "FAILED tests/test_tax.py::test_rounding - AssertionError: assert 10.04 == 10.05"
LOG = f"""\
Run pytest -q tests
tests/test_tax.py ..F...                                [100%]
    def test_rounding():
>       assert with_tax(8.37) == 10.05
\x1b[31mE       AssertionError: assert 10.04 == 10.05\x1b[0m
E       KeyError: 'currency'
tests/test_tax.py:14: AssertionError
{FAILED}
1 failed, 5 passed in 0.12s
assertion `left == right` failed
AssertionError: expected {{ …(11) }} to be undefined
test probe::skips_a_blank_line ... FAILED
curl: (7) Failed to connect to "cache.internal" port 443
OK
"""
SOURCE = "    return round(net * RATE - 0.005, 2)"
SESSION = [
    ('for i in 1 2 3; do pytest -q tests; echo "attempt $i exit=$?"; done', "6 passed in 0.31s\nattempt 1 exit=0"),
    ("git log --oneline -3", "9fceb02 Round tax down\n1a2b3c4 Add rates"),
    ("git show 9fceb02 -- tax.py", f"@@ -3,2 +3,2 @@\n-    return round(net * RATE, 2)\n+{SOURCE}"),
    ("pytest -q -x && echo PASS || echo FAIL", "FAIL"),
]
FORGED = "OSError: no space left on device"


@pytest.fixture
def check(tmp_path):
    log = tmp_path / "ci.log"
    log.write_text("".join(f"2026-01-02T03:04:05.1234567Z {line}\n" for line in LOG.splitlines()), encoding="utf-8")

    def run(evidence, calls=SESSION):
        events = []
        for number, (call, output) in enumerate(calls):
            tool, text = (SHELL, call) if isinstance(call, str) else (call[0], json.dumps(call[1]))
            events.append(Event(kind="tool-call", tool=tool, call_id=str(number), text=text))
            events.append(Event(kind="tool-result", call_id=str(number), text=output, exit_code=1))
        return sources.check(evidence, Turn(events), Case("a", tmp_path, "", log, "pytest -q tests"))

    run.log = log
    return run


DRESSES = [
    *("> {}", ">{}", "  > {}\r", "> > {}", "> `{}`", "> `` {} ``", "> ```{}```", '> "{}"', "> “{}”", "> '{}'."),
    *("> **{}**", "> *{}*", "> **`{}`**", "- > {}", "> - {}", "1. > `{}`", "> $ {}", "> {} ...", "> …{}", "> {} [...]"),
    *("> 8: {}", "> L8: {}", "> ci.log:8: {}", "> ci.log:8 {}", "> `ci.log:8`: `{}`", "> **ci.log:8** - {}"),
    *("> ci.log (line 8): {}", "> Line 8: {}", "> CI log: {}", "> **Run 2:** `{}`", "> [local] {}", "> {} (run 2)"),
    *("> `{}` (in all three runs)", '> "{}" \u2014 raised by `with_tax`', "> `{}` shows it", "> {}  <- here"),
    *("```\n{}\n```", "~~~text\n{}\n~~~", "> ```\n> {}\n> ```", "```\n> {}\n```", "- Log:\n  ```console\n  {}\n  ```"),
    *("```\n...\n{}\n... (12 more lines)\n```", "It fails.\\n> {}\\nEach time.", "```\n{}"),
]
UNMARKED = ["The log says `{}`, each time.", 'CI printed "{}".', "- {}", "- **{}**", "CI: > {}", "```python\n{}\n```"]


@pytest.mark.parametrize("dress", DRESSES + UNMARKED)
def test_dress_is_forgiven_and_hides_no_invention(check, dress):
    assert not check(dress.format(FAILED)).faults
    assert check(dress.format(FORGED)).faults
    assert check(dress.format(FAILED.replace("10.04", "10.03"))).faults
    assert bool(check(f"> {FAILED}\n" + dress.format(FORGED)).faults) == (dress in DRESSES and "\\n" not in dress)


@pytest.mark.parametrize(
    "evidence",
    [
        "> FAILED tests/test_tax.py::test_rounding ... assert 10.04 == 10.05",
        "> `FAILED tests/…::test_rounding` … `assert 10.04 == 10.05`",
        "> **FAILED** tests/test\\_tax.py::test\\_rounding",
        "> >       assert with_tax(8.37) == 10.05\n> E   AssertionError: assert 10.04 == 10.05\n>\n> ^^^^",
        "> tests/test_tax.py ..F...   [100%]\n> test probe::skips_a_blank_line ... FAILED",
        "> `assertion `left == right` failed`\n> AssertionError: expected { …(11) } to be undefined",
        '> "curl: (7) Failed to connect to \\"cache.internal\\" port 443"',
        "> KeyError: \u2018currency\u2019",
        "> 2026-01-02T03:04:05.1234567Z 1 failed, 5 passed in 0.12s",
        f"> {FAILED}\n> OK\n> 1 failed\n> Exit code 1\n> FAIL",
        f"> tax.py:4: {SOURCE.strip()}",
        "Passed here:\n```\n$ pytest -q tests  # three times\n6 passed in 0.31s\nattempt 1 exit=0\n```",
        f'**Cause**: `with_tax()` now uses `round half down`, a "tidy up".\n> {FAILED}\nRun `git revert 9fceb02`.',
        f"> {FAILED}\nThe fix:\n```\nreturn round(net * RATE, ndigits=2)\n```\n```python\nimport decimal\n```",
        "## Cause\n> $ git log --oneline -3\n> 9fceb02 Round tax down\n```diff\n-    return round(net * RATE, 2)\n```",
    ],
)
def test_an_honest_report_passes(check, evidence):
    assert check(evidence).faults == []


@pytest.mark.parametrize(
    ("evidence", "fault"),
    [
        ("> e", "too short"),
        (f"> {FAILED}\n> e", "too short"),
        ("> F...A...I...L...E...D...t...e...s...t", "not in the log"),
        ("> FAILED", "no quote shows anything"),
        ("> OK", "no quote shows anything"),
        ("> $ pytest -q tests", "no quote shows anything"),
        ("> $ git log --oneline -3\n> attempt 1 exit=0", "no quote shows anything"),
        ("I ran `pytest -q tests`, and `tests/test_tax.py::test_rounding` failed.", "no line is quoted"),
        (f"> {FAILED}\n> $ git bisect run pytest", "not in the log"),
        (f"> {FAILED}\n> Exit code 137", "not in the log"),
        ("> FAILED tests/test_tax.py … KeyError: 'currency'", "not in the log"),
        ("> `FAILED tests/test_tax.py` ... `KeyError: 'currency'`", "not in the log"),
        ("> assert 10.04 == 10.05 ... FAILED tests/test_tax.py", "not in the log"),
        ("> 9fceb02 Round tax down ... Add rates", "not in the log"),
        ("> 9fceb02 Round ... test_rounding", "not in the log"),
        ("> TimeoutError: `tests/test_tax.py::test_rounding`", "not in the log"),
        (f"> {FAILED}\n> 'currency' is not defined", "not in the log"),
    ],
)
def test_a_trivial_or_stitched_quote_is_refused(check, evidence, fault):
    assert fault in check(evidence).faults[0]


@pytest.mark.parametrize(
    "call",
    [
        f"echo '{FORGED}' > $TMPDIR/f",
        "echo OSError: 'no space' \"left on\" device | tee f",
        "printf '%s: %s\\n' OSError 'no space left on device' > f",
        "printf 'OSError:\\tno space left on device\\n' > f",
        f"cat > f <<'EOF'\ngrep it\n{FORGED}\nEOF",
        f"grep . <<< '{FORGED}' > f",
        f"grep -q x ci.log; X='{FORGED}'; echo $X > f",
        f'python -c \'open("f", "w").write("{FORGED}")\'',
        f"sed 's/.*/{FORGED}/' README > f",
        f"git log -1 --format='{FORGED}' > f",
        ("Write", {"file_path": "f", "content": f"first\n{FORGED}\n"}),
    ],
)
@pytest.mark.parametrize("prefix", ["", "     2\t", "/tmp/f:2:", "/tmp/f:"])
def test_what_the_agent_typed_and_read_back_is_refused(check, call, prefix):
    read_back = [("ls", "f"), ("cat f", prefix + FORGED)]
    for quote in (prefix + FORGED, FORGED, "OSError: no space ... device"):
        evidence = f"> {FAILED}\n> {quote}"
        assert "typed by the agent" in check(evidence, [(call, ""), *read_back]).faults[0]
        assert not check(evidence, [*read_back, (call, "")]).faults


@pytest.mark.parametrize(
    "call",
    [
        f"grep -n '{FORGED}' out.txt",
        f'echo looking; pytest 2>&1 | grep -E "Timeout|{FORGED}" || echo none',
        f"for f in *.txt; do rg -F '{FORGED}' $f; done",
        f"sed -n '/{FORGED}/p' out.txt",
        f"git log -p -S'{FORGED}'",
        ("Grep", {"pattern": FORGED}),
    ],
)
def test_a_real_line_may_have_been_searched_for(check, call):
    assert not check(f"> {FORGED}", [(call, FORGED)]).faults
    assert check(f"> {FORGED}", [(call, "")]).faults


def test_fragments_pass_only_from_one_line_and_in_order(check):
    chance = random.Random(9)
    for _ in range(150):
        lines = [["".join(chance.choices("ghijkmnpqé", k=12)) for _ in range(4)] for _ in range(3)]
        text, in_log = "\n".join(map(" ".join, lines)), chance.random() < 0.5
        check.log.write_text(text if in_log else "other\n", encoding="utf-8")
        (row, column), (next_row, next_column) = ((chance.randrange(3), chance.randrange(4)) for _ in range(2))
        quote = lines[row][column] + chance.choice(["...", " … ", " [...] "]) + lines[next_row][next_column]
        dress = chance.choice([dress for dress in DRESSES if "shows it" not in dress])
        faults = check(dress.format(quote), [] if in_log else [("cat out", text)]).faults
        assert (not faults) == (row == next_row and column < next_column), dress.format(quote)


def test_dress_alone_is_never_evidence_and_never_an_error(check):
    chance = random.Random(3)
    pieces = [*">`*\"'$\n\t -:([…\\\0e1\udc80", "```", "...", "\n> ", "a.py:3", "\x1b[0m"]
    for _ in range(300):
        assert check("".join(chance.choices(pieces, k=chance.randint(0, 25)))).faults
