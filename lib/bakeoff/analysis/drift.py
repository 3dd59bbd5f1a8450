"""What changed between two sets of findings."""

from dataclasses import dataclass, field
from pathlib import Path

from bakeoff.analysis.order import in_order
from bakeoff.core import registry
from bakeoff.core.errors import InputError
from bakeoff.core.findings import Finding, FindingsFile
from bakeoff.core.paths import DATA, typed_path

BASELINE = DATA / "baseline" / "findings.json"
#: Prompts hold the date, the shell and the length of a path, which move their size by a few bytes.
TOLERANCE, TOLERANCE_BYTES = 0.02, 200


@dataclass(frozen=True)
class Change:
    kind: str
    name: str
    sdk: str
    old: str
    new: str
    detail: str = ""


@dataclass(repr=False)
class Comparison:
    versions: list[str]
    compared: int
    unmatched: int
    changes: list[Change] = field(default_factory=list)

    @property
    def outcomes_changed(self) -> bool:
        """A request's size moves with most releases, and breaks nothing."""
        return any(change.kind != "figure" for change in self.changes)


def load(source: str | Path) -> FindingsFile:
    """A folder of probes or of a check, its JSON file, or `baseline` for the one that ships with bakeoff."""
    path = typed_path(source)
    if source == "baseline" and not path.exists():
        path = BASELINE
    if path.is_dir():
        stored = [file for name in ("findings.json", "check.json") if (file := path / name).is_file()]
        path = next(iter(stored), path)
    if not path.is_file():
        raise InputError(f"There are no findings at {source}: give a folder from `bakeoff probe` or `bakeoff check`.")
    found = FindingsFile.read(path)
    # A check is of a program, which may move from one SDK to another.
    for finding in found.findings:
        finding.sdk = finding.sdk if finding.sdk_version else "your program"
    return found


def cells(file: FindingsFile) -> dict[tuple[str, str], Finding]:
    """By name and SDK. A guard may hold alone as it did, and no longer in a starter."""
    # A starter may have been checked before the upgrade that was probed.
    file = file.of_versions({(finding.sdk, finding.sdk_version) for finding in file.findings})
    lists = {"": file.findings} | {f" in {starter}": found for starter, found in file.by_starter.items()}
    return {(finding.probe + where, finding.sdk): finding for where, found in lists.items() for finding in found}


def compare(old: FindingsFile, new: FindingsFile) -> Comparison:
    before, after = cells(old), cells(new)
    shared = [key for key in after if key in before]
    if not shared:
        raise InputError("The two results have no probe and SDK in common, so there is nothing to compare.")
    versions = {sdk: (before[id, sdk].sdk_version, after[id, sdk].sdk_version) for id, sdk in shared}
    named = [f"{sdk} {' → '.join(dict.fromkeys(versions[sdk]))}".strip() for sdk in in_order(versions)]
    # An optional SDK that only one side was asked about is not missing from the other.
    unasked = registry.known().keys() - registry.sdks().keys() - versions.keys()
    # Nor is a starter's cell, which only a decision asks for.
    probed_before, probed_after = ({(f.probe, f.sdk) for f in file.findings} for file in (old, new))
    found = Comparison(named, len(shared), sum(sdk not in unasked for _, sdk in probed_before ^ probed_after))
    for key in shared:
        if (was := before[key]).outcome != (now := after[key]).outcome:
            kind = "lost" if now.outcome == "unknown" else "gained" if was.outcome == "unknown" else "answer"
            found.changes.append(Change(kind, *key, _graded(was), _graded(now), now.detail))
    # The triage's prompt lists the folders that its sandbox may read, so its size depends on the machine.
    sizes = {(f.name, f.sdk, f.setup): f.value for f in old.figures if f.unit == "bytes" and ".triage." not in f.name}
    for figure in new.figures:
        size = sizes.get((figure.name, figure.sdk, figure.setup))
        if size is not None and figure.value is not None:  # noqa: SIM102
            if abs(figure.value - size) > max(TOLERANCE * size, TOLERANCE_BYTES):
                found.changes.append(
                    Change("figure", figure.name, figure.sdk, f"{size:,.0f} B", f"{figure.value:,.0f} B")
                )
    return found


def _graded(finding: Finding) -> str:
    return f"{finding.outcome} ({finding.grade})"
