"""Logs as people have them give the clean file's lines."""

import gzip
import io
import json
import random
import subprocess
import sys
import zipfile

import pytest

from bakeoff.core.errors import InputError
from bakeoff.logs import formats, reading, signals
from bakeoff.logs.checkout_step import checked_out
from bakeoff.logs.excerpt import excerpt

LINES = ["$ npm test", "", "  ✕ rounds café prices", "\tExpected: 4", "Tests: 1 failed, 2 passed"]
STAMP = "2026-03-04T05:06:07.1234567Z "
GITLAB = "2026-03-04T05:06:07.123456Z "


def text(prefix="", end="\n", lines=LINES):
    return "".join(prefix + line + end for line in lines)


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.fixture
def write(tmp_path):
    def write(content):
        (tmp_path / "log").write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / "log"

    return write


def read(path):
    return [line for _, line in reading.lines(path)]


FORMS = {
    "gzip": gzip.compress(text().encode()),
    "PowerShell": text(end="\r\n").encode("utf-16"),
    "UTF-16 with no mark": text().encode("utf-16-be"),
    "gzip of UTF-16": gzip.compress(text().encode("utf-16")),
    "CR": text(end="\r"),
    "CR with stamps": text(STAMP, end="\r"),
    "GitHub's zip": zipped({"unit/1_Test.txt": text(STAMP), "unit/system.txt": "x", "0_unit.txt": text(STAMP)}),
    "a Mac's zip": zipped({"ci.log": text(), "__MACOSX/._ci.log": "\0\5", "shot.png": b"\x89PNG"}),
    "CircleCI": json.dumps([{"message": part, "type": "out"} for part in (text(end="\r\n")[:20], text()[18:])]),
    "GitLab": text(f"{GITLAB}01E "),
    "GitLab, continued": text(f"{GITLAB}01O ").replace("café", f"ca\n{GITLAB}01O+fé"),
    "GitLab's sections": "\x1b[0Ksection_start:1772439300:step_script[collapsed=true]\r\x1b[0K" + text(),
    "Jenkins": "\x1b[8mha:////4Ab+/9==\x1b[0m" + text("[2026-03-04T05:06:07.123Z] "),
    "Jenkins's page": text("05:06:07  "),
    "Buildkite": text("\x1b_bk;t=1772439301000\x07", end="\r\n"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_lines(write, tmp_path, form):
    log = write(FORMS[form])
    lines = ["==> 0_unit.txt <==", *LINES] if form == "GitHub's zip" else LINES
    assert excerpt(log) == "\n".join(f"{number}: {line}" for number, line in enumerate(lines, 1))
    assert reading.missing_quotes(log, ["✕ rounds café prices", "absent"]) == ["absent"]
    copy = reading.copy_as_text(log, tmp_path / "copy").read_bytes().decode()
    assert [reading.clean(line) for line in copy.removesuffix("\n").split("\n")] == lines


def test_a_stray_byte_leaves_utf_8_as_it_is(write):
    assert read(write("✕ total\n".encode() + b"caf\xe9\n")) == ["✕ total", "caf\ufffd"]


def test_gitlab_continues_only_the_same_stream(write):
    assert read(write(f"{GITLAB}01O one\n{GITLAB}01E+two\n")) == ["one", "two"]


def test_a_zip_has_each_job_once_and_steps_in_order(write):
    members = {"lint/10_Late.txt": "late", "lint/9_Early.txt": "early\n", "0_a _ b.txt": "whole", "a  b/1_x.txt": "x"}
    assert read(write(zipped(members))) == [
        *("==> 0_a _ b.txt <==", "whole", "==> lint/9_Early.txt <==", "early", "==> lint/10_Late.txt <==", "late")
    ]


def test_pytests_own_report_names_tests_as_pytest_does(tmp_path):
    (tmp_path / "tests").mkdir()
    source = (
        "def test_ok(): pass\nclass TestCart:\n    def test_total(self):\n        print('tax')\n        assert 3 == 4\n"
    )
    (tmp_path / "tests/test_cart.py").write_text(source)
    subprocess.run([sys.executable, "-m", "pytest", "--junitxml=out.xml"], cwd=tmp_path, capture_output=True)
    lines = read(tmp_path / "out.xml")
    assert lines[0] == "FAILED tests/test_cart.py::TestCart::test_total - assert 3 == 4"
    assert "E       assert 3 == 4" in lines and lines[-1] == "1 failed, 1 passed, 0 skipped"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_junit(write, encoding):
    report = """<?xml version="1.0" encoding="UTF-8"?><!-- made up --><testsuites><testsuite name="a"><testsuite>
        <testcase classname="shop.Cart" name="tötal"><error message="3 &lt; 4"><![CDATA[at Cart:9]]></error>
            <system-out>tax</system-out></testcase>
        <testcase name="quiet"><system-out>noise</system-out></testcase><testcase name="s"><skipped/></testcase>
        <testcase name="racy"><flakyFailure type="Late"/></testcase>
        </testsuite><error message="no database"/></testsuite></testsuites>"""
    assert read(write(report.encode(encoding))) == [
        *("FAILED shop.Cart::tötal - 3 < 4", "at Cart:9", "tax", "FLAKY (failed, then passed) racy - Late"),
        *("FAILED a - no database", "2 failed, 2 passed, 1 skipped"),
    ]


@pytest.mark.parametrize("content", ['<testsuite><testcase name="a"><failure>cut', '[{"type": "lint"}]', '[{"time": 1'])
def test_what_only_starts_like_a_format_is_read_as_text(write, content):
    assert read(write(content)) == [content]


def test_a_lone_surrogate_in_json_is_replaced(write):
    assert excerpt(write('[{"message": "a\\ud83d\\u001b[2J"}]')) == "1: a\ufffd"


BIG = b"x\n" * 30_000
REFUSED = {
    "entities": ('<!DOCTYPE z [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><testsuite>&b;</testsuite>', "declares entities"),
    "cut gzip": (FORMS["gzip"][:-9], "can't be unpacked"),
    "cut zip": (FORMS["GitHub's zip"][:-30], "can't be unpacked"),
    "large gzip": (gzip.compress(BIG * 2), "over 500 MB"),
    "large zip": (zipped({"a": BIG, "b": BIG}), "over 500 MB"),
    "large within": (zipped({"a": gzip.compress(BIG), "b": gzip.compress(BIG)}), "over 500 MB"),
    "deep": (zipped({"a": zipped({"a": zipped({"a": FORMS["gzip"]})})}), "archive of archives"),
    "empty zip": (zipped({}), "is empty"),
    "blank members": (zipped({"a": STAMP, "b": "\n"}), "is empty"),
    "no messages": ('[{"message": ""}]', "is empty"),
    "GitHub's prefixes": (f"unit\tTest\t{STAMP}\n" * 3, "is empty"),
    "GitLab's prefixes": (f"{GITLAB}00O section_end:1:step\r\x1b[0K\n{GITLAB}01O\n", "is empty"),
    "other prefixes": ("[2026-03-04T05:06:07.123Z] \n\x1b_bk;t=1\x07\r\n", "is empty"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_refused_with_the_cause(write, monkeypatch, name):
    monkeypatch.setattr(formats, "MAX_LOG_BYTES", 100_000)
    reading.check_log(write(gzip.compress(BIG)))
    with pytest.raises(InputError, match=REFUSED[name][1]):
        reading.check_log(write(REFUSED[name][0]))


def test_a_damaged_file_is_read_or_refused(write):
    rng, outcomes = random.Random(0), set()
    for content in [form for form in FORMS.values() if isinstance(form, bytes)] * 60:
        damaged = bytearray(content)
        damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        try:
            assert "\x1b" not in excerpt(write(bytes(damaged))).encode().decode()
            outcomes.add("read")
        except InputError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


@pytest.mark.parametrize(
    "line",
    [
        "##teamcity[testStarted name='reports Error: FAILED']",
        '{"Action":"pass","Test":"TestFailover"}',
        '<testsuite failures="0" errors="0">',
        "on_failure=retry state=failover",
    ],
)
def test_markup_of_a_pass_is_no_trouble(line):
    assert signals.classify(line) is None


def test_the_excerpt_gives_a_ci_service_no_command(write, bakeoff, monkeypatch):
    log = write("\x1b]0;title\x07\x1b[2J##[error]no tax\x9b\x1bc")
    assert bakeoff("excerpt", log)[1] == "1: ##[error]no taxc\n"
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    assert bakeoff("excerpt", log)[1] == "1: ## [error]no taxc\n"


OURS, OTHER = "1a2b3c4d" * 5, "9f8e7d6c" * 5
CHECKOUTS = {
    "GitHub": f"{STAMP}[command]/usr/bin/git log -1 --format=%H\n{STAMP}{OURS}",
    "older GitHub": f"[command]/usr/bin/git log -1 --format='%H'\n'{OURS}'",
    "GitLab": f"{GITLAB}01O \x1b[32;1mChecking out {OURS[:8]} as detached HEAD (ref is main)...\x1b[0;m",
    "Jenkins": f"Checking out Revision {OURS} (refs/remotes/origin/main)\n > git checkout -f {OURS} # timeout=10",
    "Buildkite": f"~~~ Preparing plugins\n$ git checkout -f v1\nHEAD is now at {OTHER[:7]} A plugin\n"
    f"~~~ Preparing working directory\n$ git clean -ffxdq\n$ git checkout -f {OURS}\n"
    f"Previous HEAD position was {OTHER[:7]} Old\nHEAD is now at {OURS[:7]} New\n$ git submodule update\n"
    f"HEAD is now at {OTHER[:7]} A submodule\n~~~ Running commands",
    "Buildkite, fresh clone": f"~~~ Preparing working directory\n$ git clone -v -- x .\n$ git checkout -f {OURS}",
    "CircleCI": f"Cloning git repository\nChecking out branch\nHEAD is now at {OURS[:7]} New",
}
NOISE = f"""Download action repository 'actions/checkout@v5' (SHA:{OTHER})
Commit: {OTHER}
Submodule path 'vendor': checked out '{OTHER}'
$ git checkout -f {OTHER}
HEAD is now at {OTHER[:7]} Printed by a test
"""


@pytest.mark.parametrize("service", CHECKOUTS)
def test_only_the_checkout_step_names_the_commit(write, service):
    [commit] = checked_out(write(f"{CHECKOUTS[service]}\n{NOISE}" * 2))
    assert OURS.startswith(commit)
    assert checked_out(write(NOISE)) == []


def test_a_jenkins_library_is_not_the_repository(write):
    library = f"Loading library shared@main\nFetching changes\nChecking out Revision {OTHER} (main)\n[Pipeline] node\n"
    assert checked_out(write(library + CHECKOUTS["Jenkins"])) == [OURS]
