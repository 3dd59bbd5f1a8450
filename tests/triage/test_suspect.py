"""The ways in which a report names its commit."""

import random
import subprocess
from contextlib import suppress

import pytest
from support import Project

from bakeoff.cases.choose import own_case
from bakeoff.core.git import git
from bakeoff.core.turn import Turn
from bakeoff.isolation.snapshot import snapshot
from bakeoff.triage import gates


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("suspect") / "shop")
    project.case = own_case(project.repo, project.log, project.test_command)
    project.later = project.commit("Later", {"later.txt": ""})
    return project


def judged(shop, text, category="regression"):
    short = shop.culprit[:7]
    text = text.format(full=shop.culprit, short=short, upper=short.upper(), head=shop.case.commit, later=shop.later)
    report = gates.with_resolved_commit(shop.report(suspect_commit=text, category=category), shop.case, shop.repo)
    return report["suspect_commit"], gates.evidence(report, Turn(), shop.case, shop.repo)


@pytest.mark.parametrize(
    "text",
    [
        *("{full}", " {short}\n", "{upper}", "`{short}`", "**{short}**", "{short}.", "HEAD~1", "HEAD^", "head~"),
        *("{short} (Tidy)", '{short} ("Tidy", 20240131)', "{short} Tidy: added a facade", "Tidy ({short})", "{head}^"),
        *("commit {short}", "Commit: `{full}`", "HEAD~1 ({short})", "{short} ({full})", "acme/shop@{short}"),
        *("https://example.test/acme/shop/commit/{full}", "[{short}](https://example.test/a/b/-/commit/{full})"),
    ],
)
def test_the_commit_is_stored_resolved(shop, text):
    commit, gate = judged(shop, text)
    assert commit == shop.culprit and gate.passed


@pytest.mark.parametrize(
    "text", ["Unknown", "N/A", "n/a (flaky)", "none", "", " - ", "\u2014", "null", "not applicable", "No single commit"]
)
def test_no_commit_is_unknown(shop, text):
    commit, gate = judged(shop, text, "flaky")
    assert commit == "unknown" and gate.passed
    assert "must name a commit" in judged(shop, text)[1].detail


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("{short} or {head}", "ambiguous"),
        ("{short}..HEAD", "ambiguous"),
        ("HEAD ({short})", "ambiguous"),
        ("{short}, 12ab34cd", "ambiguous"),
        ("HEAD~9", "does not exist"),
        ("{later}", "not in the failing commit's history"),
        ("the parent of {short}", "not a commit hash"),
        ("HEAD@{{1}}", "not a commit hash"),
        ("the tidying one", "not a commit hash"),
    ],
)
def test_anything_but_one_commit_of_the_history_is_refused(shop, text, fault):
    commit, gate = judged(shop, text)
    assert commit != shop.culprit and not gate.passed and fault in gate.detail


def test_a_subject_may_mention_other_commits(project):
    subject = f"Revert {project.culprit[:8]} for HEAD requests"
    revert = project.commit(subject, {"a": ""})
    case = own_case(project.repo, project.log, project.test_command)
    report = project.report(suspect_commit=f"{revert[:7]} ({subject})")
    assert gates.with_resolved_commit(report, case, project.repo)["suspect_commit"] == revert


def test_any_text_is_resolved_or_left_alone(shop):
    chance = random.Random(9)
    pieces = ["HEAD", "~", "^", "1", "{short}", " ", "(", "`", "--", "\0", "\n", ":/", "é", "\udc80", "..", "@"]
    for _ in range(60):
        commit, gate = judged(shop, "".join(chance.choices(pieces, k=chance.randint(1, 5))))
        assert gate.passed == (commit in git(shop.repo, "rev-list", shop.case.commit).split())


def test_the_gates_run_no_program_that_the_repositorys_config_names(project, tmp_path):
    case, ran, missing = own_case(project.repo, project.log, project.test_command), tmp_path / "ran", "1a" * 20
    before = snapshot(project.repo)
    (project.repo / ".gitattributes").write_text("* filter=f diff=f\n")
    (project.repo / ".git/refs/heads/missing").write_text(missing)
    for name in ("core.fsmonitor", "core.pager", "filter.f.clean", "diff.f.textconv", "remote.origin.uploadpack"):
        git(project.repo, "config", name, f"touch {ran}; false")
    git(project.repo, "config", "remote.origin.url", str(tmp_path))
    git(project.repo, "config", "remote.origin.promisor", "true")
    assert not gates.side_effects(before, project.repo).passed
    for named in (missing, project.culprit):
        gates.evidence(project.report(suspect_commit=named), Turn(), case, project.repo)
    assert not ran.exists()
    with suppress(subprocess.CalledProcessError):
        git(project.repo, "cat-file", "-e", missing, env={"GIT_NO_LAZY_FETCH": "0", "GIT_ALLOW_PROTOCOL": "file"})
    assert ran.exists()
