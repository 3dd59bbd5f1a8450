"""Whatever happens to one file of a results folder, the rest is shown, and the file is named and kept."""

import json
import os
import random
import shutil

import pytest
from markupsafe import Markup
from support import ROOT, a_finding, a_record, findings

from bakeoff.analysis.decision import Choice
from bakeoff.core.record import Gate, Verification
from bakeoff.core.results import ResultsFolder
from bakeoff.report import picks
from bakeoff.report.dashboard import Dashboard
from bakeoff.report.html import Html
from bakeoff.report.triage import Triage

FORMAT_1 = ROOT / "tests" / "format-1"
FILES = sorted(str(path.relative_to(FORMAT_1)) for path in FORMAT_1.rglob("*") if path.is_file())
READ_BACK = ("run.json", "events.jsonl", "findings.json", "decision.json", ".ipynb")
ODD_VALUES = [None, "", "other", -1, 1e308, float("nan"), True, [], [None], {}, {"a": 1}]


@pytest.fixture
def old(tmp_path, monkeypatch):
    # Drawing it is most of a report's time.
    monkeypatch.setattr(Dashboard, "plot_confusion", lambda self: Html(Markup()))
    return ResultsFolder(shutil.copytree(FORMAT_1, tmp_path / "old"))


def places(value):
    """Each container in it, with one of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def with_one_field_changed(text, chance):
    container, key = chance.choice(list(places(whole := json.loads(text))))
    if chance.random() < 0.3:
        del container[key]
    else:
        container[key] = chance.choice(ODD_VALUES)
    return json.dumps(whole).encode()


def damaged(name, content, chance):
    """Each version with whether it is sure to be unreadable."""
    yield content[: chance.choice([n for n in range(1, len(content) - 2) if b"\n" not in content[n - 1 : n + 1]])], True
    yield chance.choice([b"\0" * 99, b"[]", b"null", b"[" * 99_999, chance.randbytes(99)]), True
    for _ in range(int(os.environ.get("ROUNDS", 4)) * name.endswith(READ_BACK)):
        parts = content.splitlines() if name.endswith(".jsonl") else [content]
        place = chance.randrange(len(parts))
        parts[place] = with_one_field_changed(parts[place], chance)
        yield b"\n".join(parts), False


@pytest.mark.thorough
@pytest.mark.parametrize("name", FILES)
def test_no_damage_to_one_file_stops_a_command(old, bakeoff, name):
    path = old.path / name
    for content, unreadable in damaged(name, path.read_bytes(), random.Random(name)):
        path.write_bytes(content)
        code, _, err = bakeoff("report", old.path)
        if "upgrade bakeoff" in err:
            continue
        assert code == 0
        if name.endswith(READ_BACK):
            assert path.read_bytes() == content
            page = (old.path / "report.html").read_text()
            assert not unreadable or (f"{name} is damaged" in page and f"{name} is damaged" in err)
        if name.startswith("runs/"):
            assert bakeoff("show", path.parent)[0] in (0, 2)
        if name == "findings.json":
            code, _, err = bakeoff("diff", FORMAT_1, old.path)
            assert not unreadable or (code == 2 and f"{path} is damaged" in err)


def test_a_record_without_its_category_and_a_cut_decision_are_named_above_the_rest(old, bakeoff):
    path = next(old.runs.glob("cursor-*/run.json"))
    record = json.loads(path.read_text())
    del record["report"]["category"]
    path.write_text(json.dumps(record))
    (old.path / "decision.json").write_text('{"format": 1, "tit')
    code, _, err = bakeoff("report", old.path)
    top, _, rest = (old.path / "report.html").read_text().partition("<h2")
    for said in (f"{path.parent.name}/run.json is damaged", "report.category", "decision.json is damaged"):
        assert said in top and said in err
    assert code == 0 and "The matrix" in rest and "Triage: shop" in rest


def test_damage_to_a_pick_or_to_the_loops_findings_is_named(old, bakeoff, monkeypatch, capsys):
    monkeypatch.setattr(picks, "run_by_hand", lambda: True)
    for name in ("picked.json", "loop/findings.json"):
        (old.path / name).parent.mkdir(exist_ok=True)
        (old.path / name).write_text('{"format": 1}')
    assert picks.Picks(old).instead_of(Choice.of("sessions.fork")) is None
    assert "picked.json is damaged" in capsys.readouterr().err
    assert bakeoff("report", old.path)[0] == 0
    assert "loop/findings.json is damaged" in (old.path / "report.html").read_text()


def test_the_decision_record_follows_later_findings(results, bakeoff):
    (results.create().path / "decision.json").write_text(Choice.of("sessions.fork").model_dump_json())
    record = results.path / "decision.md"
    for outcome, said in (("yes", "It held."), ("no", "It broke.")):
        results.add_findings(findings(a_finding("sessions.fork", outcome=outcome, detail=said)))
        bakeoff("report", results.path)
        assert ("It broke." in record.read_text()) == (outcome == "no")


@pytest.mark.parametrize("result", ["confirmed", "unconfirmed", None])
def test_only_a_confirmed_verdict_looks_confirmed(results, result):
    gates = [Gate(name=name, passed=True, detail="") for name in ("schema", "verified")[: 1 + bool(result)]]
    record = a_record(gates=gates, verification=result and Verification(result=result, detail="Seen"))
    triage = Triage([record], results)
    for view in (triage, triage.follow_up(), triage.transcript()):
        assert f"flaky {'✓ confirmed' if result == 'confirmed' else '◐ unconfirmed'}" in view.html().striptags()
    assert triage.gates().html().count("✓") == 1 + (result == "confirmed")
