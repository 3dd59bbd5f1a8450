"""The wording that a decision's page and its record share."""

import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from bakeoff.analysis.decision import DEFAULT_PRESET, Standing
from bakeoff.analysis.head_to_head import Difference, HeadToHead, Side
from bakeoff.analysis.stakes import stake
from bakeoff.check.starters import digest_of
from bakeoff.core import registry
from bakeoff.core.events import BYTES_PER_TOKEN
from bakeoff.core.findings import Finding
from bakeoff.core.phrases import counted, listed
from bakeoff.core.presets import presets
from bakeoff.report.html import title

#: Lines and tokens are rough, so a figure is a reason to choose only at this share of the next best, or less.
_CLEARLY_LESS = 0.8
_BORROWED = " †"


def root_causes(undecided: Iterable[Finding]) -> list[str]:
    """Why each finding is unknown. A reason that quotes another one has the same cure, so it is given as that one."""
    reasons = [finding.reason or finding.detail.rstrip(". ") for finding in undecided]
    shortest_first = sorted(filter(None, set(reasons)), key=lambda reason: (len(reason), reason))
    return [next((root for root in shortest_first if root in reason), reason) for reason in reasons]


def scope(standing: Standing) -> str:
    """What a qualifying verdict rests on."""
    own = sum(need.own_code for need in standing.met) if standing.qualifies else 0
    credit = f"{own} met by the starter's own code and not by the SDK" if own else ""
    return ", ".join(filter(None, (_in_one_program(standing), credit)))


def _in_one_program(standing: Standing) -> str:
    """How much of a qualifying verdict was seen in one program. A lone must-have has nothing to combine with."""
    met, together = len(standing.met), len(standing.met_together)
    if not standing.qualifies or met == 1:
        return ""
    if together == met:
        return f"meeting all {met} must-haves in one program"
    if together:
        return f"with {together} of {met} must-haves seen in one program and {met - together} probed only alone"
    return "though each must-have was probed only alone"


@dataclass(frozen=True)
class Starter:
    sdk: str
    source: str
    covers: str
    commands: str

    @classmethod
    def of(cls, standing: Standing) -> "Starter | None":
        sdk = registry.known().get(standing.sdk)
        if not (path := sdk and (sdk.editing_starter if standing.edits else sdk.starter)):
            return None
        seen = [need.probe for need in standing.met_together]
        covers = "It was not checked against these must-haves: compare it with their set-ups in the report."
        if any(need.together and need.together.starter != digest_of(path) for need in standing.met):
            covers = "These results are of another version of this program. Check this one before you rely on it."
        elif len(seen) == len(standing.met):
            covers = "A check of this program found every must-have to hold."
        elif seen:
            covers = f"A check of this program found {len(seen)} of the {len(standing.met)} must-haves to hold."
            covers += " For those probed only alone, compare it with their set-ups in the report."
        usual = not seen or set(seen) == set(presets()[DEFAULT_PRESET]["must_haves"])
        flag = "" if usual else f" --must-haves {shlex.quote(','.join(seen))}"
        file = f"triage_{standing.sdk}.py"
        run = f"python {file} --repo {{repo}} --log {{log}} --test-command 'python -m pytest'"
        commands = f"bakeoff starter {standing.sdk}{flag * standing.edits} --out {file}\nbakeoff check{flag} -- {run}"
        return cls(standing.sdk, path.read_text(encoding="utf-8"), covers, commands)

    @property
    def file_name(self) -> str:
        """Of its copy beside decision.md."""
        return f"starter_{self.sdk}.py"

    @property
    def lines(self) -> int:
        return len(self.source.splitlines())


@dataclass(frozen=True)
class Column:
    sdk: str
    choose_if: str
    facts: list[tuple[str, str]]


@dataclass
class Comparison:
    """Of the SDKs that qualify, even if that is only one."""

    found: HeadToHead
    #: Dollars a month, by SDK.
    months: Mapping[str, str]

    @cached_property
    def columns(self) -> list[Column]:
        return [self._column(side) for side in self.found.sides]

    @property
    def foremost(self) -> list[tuple[Difference, str, str]]:
        """Each as a fact, and its consequence with whatever qualifies a no."""
        return [
            (row, _fact(row), " ".join([without(row.probe, row.question), *(row.cells[s].caveat for s in row.lacking)]))
            for row in self.found.foremost
        ]

    def _column(self, side: Side) -> Column:
        sides, tokens = self.found.sides, self.found.tokens
        if len(sides) == 1:
            return Column(side.sdk, "", self._facts(side))
        reasons = []
        fewest_fixes = len(side.must.with_setup) == min(len(each.must.with_setup) for each in sides)
        if fewest_fixes and _clearly_least(side.sdk, {each.sdk: each.setup_lines for each in sides}):
            reasons.append("you want the least set-up")
        # Beside dollars, which may point the other way, tokens are no reason.
        priced = all(each.sdk in self.months for each in sides)
        if tokens and not priced and _clearly_least(side.sdk, {each.sdk: tokens.per_run(each.sdk) for each in sides}):
            reasons.append("you want the fewest tokens")
        wanted = (need for need in side.nice.met if any(o.nice.need(need.probe) in o.nice.fails for o in sides))
        abilities = [stake(need.probe, need.question).ability for need in wanted]
        abilities += [stake(r.probe, r.question).ability + _BORROWED * r.borrowed for r in self.found.only(side.sdk)]
        reasons += [f"you need it to {ability}" for ability in abilities[:1]]
        choose_if = "Nothing that was compared clearly favours it."
        if reasons:
            choose_if = f"Choose {title(side.sdk)} if {listed(reasons, 'or')}."
        return Column(side.sdk, choose_if, self._facts(side))

    def _facts(self, side: Side) -> list[tuple[str, str]]:
        facts, tokens, fixes = [], self.found.tokens, len(side.must.with_setup)
        if nice := len(self.found.choice.nice_to_haves):
            undecided = f", and {len(side.nice.unproven)} undecided" if side.nice.unproven else ""
            facts.append(("Nice-to-haves", f"{len(side.nice.met)} of {nice}{undecided}"))
        setup = "none needed"
        if fixes:
            lines = "lines not counted" if side.setup_lines is None else counted(side.setup_lines, "line")
            setup = f"{lines}, for {counted(fixes, 'must-have')}"
        if starter := Starter.of(side.must):
            setup += f"; the whole starter is {starter.lines} lines"
        estimate = "not measured"
        if tokens:
            estimate = (
                f"about {round(tokens.per_run(side.sdk), -3):,}, with {round(tokens.overhead[side.sdk], -2):,.0f} "
                f"that the SDK adds to each request{_BORROWED * tokens.borrowed}"
            )
        month = self.months.get(side.sdk, "unknown") + _BORROWED * bool(tokens and tokens.borrowed)
        return [("A month", month), ("Tokens a run", estimate), ("Set-up", setup), *facts]

    @property
    def tables(self) -> list[tuple[str, list[list[str]]]]:
        """Each has a heading, and rows of a question and an answer for each column."""
        sides, differences = self.found.sides, self.found.differences
        needs = ([side.nice.need(id) for side in sides] for id in self.found.choice.nice_to_haves)
        nice = [[row[0].question, *(_answer(need.finding, "not probed") for need in row)] for row in needs]
        other = [
            [row.question + _BORROWED * row.borrowed, *(_answer(row.cells.get(s.sdk), "not decided") for s in sides)]
            for row in differences
        ]
        differ = f"They differ on {len(differences)} of {counted(len(self.found.compared), 'other question')}"
        return [(heading, rows) for heading, rows in (("Your nice-to-haves", nice), (differ, other)) if rows]

    @property
    def notes(self) -> list[str]:
        found, notes = self.found, []
        if len(found.sides) > 1 and not found.differences:
            same = f"They agree on the {counted(len(found.compared), 'other question')} that a run decided."
            notes.append(same if found.compared else "No other question is decided for them: run `bakeoff probe`.")
        return [*notes, *self._sources]

    @property
    def _sources(self) -> list[str]:
        found, notes = self.found, []
        if found.tokens:
            notes.append(
                f"Tokens are estimated for the same runs, with each SDK's {found.tokens.setup} set-up, at "
                f"{BYTES_PER_TOKEN} bytes a token, cached ones included."
            )
        if any(row.borrowed for row in found.compared) or (found.tokens and found.tokens.borrowed):
            notes.append(
                f"{_BORROWED.strip()} Not run here: from the baseline of {found.baseline.date} that ships with "
                "bakeoff, for the same SDK versions. `bakeoff probe` replaces it."
            )
        return notes


def _fact(row: Difference) -> str:
    plain, set_up, lacking = (
        [title(sdk) for sdk, cell in row.cells.items() if cell.outcome == outcome]
        for outcome in ("yes", "with-setup", "no")
    )
    able = f"{'' if plain else 'With set-up, '}{listed(plain or set_up)} can {stake(row.probe, row.question).ability}."
    rest = [f"{listed(set_up)} can only with set-up."] if plain and set_up else []
    rest += [f"We found no way with {listed(lacking, 'or')}."] if lacking else []
    return " ".join([able, *rest]) + _BORROWED * row.borrowed


def without(id: str, question: str) -> str:
    consequence = stake(id, question).consequence
    return consequence and f"Without that, {consequence}."


def _clearly_least(sdk: str, amounts: Mapping[str, int | None]) -> bool:
    own, others = amounts[sdk], (amount for name, amount in amounts.items() if name != sdk)
    return own is not None and all(other and own <= _CLEARLY_LESS * other for other in others)


def _answer(finding: Finding | None, otherwise: str) -> str:
    return f"{finding.outcome} ({finding.grade})" if finding else otherwise
