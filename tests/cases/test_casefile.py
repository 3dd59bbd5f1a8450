import csv
import io
import random
import unicodedata
from dataclasses import replace

import pytest

from bakeoff.cases.case import CATEGORIES, Case
from bakeoff.cases.casefile import MAX_FILE_BYTES, OPTIONAL_COLUMNS, REQUIRED_COLUMNS, read_cases
from bakeoff.core.errors import InputError
from bakeoff.core.git import git, resolve_commit

HEADER = ",".join(REQUIRED_COLUMNS)
ROW = "one,shop,main,ci.log,pytest,flaky"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheet").resolve()
    repo = folder / "shop"
    (repo / "docs").mkdir(parents=True)
    git(repo, "init", "--quiet", "--initial-branch=main")
    for subject in ("First", "Second"):
        git(repo, "commit", "--allow-empty", f"--message={subject}")
    # Git resolves a tag as it does a short id, and a tag's name can be chosen.
    for name, commit in {"0123456": "main", "0777777": "main", "777777": "main^", "4242424": "main"}.items():
        git(repo, "tag", name, commit)
    for name in ("ci.log", "café.log"):
        (folder / name).write_text("FAILED tests/test_cart.py::test_total\n")
    (folder / "empty.log").touch()
    return folder


@pytest.fixture
def read(folder):
    def read(content):
        (folder / "cases.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_cases(folder / "cases.csv")

    return read


@pytest.fixture
def one(folder):
    return Case(
        "one", folder / "shop", resolve_commit(folder / "shop", "main"), folder / "ci.log", "pytest", None, "flaky"
    )


def refusal(read, content):
    with pytest.raises(InputError) as raised:
        read(content)
    assert len(str(raised.value).splitlines()) == 1
    return str(raised.value)


def table(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def test_paths_are_relative_to_the_file_and_commits_become_full_ids(read, one):
    parent = resolve_commit(one.repo, "main^")
    rows = f"{ROW},unknown,\ntwo,{one.repo},{one.commit[:10]},ci.log,npm test,regression,{parent[:10]},npm ci\n"
    assert read(f"{HEADER},suspect_commit,setup_command\n{rows}") == [
        one,
        Case("two", one.repo, one.commit, one.log, "npm test", "npm ci", "regression", parent),
    ]


@pytest.mark.parametrize("name", ["0123456", "4242424"])
def test_a_commit_of_digits_alone_is_read_as_text(read, one, name):
    assert read(f"{HEADER}\n{ROW.replace('main', name)}") == [one]


def test_text_that_only_looks_different_is_the_same(read, one):
    row = unicodedata.normalize("NFD", "café,shop,main,café.log,pytest\N{NO-BREAK SPACE}-q,flaky")
    (case,) = read(f"{HEADER}\n{row}")
    assert (case.id, case.test_command) == ("café", "pytest -q")
    assert case.log.samefile(one.log.with_name("café.log"))


@pytest.mark.parametrize(
    ("column", "text", "cause"),
    [
        ("id", "ONE", "row 2 has the id"),
        ("id", "a\nb", "line break"),
        ("repo", "nowhere", "no such folder"),
        ("repo", "no\nwhere", "no such folder"),
        ("repo", "shop/docs", "top folder"),
        ("repo", ".", "git repository"),
        ("commit", "abcdef1", "no commit 'abcdef1'"),
        ("commit", "--all", "no commit '--all'"),
        ("commit", "123456", "turned '0123456' into '123456'"),
        ("commit", "777777", "turned '0777777' into '777777'"),
        ("commit", "1.234E+59", "as a number"),
        ("commit", "1,23E+59", "as a number"),
        ("commit", "4,242,424", "as a number"),
        ("commit", "4242424.0", "as a number"),
        ("log", "gone.log", "gone.log"),
        ("log", "empty.log", "is empty"),
        ("test_command", " ", "is empty"),
        ("test_command", "\x1b[32mpytest", "control character"),
        ("category", "bug", "regression, flaky, infra, test-bug"),
        ("suspect_commit", "main", "not in the history"),
        ("suspect_commit", "1.234E+59", "as a number"),
    ],
)
def test_a_bad_cell_is_named_by_row_and_column(read, column, text, cause):
    columns = [*REQUIRED_COLUMNS, "suspect_commit"]
    cells = dict(zip(columns, ["two", "shop", "main^", "ci.log", "pytest", "flaky", ""], strict=True)) | {column: text}
    message = refusal(read, table([columns, ROW.split(","), [], cells.values()]))
    assert f"cases.csv: row 4, column {column}: " in message
    assert cause in message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header"),
        (ROW, "no header"),
        (HEADER, "no cases"),
        (f"Title\n{HEADER.replace(',log', '')}\n{ROW}", "row 2, column log: the header lacks"),
        (f"{HEADER},Commit\n{ROW},main", "row 1, column commit: the header has this column twice"),
        (f"{HEADER},setup_comand\n{ROW},make", "row 1, column 'setup_comand': name it setup_command"),
        (f"{HEADER}\n{ROW},make", "row 2, column 7: 'make' is under no heading"),
        (f"{HEADER}\none,shop,main", "row 2, column log: the cell is empty"),
        (f'{HEADER},notes\n{ROW},"unclosed\n{ROW},', "row 2 is not valid CSV"),
        (b"PK\x03\x04\x14\0\0\0\xff\x81[Content_Types].xml", "CSV UTF-8"),
        pytest.param(b"\n" * (MAX_FILE_BYTES + 1), "limit of 1 MB", id="too large"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(read, content, cause):
    assert cause in refusal(read, content)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("word", ["é", "größe", "it’s–€5"])
def test_the_encoding_makes_no_difference(read, encoding, word):
    [case] = read(f"{HEADER}\r\n{ROW}\r\n".replace("pytest", f"pytest -k {word}").encode(encoding))
    assert (case.id, case.test_command) == ("one", f"pytest -k {word}")


@pytest.mark.parametrize("name", ["absent.csv", "shop"])
def test_a_path_that_is_no_file_is_refused(folder, name):
    with pytest.raises(InputError, match="no such file"):
        read_cases(folder / name)


@pytest.mark.parametrize("seed", range(30))
def test_however_a_spreadsheet_saves_the_cases_they_read_the_same(read, one, seed):
    draw = random.Random(seed)

    def retyped(word):
        return draw.choice([word, word.upper(), word.replace("_", " ").replace("-", " ").title(), f" {word} "])

    commands = ['pytest -k "a, b"', "make; make test", "a | b", "echo é\tand\npytest"]
    cases = [
        replace(one, id=f"00{number}", test_command=draw.choice(commands), category=draw.choice(CATEGORIES))
        for number in range(draw.randint(1, 3))
    ]
    columns = [*REQUIRED_COLUMNS, *draw.sample([*OPTIONAL_COLUMNS, "notes"], draw.randint(0, 3))]
    draw.shuffle(columns)
    rows = draw.choice([[], [["CI failures; March, by id"], []], [["sep=;"]]])
    rows.append([retyped(column) for column in columns])
    for case in cases:
        cells = {"id": case.id, "repo": "shop", "commit": "main", "log": "ci.log", "notes": "seen twice"}
        cells |= {"test_command": case.test_command, "category": retyped(case.category)}
        rows += [[cells.get(column, "") for column in columns], *draw.choice([[], [[]], [[""] * len(columns)]])]
    margin = [""] * draw.randint(0, 1)
    text = table(
        [[*margin, *row, *margin] for row in rows],
        delimiter=draw.choice(",;\t|"),
        quoting=draw.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
        lineterminator="\n",
    )
    assert read(draw.choice(["", "\ufeff"]) + text.replace("\n", draw.choice(["\n", "\r\n", "\r"]))) == cases


@pytest.mark.slow
def test_a_damaged_file_is_read_or_refused_in_one_line(read, one):
    draw = random.Random(0)
    damage = [b"", b'"', b",", b";", b"\n", b"\r", b"\0", b"\xff", b"-", b"^", b"/", "\u2028".encode(), b"x" * 5000]
    outcomes = set()
    for _ in range(200):
        content = bytearray(f"{HEADER}\n{ROW}\n".encode())
        for _ in range(draw.randint(1, 2)):
            position = draw.randrange(len(content))
            content[position : position + draw.randint(0, 2)] = draw.choice(damage)
        try:
            assert {(case.repo, case.log) for case in read(bytes(content))} == {(one.repo, one.log)}
            outcomes.add("read")
        except InputError as error:
            assert len(str(error).splitlines()) == 1
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


def test_a_path_may_start_at_the_home_folder(folder, one, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(folder))
    (file := tmp_path / "cases.csv").write_text(
        f"{HEADER},dependencies_from\none,~/shop,main,~/ci.log,pytest,flaky,~/shop"
    )
    assert read_cases(file) == [replace(one, dependencies_from=one.repo)]
    # Not a user's name, so the tilde is part of the file's.
    (tmp_path / "~old.log").write_text("FAILED tests/test_cart.py::test_total\n")
    file.write_text(f"{HEADER}\none,~/shop,main,~old.log,pytest,flaky")
    assert read_cases(file)[0].log.name == "~old.log"
