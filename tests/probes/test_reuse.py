"""When a stored finding is reused, and when it is found again."""

import sys

import pytest
from support import a_finding, findings, path_without

from bakeoff import Observation, Plan, Setup, Workbook, plans, probe
from bakeoff.check import prober
from bakeoff.core import registry
from bakeoff.core.findings import Figure
from bakeoff.probes import catalogue, conditions, surveys

ID = "sessions.fork"


@pytest.fixture
def ran(monkeypatch):
    """The ids that were probed. Only the bookkeeping is under test, so no SDK starts."""

    class Ran(list):
        def ends_with(self, **fields):
            def find(probe, sdk, live, played):
                self.append(probe.id)
                evidence = "live" if live else "observed"
                return a_finding(probe.id, sdk.name, sdk_version=sdk.version, evidence=evidence, **fields)

            monkeypatch.setattr(prober, "find", find)

    ids = Ran()
    ids.ends_with()
    return ids


@pytest.fixture
def book(results):
    return lambda **options: Workbook("claude", out=results.path, **options)


def test_a_finding_is_reused_with_its_own_date(ran, book, results, bakeoff):
    ran.ends_with(date="2026-01-02")
    assert not book().probe(ID).reused
    code, out, _ = bakeoff("probe", ID, "tools.allowlist", "--sdks=claude", f"--out={results.path}")
    assert (code, ran) == (0, [ID, "tools.allowlist"]) and "1 of these 2 findings are reused from 2026-01-02" in out
    assert "2026-01-02" in (results.path / "report.html").read_text()
    book().decide(ID)
    assert len(ran) == 2


def new_version(monkeypatch, folder):
    monkeypatch.setattr(registry.get("claude"), "version", "99")


def edited_code(monkeypatch, folder):
    (folder / "recipes/sessions.py").write_text("after")


def program_removed(monkeypatch, folder):
    monkeypatch.setenv("PATH", path_without(folder / "bin", "git", "node"))


def package_installed(monkeypatch, folder):
    (folder / "anything-1.0.dist-info").mkdir()
    monkeypatch.setattr(sys, "path", [*sys.path, str(folder)])


def sandbox_broken(monkeypatch, folder):
    monkeypatch.setattr(type(registry.get("claude")), "sandbox_broken", lambda sdk: "it broke")


def in_ci(monkeypatch, folder):
    monkeypatch.setenv("CI", "true")


@pytest.mark.parametrize(
    "change", [new_version, edited_code, program_removed, package_installed, sandbox_broken, in_ci, None]
)
def test_any_change_of_conditions_probes_again(ran, book, monkeypatch, tmp_path, change):
    (tmp_path / "recipes").mkdir()
    (tmp_path / "recipes/sessions.py").write_text("before")
    monkeypatch.setattr(conditions, "_CODE", (tmp_path / "recipes",))
    book().probe(ID)
    if change:
        change(monkeypatch, tmp_path)
    book().decide(ID)
    assert len(ran) == (2 if change else 1)


def test_every_probe_and_recipe_is_among_the_watched_code():
    files = {sys.modules[p.experiment.__module__].__file__ for p in catalogue.select(None) if p.experiment}
    files |= {str(file) for sdk in registry.sdks().values() for file in sdk.starter_files}
    assert all(any(file.startswith(str(folder)) for folder in conditions._CODE) for file in files)


def test_fresh_reuses_nothing_and_what_it_finds_is_reused_later(ran, book, results, bakeoff):
    book().probe(ID)
    bakeoff("probe", ID, "--fresh", "--sdks=claude", f"--out={results.path}")
    assert len(ran) == 2
    assert book().probe(ID).reused and len(ran) == 2


def test_a_fresh_run_finds_each_cell_once(ran, book, monkeypatch):
    book().probe(ID)
    monkeypatch.setenv(prober.FRESH, "1")
    monkeypatch.setenv(prober.BATCH, "one run")
    book().decide(ID)
    assert not book().probe(ID).reused and len(ran) == 2


def test_a_finding_with_no_conditions_is_not_reused(ran, book, results):
    results.add_findings(findings(a_finding(ID, sdk_version=registry.get("claude").version)))
    book().decide(ID)
    assert ran == [ID]


@pytest.mark.parametrize("fields", [{"outcome": "unknown"}, {"outcome": "unknown", "error": "it crashed"}])
def test_what_gave_no_answer_is_probed_again(ran, book, fields):
    ran.ends_with(**fields)
    one = book()
    one.probe(ID), one.probe(ID), book().decide(ID)
    assert len(ran) == 3


def test_a_paid_finding_is_reused_only_for_the_same_endpoint(ran, book, vendor):
    vendor()
    book().probe(ID)
    book(live=True).probe(ID), book(live=True).probe(ID), book().probe(ID)
    assert len(ran) == 3 and book().probe(ID).reused
    vendor()
    book(live=True).probe(ID)
    assert len(ran) == 4


def test_the_users_own_probe_or_plan_is_always_run(ran, book, monkeypatch):
    catalogue.catalogue()
    monkeypatch.setitem(catalogue.PROBES, "own.question", None)
    monkeypatch.setitem(catalogue.PLANS, ("claude", ID), None)
    probe("own.question", "Does it?")(lambda lab: Observation(True, "it does"))
    plans("claude", {ID: Plan(Setup("mine", new_version))})
    one = book()
    one.probe("own", ID), one.probe("own", ID), one.decide(ID)
    assert sorted(ran) == ["own.question"] * 2 + [ID] * 2


def test_figures_are_reused_with_their_dimension(ran, book, monkeypatch):
    def measure(survey, sdk):
        ran.append(survey)
        return [Figure(name=survey.__name__, sdk=sdk.name, sdk_version=sdk.version, evidence="observed")]

    monkeypatch.setattr(surveys, "measure", measure)
    first, count = book().probe("cost").file.figures, len(ran)
    assert first and book().probe("cost").file.figures == first and len(ran) == count
