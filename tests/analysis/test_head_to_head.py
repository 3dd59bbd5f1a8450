"""Must-haves in one program, and telling apart the SDKs that qualify."""

import json

import pytest
from support import ROOT, a_finding, findings

from bakeoff import InputError, Workbook
from bakeoff.analysis import drift
from bakeoff.analysis.decision import Choice, standings_on
from bakeoff.analysis.stakes import stakes
from bakeoff.check import prober
from bakeoff.check.starters import digest_of
from bakeoff.commands import notebooks, preflight
from bakeoff.core import registry
from bakeoff.core.findings import Figure, FindingsFile, Trial
from bakeoff.core.presets import presets
from bakeoff.report import picks
from bakeoff.report.decision import Decision
from bakeoff.report.drift import Drift

RESUME, FORK, LIMIT, DOLLARS = "sessions.resume", "sessions.fork", "cost.turn-limit", "cost.dollars-reported"
BOTH = [a_finding(), a_finding(sdk="codex")]


def decide(*cells, must=RESUME, nice=None, **fields):
    return Decision(Choice.of(must, None, nice), findings(*cells, **fields))


def pair(id, claude, codex, **fields):
    return [a_finding(id, "claude", claude, **fields), a_finding(id, "codex", codex, **fields)]


def says(decision, text):
    return text in decision.html().striptags() and text in decision.markdown()


@pytest.mark.parametrize(
    ("alone", "checked", "verdict", "wording"),
    [
        ("yes", {}, "qualifies", "meeting all 2 must-haves in one program"),
        ("yes", None, "qualifies", "1 of 2 must-haves seen in one program and 1 probed only alone"),
        ("yes", {"sdk_version": "0"}, "qualifies", "1 probed only alone"),
        ("yes", {"evidence": "simulated"}, "qualifies", "1 probed only alone"),
        ("yes", {"outcome": "no"}, "fails", "holds alone, but not in the one program"),
        ("yes", {"outcome": "unknown", "detail": "It crashed."}, "unproven", "It crashed."),
        ("unknown", {}, "qualifies with this set-up", "as the starter does it"),
        ("no", {"outcome": "unknown"}, "fails", "Claude Agent SDK fails."),
    ],
)
def test_the_whole_is_claimed_only_from_one_program(alone, checked, verdict, wording):
    together = [a_finding(), *([] if checked is None else [a_finding(FORK, **checked)])]
    decision = decide(a_finding(), a_finding(FORK, outcome=alone), must=[RESUME, FORK], together=together)
    assert decision.standings[0].verdict == verdict and says(decision, wording)
    assert says(decision, "meeting all") == (checked == {})


HOST, LISTENS = "permissions.one-host-allowed", "permissions.tests-can-listen"


@pytest.mark.parametrize(
    ("must", "editing", "wording"),
    [
        ([HOST, LISTENS], {HOST: "yes", LISTENS: "yes"}, "meeting all 2 must-haves in one program"),
        ([HOST, LISTENS], {HOST: "yes", LISTENS: "no"}, "holds alone, but not in the one program"),
        ([HOST, LISTENS], {HOST: "yes"}, "1 of 2 must-haves seen in one program"),
        ([HOST, LISTENS], {}, "1 of 2 must-haves seen in one program"),
        ([RESUME, LISTENS], {RESUME: "no", LISTENS: "no"}, "meeting all 2 must-haves in one program"),
    ],
)
def test_what_holds_in_one_starter_is_not_credited_to_the_other(must, editing, wording):
    editing = [a_finding(id, outcome=outcome) for id, outcome in editing.items()]
    together = [a_finding(LISTENS), a_finding(RESUME)]
    assert says(decide(*map(a_finding, must), must=must, together=together, editing=editing), wording)


@pytest.mark.parametrize(("must", "met"), [(HOST, False), (RESUME, True)])
def test_a_nice_to_have_is_read_from_the_starter_that_the_must_haves_take(must, met):
    together, editing = [a_finding(RESUME), a_finding(LISTENS)], [a_finding(HOST), a_finding(LISTENS, outcome="no")]
    file = findings(a_finding(must), a_finding(LISTENS), together=together, editing=editing)
    [standing] = standings_on([LISTENS], Choice.of(must, None, LISTENS), file)
    assert bool(standing.met) == met


def test_each_choice_is_checked_in_the_starter_that_it_takes(results, monkeypatch):
    def noted(sdk, starter, ids, jobs):
        checks.append((starter.name, ids))
        return [a_finding(id, sdk_version=sdk.version) for id in ids]

    checks, claude = [], registry.get("claude")
    monkeypatch.setattr(prober, "check_starter", noted)
    for must, nice in [(LISTENS, HOST), (HOST, LISTENS), ([HOST, LISTENS], LIMIT)]:
        prober.Prober([claude], False, results).check_starter(claude, Choice.of(must, None, nice).of_the_starter)
    assert checks == [("triage_claude.py", [LISTENS]), ("fix_claude.py", [HOST, LISTENS]), ("fix_claude.py", [LIMIT])]
    assert [f.probe for f in results.findings().editing] == [HOST, LISTENS, LIMIT]


@pytest.mark.parametrize("checked", ["starter", "editing_starter", None])
def test_a_check_vouches_only_for_the_file_that_it_ran(checked):
    ran = digest_of(getattr(registry.get("claude"), checked)) if checked else ""
    [starter] = decide(a_finding(), together=[a_finding(starter=ran)]).starters
    assert ("found every must-have to hold" in starter.covers) == (checked == "starter")
    assert ("another version" in starter.covers) == (checked != "starter")


@pytest.mark.parametrize("together", [[RESUME], [RESUME, FORK]])
def test_a_nice_to_have_that_was_probed_only_alone_is_not_known_to_hold_with_the_rest(together):
    decision = decide(a_finding(), a_finding(FORK), nice=FORK, together=list(map(a_finding, together)))
    assert ("probed only alone" in " ".join(decision.unknowns)) == (FORK not in together)


@pytest.mark.parametrize(("name", "where"), [("together", "the starter"), ("editing", "the starter that edits")])
@pytest.mark.parametrize(("outcome", "code"), [("yes", 0), ("no", 1), ("unknown", 1)])
def test_a_guard_that_stops_holding_in_a_starter_is_a_change(name, where, outcome, code, bakeoff, tmp_path):
    old, new = (findings(a_finding(), **{name: [a_finding(outcome=each)]}) for each in ("yes", outcome))
    (tmp_path / "old.json").write_text(old.model_dump_json())
    (tmp_path / "new.json").write_text(new.model_dump_json())
    exited, said, _ = bakeoff("diff", tmp_path / "old.json", tmp_path / "new.json")
    assert (exited, f"{RESUME} in {where} [claude]" in said) == (code, code)
    assert (where in Drift.between(old, new).html()) == code


def test_a_check_from_before_an_upgrade_is_not_compared_as_the_new_versions():
    old, new = (findings(a_finding(sdk_version=version), together=[a_finding(sdk_version="1")]) for version in "12")
    assert (drift.compare(old, new).compared, drift.compare(old, new).versions) == (1, ["claude 1 → 2"])


def test_a_folder_of_format_1_says_that_each_was_probed_alone():
    old = FindingsFile.read(ROOT / "tests/format-1/findings.json")
    assert says(Decision(Choice.of(f"{LIMIT} {DOLLARS}"), old), "each must-have was probed only alone")


@pytest.mark.parametrize(
    ("limit", "dollars", "winner", "answer"),
    [
        (
            ("no", "with-setup"),
            ("yes", "yes"),
            "codex",
            "Choose Codex SDK: it leads on your nice-to-haves, with 2 of 2",
        ),
        (("yes", "no"), ("no", "yes"), None, "tie, each with 1 of your 2"),
        (("yes", "unknown"), ("no", "no"), None, "undecided could change the order"),
        (("yes", "unknown"), ("yes", "no"), "claude", "Choose Claude Agent SDK: it leads"),
    ],
)
def test_nice_to_haves_rank_and_an_unknown_is_not_a_no(limit, dollars, winner, answer):
    decision = decide(*BOTH, *pair(LIMIT, *limit), *pair(DOLLARS, *dollars), nice=[LIMIT, DOLLARS])
    assert decision.winner == winner and says(decision, answer)


def test_nice_to_haves_do_not_make_up_for_a_must_have():
    assert decide(*pair(RESUME, "no", "yes"), *pair(LIMIT, "yes", "no"), nice=LIMIT).winner == "codex"


def test_no_winner_because_another_could_not_run():
    stuck = a_finding(outcome="unknown", reason="install bubblewrap")
    for decision in (decide(stuck, BOTH[1]), decide(*BOTH, together=[stuck])):
        assert decision.winner is None
        assert decision.html().striptags().startswith("No winner: Claude Agent SDK could not be run here")
        assert says(decision, "could not be run here: install bubblewrap.")
    assert decide(a_finding(FORK), BOTH[1]).winner is None
    assert decide(a_finding(outcome="unknown", evidence="documented"), BOTH[1]).winner == "codex"


def test_a_cause_is_given_once_even_if_another_quotes_it():
    details = {RESUME: "one way failed (install socat)", FORK: "install socat", LIMIT: "the disk is full"}
    stuck = [a_finding(id, outcome="unknown", reason=why) for id, why in details.items()]
    obstacles = decide(*stuck, must=" ".join(details)).obstacles
    assert [text.split(": ")[1].split(".")[0] for text in obstacles] == ["install socat", "the disk is full"]


def test_they_differ_only_where_runs_decided_both():
    decision = decide(
        *BOTH,
        *pair(LIMIT, "yes", "no", question="Can it stop?", caveat="Mind this."),
        *pair(FORK, "with-setup", "yes", question="Can it fork?"),
        *pair(DOLLARS, "yes", "unknown"),
        *pair("tools.allowlist", "yes", "no", evidence="documented"),
        *pair("tools.denylist", "yes", "no", partial=True),
        *pair("tools.mcp-only", "no", "no"),
    )
    assert [row.question for row in decision.head_to_head.differences] == ["Can it stop?", "Can it fork?"]
    turns = "stop after a set number of turns, a subagent's included"
    assert says(decision, f"Choose Claude Agent SDK if you need it to {turns}.") and decision.winner is None
    assert says(decision, f"Claude Agent SDK can {turns}. We found no way with Codex SDK. Without that, the limit")
    assert says(decision, "yours to write. Mind this.")
    assert says(decision, "Codex SDK can branch a session. Claude Agent SDK can only with set-up.")


def test_the_three_differences_leave_no_side_out():
    *ahead, last = [LIMIT, "tools.schema-enforced", DOLLARS, "streaming.steer"]
    decision = decide(*BOTH, *(cell for id in ahead for cell in pair(id, "yes", "no")), *pair(last, "no", "yes"))
    assert [row.probe for row in decision.head_to_head.foremost] == [*ahead[:2], last]


def test_every_question_has_its_stake_and_a_teams_own_is_quoted():
    assert stakes().keys() == {finding.probe for finding in drift.load("baseline").findings}
    decision = decide(*BOTH, *pair("team.ours", "yes", "no", question="Is it ours?"))
    assert says(decision, "Claude Agent SDK can answer yes to “Is it ours?”. We found no way with Codex SDK.")


@pytest.mark.parametrize("preset", presets())
def test_the_record_is_a_brief(preset):
    baseline = drift.load("baseline")
    baseline.findings = [finding for finding in baseline.findings if finding.sdk in registry.sdks()]
    words = Decision(Choice.of(preset, "branching"), baseline).markdown().split()
    assert 300 < len(words) <= 1200


def test_set_up_counts_added_code_and_is_never_taken_for_zero():
    def fixed(id, code):
        sides = (("obvious", "a = 1\n"), ("other", code))
        trials = [Trial(role=role, label=role, options=text, holds=True, seen="") for role, text in sides]
        return [a_finding(id, outcome="with-setup", trials=trials), a_finding(id, "codex")]

    code = "a = 2\n\n# why\nb = 3\n"
    decision = decide(*fixed(RESUME, code), *fixed(FORK, code), must=[RESUME, FORK])
    assert [side.setup_lines for side in decision.head_to_head.sides] == [2, 0]
    assert says(decision, "Choose Codex SDK if you want the least set-up.")
    uncounted = decide(*fixed(RESUME, "a = 1\n"))
    assert says(uncounted, "lines not counted") and not says(uncounted, "least set-up")


def test_tokens_use_the_triage_set_up_only_if_all_have_it():
    def sizes(setup, sdk, size, parts=("prompt", "tools")):
        fields = {"sdk": sdk, "sdk_version": "1", "evidence": "observed", "value": size}
        return [Figure(name=f"cost.overhead.{setup}.{what}", **fields) for what in parts]

    figures = [*sizes("default", "claude", 2000), *sizes("default", "codex", 40_000), *sizes("triage", "codex", 2000)]
    assert says(decide(*BOTH, figures=figures), "Choose Claude Agent SDK if you want the fewest tokens")
    decision = decide(*BOTH, figures=figures + sizes("triage", "claude", 40_000))
    assert says(decision, "Choose Codex SDK if you want the fewest tokens") and says(decision, "triage set-up")
    assert decision.head_to_head.tokens.per_run("codex") == 12 * (1000 + 4000 + 300) + 66 * 1500
    whole = [*sizes("default", "claude", 80_000, ["all"]), *sizes("default", "codex", 84_000, ["all"])]
    assert not says(decide(*BOTH, figures=figures + whole), "fewest tokens")
    assert says(decide(*BOTH), "not measured")


def test_the_baseline_fills_the_comparison_for_its_own_versions_and_never_ranks():
    baseline = drift.load("baseline")
    own = [finding for finding in baseline.findings if finding.probe == RESUME]
    decision = decide(*own, nice=DOLLARS)
    assert decision.head_to_head.differences and says(decision, f"baseline of {baseline.date}")
    assert decision.winner is None
    assert not says(Decision(decision.choice, baseline), "baseline of")
    assert not decide(*BOTH).head_to_head.compared


def test_it_ends_with_the_winners_starter(monkeypatch, tmp_path, results):
    for name in ("claude", "codex"):
        (tmp_path / name).write_text(f"print('<i>{name}')\n")
        monkeypatch.setattr(type(registry.get(name)), "starter", tmp_path / name)
    assert [starter.sdk for starter in decide(*BOTH).starters] == ["claude", "codex"]
    decision = decide(*BOTH, *pair(LIMIT, "no", "yes"), nice=LIMIT, together=BOTH)
    decision.write_record(results)
    assert [path.read_text() for path in results.path.glob("*.py")] == ["print('<i>codex')\n"]
    assert "(starter_codex.py)" in decision.markdown() and "<i>" not in decision.html()
    assert says(decision, "bakeoff starter codex") and not says(decision, "bakeoff starter claude")
    assert says(decision, f"bakeoff check --must-haves {RESUME} -- python")


def test_a_bad_nice_to_have_is_refused_up_front():
    with pytest.raises(InputError, match="The presets are"):
        preflight.check(*notebooks.find(["00_decision"]), {"must_haves": "hosted", "nice_to_haves": "fast"})


def test_a_pick_lasts_until_the_parameters_change(results, monkeypatch):
    def stored(must_haves):
        book.decide(must_haves)
        choice = json.loads((results.path / "decision.json").read_text())
        return choice["must_haves"] + choice["nice_to_haves"]

    book = Workbook("cursor", out=results.path)
    picks.Picks(results).keep(Choice.of(RESUME), Choice.of(FORK, None, LIMIT))
    assert stored(RESUME) == [RESUME]
    for module in ("picker", "picks"):
        monkeypatch.setattr(f"bakeoff.report.{module}.run_by_hand", lambda: True)
    book.picker(RESUME)
    assert stored(LIMIT) == [LIMIT] and stored(RESUME) == [FORK, LIMIT]
    book.picker(LIMIT)
    assert stored(RESUME) == [RESUME]
