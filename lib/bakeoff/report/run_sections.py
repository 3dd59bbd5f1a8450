"""The page's triages, sweeps and transcripts, in a size that does not grow with the number of runs."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from urllib.parse import quote

from markupsafe import Markup

from bakeoff.analysis.order import by_contender
from bakeoff.core.record import Record
from bakeoff.report.contents import Contents, RunKey, key
from bakeoff.report.dashboard import Dashboard
from bakeoff.report.html import Html, Table, View, link, part, run_title
from bakeoff.report.transcript import MOST_AT_ONCE, Transcript
from bakeoff.report.triage import Triage

MOST_CASES, MOST_LISTED = 6, 100
_MOST_TRANSCRIPTS, _TRANSCRIPT_BYTES = 200, 2_000_000
#: After this many transcripts that did not fit, no more are read.
_MOST_TOO_LARGE = 10


@dataclass
class Section:
    address: str
    name: str
    body: Markup

    @classmethod
    def of(cls, address: str, name: str, *views: View) -> "Section":
        return cls(address, name, Markup("").join(view.html() for view in views))


class RunSections:
    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        self._runs = [record for record in contents.records.values() if record.role == "triage"]
        self._runs.sort(key=lambda record: record.started, reverse=True)
        self._swept = [record for record in self._runs if record.repeat]
        single = [record for record in self._runs if not record.repeat]
        self._cases = _latest(single)
        in_full = {key(run): run for runs in self._cases for run in runs}
        self._earlier = [record for record in single if key(record) not in in_full]
        self._misses = _varied(record for record in self._swept if record.points is not None and not record.agrees)
        self._addresses: dict[RunKey, str] = {}
        self._transcripts: list[Markup] = []
        # What a reviewer is likeliest to doubt comes first, while there is room.
        self._include([*in_full.values(), *self._misses[:MOST_LISTED], *self._earlier[:MOST_LISTED], *self._runs])

    def _include(self, runs: list[Record]) -> None:
        room, too_large, ids = _TRANSCRIPT_BYTES, 0, Counter[str]()
        for run in {key(run): run for run in runs}.values():
            if len(self._transcripts) == _MOST_TRANSCRIPTS or too_large == _MOST_TOO_LARGE:
                break
            ids[run.id] += 1
            address = f"run-{quote(run.id)}" + f"/{ids[run.id]}" * (ids[run.id] > 1)
            transcript = Transcript.of(run, self._contents.folders[key(run)])
            folded = transcript.folded(address=address)
            if (size := len(folded.encode())) > room:
                too_large += 1
            else:
                room -= size
                self._addresses[key(run)] = address
                self._transcripts.append(folded)

    def sections(self) -> list[Section]:
        found = [self._triage(number, runs) for number, runs in enumerate(self._cases, 1)]
        if self._earlier:
            found.append(Section.of("earlier-triages", "Earlier triages", self._listed(self._earlier, "newest")))
        if self._swept:
            dashboard = Dashboard(self._swept[::-1])
            ways = [link("misses", "The misses")] * bool(self._misses) + [link("transcripts", "Each run's transcript")]
            runs = Html(Markup('<p class="soft">Behind these scores: {}</p>').format(Markup(" · ").join(ways)))
            verdicts = [dashboard.plot_confusion()] if any(record.task is None for record in self._swept) else []
            views = dashboard, runs, dashboard.paired(), *verdicts, dashboard.failures()
            found.append(Section.of("agreement", "Agreement over many cases", *views))
        if self._misses:
            found.append(Section.of("misses", "The misses", self._listed(self._misses, "first")))
        if self._runs:
            rest = Markup(
                '<p class="soft">This page has room for {:,} of the {:,} runs. Each is in the results folder as '
                "<code>runs/ID</code>, and <code>bakeoff show</code> prints it; runs.csv lists them after a sweep.</p>"
            ).format(len(self._transcripts), len(self._runs))
            note = rest if len(self._transcripts) < len(self._runs) else Markup()
            found.append(Section("transcripts", "Transcripts", note + Markup("").join(self._transcripts)))
        return found

    def not_run(self) -> list[str]:
        """A contender that never got to answer has not lost to the others."""
        groups: dict[tuple[str, bool], list[Record]] = defaultdict(list)
        for run in (*(run for runs in self._cases for run in runs), *self._swept):
            groups[run_title(run), bool(run.repeat)].append(run)
        return [
            f"{name} could not be run here in {'the sweep' if swept else 'a triage'}, so that ranks it below no other: "
            + runs[0].detail[:400]
            for (name, swept), runs in groups.items()
            if all(run.status == "harness-error" for run in runs)
        ]

    def _triage(self, number: int, runs: list[Record]) -> Section:
        first, ids = runs[0], {run.id for run in runs}
        later = [record for record in self._contents.records.values() if record.parent in ids]
        records = [each for run in runs for each in (run, *(r for r in later if r.parent == run.id))]
        triage = Triage(records, self._contents.folders[key(first)])
        links = {run.id: self._way_to(run, "Transcript: the log, the commands and their output") for run in runs}
        namesakes = sum(others[0].case == first.case for others in self._cases) > 1
        name = f"Triage: {first.case}" + f" at {first.commit[:7]}" * namesakes
        address = f"triage-{quote(first.case)}-{first.commit[:7] or number}"
        return Section.of(address, name, Html(triage.html(links)), triage.gates(), triage.follow_up(), triage.cost())

    def _listed(self, runs: list[Record], which: str) -> Table:
        rows = [
            [
                run.case[:120],
                f"{run_title(run)} {run.sdk_version}",
                run.started[:16].replace("T", " "),
                (run.label.category or run.label.answer or "")[:120],
                _given(run),
                run.evidence,
                self._way_to(run, "Transcript"),
            ]
            for run in runs[:MOST_LISTED]
        ]
        more = f"The {which} {MOST_LISTED} of {len(runs):,}. The rest are in the results folder, under runs/."
        columns = ["Case", "SDK", "Started", "Expected", "Gave", "Evidence", "Open"]
        return Table("", columns, rows, more * (len(runs) > MOST_LISTED))

    def _way_to(self, run: Record, text: str) -> Markup:
        if address := self._addresses.get(key(run)):
            return link(address, text)
        return Markup("<code>bakeoff show {}/runs/{}</code>").format(self._contents.folders[key(run)].path.name, run.id)


def _latest(newest_first: list[Record]) -> list[list[Record]]:
    """For each of the latest failures, the newest run of each contender at each version and model."""
    cases: dict[tuple[str, str], dict[object, Record]] = defaultdict(dict)
    for run in newest_first:
        cases[run.case, run.commit].setdefault(
            (run.contender, run.sdk_version, run.model, run.effort, run.evidence, run.task), run
        )
    return [by_contender(list(runs.values())[:MOST_AT_ONCE]) for runs in list(cases.values())[:MOST_CASES]]


def _varied(runs: Iterable[Record]) -> list[Record]:
    """One of each case and contender before any repeat, so that a list that is cut short still has a sample."""
    seen, ranked = Counter[tuple[str, str]](), []
    for run in by_contender(runs):
        seen[run.case, run.contender] += 1
        ranked.append((seen[run.case, run.contender], run))
    return [run for _, run in sorted(ranked, key=lambda pair: (pair[0], pair[1].case))]


def _given(run: Record) -> object:
    if run.verdict:
        return part("verdict", run)
    return f"scored {run.score:g}" if run.status == "accepted" and run.score is not None else part("chip", run.status)
