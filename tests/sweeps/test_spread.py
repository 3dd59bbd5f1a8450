"""Offline, the golden cases may be shared out among the SDKs."""

from collections import Counter

import pytest
from support import a_record

from bakeoff import Workbook
from bakeoff.cases import golden
from bakeoff.cases.choose import own_case
from bakeoff.core import contender
from bakeoff.report.dashboard import SPREAD, Dashboard
from bakeoff.sweeps import sweep
from bakeoff.triage.settings import Settings


def spread(cases, **settings):
    planned = sweep.plan(cases, contender.select(None), 1, Settings(**settings))
    return Counter(run.contender.name for run in sweep.spread_out(planned, Settings(**settings)))


def test_only_the_script_on_golden_cases_is_spread(project):
    ids = golden.case_ids()
    assert spread(ids) == {"claude": 8, "codex": 8, "cursor": 8}
    assert set(spread(ids, live=True).values()) == {24} and set(spread(ids[:2]).values()) == {2}
    own = own_case(project.repo, project.log, project.test_command)
    assert set(spread([*ids, own]).values()) == {25}


@pytest.mark.parametrize(
    ("evidence", "cases", "agreement"), [("observed", "ab", [0.5]), ("observed", "aa", [1, 0]), ("live", "ab", [1, 0])]
)
def test_a_spread_sweep_ranks_no_sdk(evidence, cases, agreement):
    right, wrong = (
        a_record("claude", cases[0], evidence=evidence),
        a_record("codex", cases[1], "infra", evidence=evidence),
    )
    dashboard = Dashboard([right, wrong])
    assert [entrant.agreement for entrant in dashboard.entrants] == agreement
    assert (SPREAD in dashboard.notices) == (len(agreement) == 1)
    assert ("needs two contenders" in dashboard.paired().html()) == (not dashboard.paired().rows)


@pytest.mark.thorough
def test_the_full_grid_goes_on_from_a_spread_sweep(sandboxes, results):
    book, options = Workbook("claude,codex", out=results.path), {"cases": "infra,flaky", "verify": False}
    [row] = book.sweep(**options, spread=True).summary().rows
    assert row[:3] == ["the script, spread over claude, codex (observed)", 2, 2]
    whole = book.sweep(**options)
    assert len(whole.entrants) == 2 and "2 of 4 runs were already in the folder" in whole.notes[0]
