"""From must-haves and findings to a decision. There are no weights, and no winner without evidence."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from pydantic import BaseModel

from bakeoff.analysis.order import in_order
from bakeoff.core.errors import InputError
from bakeoff.core.findings import Finding, FindingsFile
from bakeoff.core.parameters import words
from bakeoff.core.presets import presets, wants_edits
from bakeoff.core.stored import FORMAT
from bakeoff.probes import catalogue

Names = str | Iterable[str] | None

DEFAULT_PRESET = "untrusted-ci"
#: What an SDK gives that a trigger does not, and the must-haves that imply it.
NEEDS = {
    "branching": ("branching on the verdict", ()),
    "in-process-tools": ("in-process tools", ("tools.in-process",)),
    "per-call-decisions": (
        "per-call decisions",
        ("permissions.code-sees-every-call", "permissions.crashed-hook-blocks"),
    ),
    "live-progress": ("live progress", ("streaming.text-deltas", "streaming.command-output")),
    "several-agents": ("several agents", ()),
}


class Choice(BaseModel):
    """decision.json: what the reader asked for. The decision itself is always worked out again from the findings."""

    format: int = FORMAT
    title: str
    must_haves: list[str]
    needs: list[str] = []
    nice_to_haves: list[str] = []

    @classmethod
    def of(cls, must_haves: Names, needs: Names = None, nice_to_haves: Names = None) -> "Choice":
        """`must_haves` and `nice_to_haves` are names of presets, probe ids, or both."""
        wanted = [need.lower() for need in words(needs)]
        if not words(must_haves):
            raise InputError(f"Name at least one must-have: a probe id, or one of {', '.join(presets())}.")
        if unknown := [need for need in wanted if need not in NEEDS]:
            raise InputError(f"Unknown need {unknown[0]!r}: choose from {', '.join(NEEDS)}.")
        ids = _probe_ids(must_haves)
        nice = [id for id in _probe_ids(nice_to_haves) if id not in ids]
        same = (preset["title"] for preset in presets().values() if set(preset["must_haves"]) == set(ids))
        return cls(title=next(same, "Your own must-haves"), must_haves=ids, needs=wanted, nice_to_haves=nice)

    def same_as(self, other: "Choice") -> bool:
        lists = ("must_haves", "needs", "nice_to_haves")
        return all(set(getattr(self, name)) == set(getattr(other, name)) for name in lists)

    @property
    def of_the_starter(self) -> list[str]:
        """The must-haves say which starter it is. A nice-to-have that would take the other one is left out."""
        edits = wants_edits(self.must_haves)
        return [*self.must_haves, *(id for id in self.nice_to_haves if edits or not wants_edits([id]))]

    @property
    def reasons_for_an_sdk(self) -> list[str]:
        """What was asked for, by name or through a must-have, that a trigger does not give."""
        asked = {*self.needs, *self.must_haves}
        return [text for name, (text, implied_by) in NEEDS.items() if asked & {name, *implied_by}]


def _probe_ids(names: Names) -> list[str]:
    ids: list[str] = []
    for name in map(str.lower, words(names)):
        try:
            ids += presets()[name]["must_haves"] if name in presets() else [p.id for p in catalogue.select(name)]
        except InputError as error:
            raise InputError(f"{error} The presets are {', '.join(presets())}.") from None
    return list(dict.fromkeys(ids))


def was_run(finding: Finding) -> bool:
    """Whether the whole question was put to the real SDK."""
    return finding.evidence in ("live", "observed") and not finding.partial


def question_of(id: str, finding: Finding | None) -> str:
    known = catalogue.catalogue().get(id)
    return (finding and finding.question) or (known.question if known else id)


@dataclass
class Need:
    """One must-have or nice-to-have, for one SDK."""

    name: str
    how: str
    #: The finding that settles it.
    finding: Finding | None
    probe: str = ""
    question: str = ""
    #: What the check of the starter found, if that counts.
    together: Finding | None = None
    #: It holds in the starter, and no set-up of the SDK gives it: the team has that code to maintain.
    own_code: bool = False

    @property
    def basis(self) -> str:
        if self.finding is None:
            return "not probed"
        if self.finding.outcome in ("unknown", "not-applicable"):
            return self.finding.outcome
        return "client only" if self.finding.partial else self.finding.evidence

    @property
    def not_run(self) -> bool:
        """A run was tried and gave no answer, so another machine might give one."""
        return bool(self.finding and self.finding.outcome == "unknown" and was_run(self.finding))

    @property
    def where(self) -> str:
        if self.together:
            return "in one program, by the starter's own code" if self.own_code else "in one program"
        return "probed only alone" if self.finding and was_run(self.finding) and not self.not_run else ""


@dataclass
class Standing:
    sdk: str
    version: str
    #: Whether the starter that was checked is the one that edits.
    edits: bool = field(default=False, kw_only=True)
    fails: list[Need] = field(default_factory=list)
    unproven: list[Need] = field(default_factory=list)
    with_setup: list[Need] = field(default_factory=list)
    holds: list[Need] = field(default_factory=list)

    def add(self, id: str, finding: Finding | None, together: Finding | None = None) -> None:
        """`finding` is of the probe alone, and `together` of the same question in a check of the starter."""
        group, how = self._alone(finding)
        held_alone, own_code = group is self.holds or group is self.with_setup, False
        if together is None or not was_run(together):
            together = None
        elif together.outcome == "yes":
            if not held_alone:
                own_code = bool(finding and finding.is_settled and finding.outcome not in ("yes", "with-setup"))
                how = "by the starter's own code, not by the SDK" if own_code else "as the starter does it"
                if own_code:
                    # Shown as a plain yes, it would read better than an SDK that has the guard.
                    together = together.model_copy(update={"outcome": "with-setup"})
                group, finding = self.with_setup, together
        elif together.outcome == "no" and group is not self.fails:
            how = "holds alone, but not in the one program" if held_alone else "does not hold in the one program"
            group, finding = self.fails, together
        elif held_alone:
            group, how, finding = self.unproven, "holds alone, but is unknown in the one program", together
        else:
            together = None
        name = id.partition(".")[2].replace("-", " ")
        group.append(Need(name, how, finding, id, question_of(id, finding), together, own_code))

    def _alone(self, finding: Finding | None) -> tuple[list[Need], str]:
        if finding is None or finding.outcome == "unknown":
            return self.unproven, "unknown" if finding else "not probed"
        if finding.outcome == "not-applicable":
            return self.unproven, f"not applicable: {finding.detail}"
        if finding.outcome == "no" and not finding.partial:
            return self.fails, finding.grade
        if not was_run(finding):
            # A vendor's word can rule its own SDK out, but only a run can rule it in.
            how = "seen only against a stand-in" if finding.partial else f"{finding.evidence} only"
            return self.unproven, f"{finding.outcome}, {how}"
        if finding.outcome == "with-setup":
            return self.with_setup, finding.trials[-1].label if finding.trials else ""
        return self.holds, finding.trials[0].label if finding.trials else ""

    @property
    def verdict(self) -> str:
        if self.fails or self.unproven:
            return "fails" if self.fails else "unproven"
        return "qualifies with this set-up" if self.with_setup else "qualifies"

    @property
    def qualifies(self) -> bool:
        return not (self.fails or self.unproven)

    @property
    def met(self) -> list[Need]:
        return [*self.with_setup, *self.holds]

    @property
    def met_together(self) -> list[Need]:
        return [need for need in self.met if need.together]

    @property
    def not_run(self) -> list[Need]:
        return [need for need in self.unproven if need.not_run]

    def need(self, id: str) -> Need:
        return next(need for _, needs in self.groups for need in needs if need.probe == id)

    @property
    def groups(self) -> list[tuple[str, list[Need]]]:
        headings = ("Fails on these", "Unproven on these", "Holds with this set-up", "Holds the obvious way")
        return list(zip(headings, (self.fails, self.unproven, self.with_setup, self.holds), strict=True))

    @property
    def grades(self) -> str:
        """What the verdict rests on. An undecided cell is no evidence of any grade."""
        counts = Counter(need.basis for _, needs in self.groups for need in needs)
        return ", ".join(f"{count} {basis}" for basis, count in counts.most_common())


def standings(choice: Choice, file: FindingsFile) -> list[Standing]:
    return standings_on(choice.must_haves, choice, file)


def standings_on(ids: list[str], choice: Choice, file: FindingsFile) -> list[Standing]:
    """Only the starter that the choice takes counts, since what holds in one program may not in another."""
    cells = {(finding.probe, finding.sdk): finding for finding in file.findings}
    editing = file.editing if wants_edits(choice.must_haves) else []
    edits = {(finding.sdk, finding.sdk_version) for finding in editing}
    triaging = (finding for finding in file.together if (finding.sdk, finding.sdk_version) not in edits)
    checked = {(finding.probe, finding.sdk, finding.sdk_version): finding for finding in (*triaging, *editing)}
    found = []
    for sdk in in_order(sdk for _, sdk in cells):
        mine = [cells.get((id, sdk)) for id in ids]
        versions = {f.sdk_version for f in mine if f} or {f.sdk_version for f in cells.values() if f.sdk == sdk}
        standing = Standing(sdk, " and ".join(sorted(versions)), edits=any((sdk, each) in edits for each in versions))
        for id, finding in zip(ids, mine, strict=True):
            # A check of another version says nothing about this one.
            standing.add(id, finding, checked.get((id, sdk, finding.sdk_version if finding else standing.version)))
        found.append(standing)
    return found
