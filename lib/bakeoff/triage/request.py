"""From the options of a notebook or the command line to a triage that is ready to start."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bakeoff.cases.case import Case
from bakeoff.cases.choose import golden_case, own_case
from bakeoff.core import registry
from bakeoff.core.contender import Contender, sdks_of, with_model
from bakeoff.core.cost import cap_notice, read_prices
from bakeoff.core.errors import InputError
from bakeoff.core.inert import printable
from bakeoff.core.parallel import each
from bakeoff.core.parameters import count, exact_text, flag, number, words
from bakeoff.core.record import Record
from bakeoff.core.results import ResultsFolder
from bakeoff.core.sdk import Limits
from bakeoff.triage import exposure, flow
from bakeoff.triage.assignment import Assignment
from bakeoff.triage.progress import event_feed
from bakeoff.triage.settings import Settings

#: What `audit=True` means: the next of the chosen SDKs.
NEXT = "next"


def read_settings(
    live: bool,
    audit: object = None,
    timeout: object = Limits.seconds,
    max_turns: object = Limits.turns,
    max_usd: object = Limits.usd,
    env: str | Sequence[str] | None = None,
    prices: object = None,
    verify: object = True,
    prompt: str | Path | None = None,
    task: str | None = None,
    no_sandbox: object = False,
) -> Settings:
    limits = Limits(
        count("max_turns", max_turns, 10_000), number("max_usd", max_usd, above=0), number("timeout", timeout, above=0)
    )
    more: dict[str, Any] = {"env": tuple(words(env)), "prices": read_prices(prices), "verify": flag("verify", verify)}
    more["no_sandbox"] = flag("no_sandbox", no_sandbox)
    return Settings(live, limits, _auditor(audit), assignment=Assignment.of(task, prompt), **more)


def _auditor(audit: object) -> str | None:
    name = str(audit).strip().lower()
    try:
        return NEXT if flag("audit", audit) else None
    except InputError:
        return name if name == "other" else registry.get(name).name


@dataclass(frozen=True)
class TriageRequest:
    """One case for one or more contenders. Making it checks everything, and touches no results."""

    case: Case
    settings: dict[Contender, Settings]
    notes: list[str]

    @classmethod
    def of(
        cls,
        contenders: list[Contender],
        live: bool,
        case: str = "regression",
        *,
        repo: str | Path | None = None,
        log: str | Path | None = None,
        test_command: str | None = None,
        commit: str | None = None,
        setup_command: str | None = None,
        model: str | None = None,
        fix: object = False,
        in_place: object = False,
        allow_path: str | Sequence[str] | None = None,
        **options: Any,
    ) -> "TriageRequest":
        common = replace(read_settings(live, **options), fix=flag("fix", fix), in_place=flag("in_place", in_place))
        common = replace(common, allow_paths=tuple([allow_path] if isinstance(allow_path, str) else allow_path or ()))
        contenders, commit = with_model(contenders, model), exact_text("commit", commit)
        if not repo and (log or commit or setup_command or common.in_place):
            raise InputError("log, commit, setup_command and in_place describe your own repository: give repo too.")
        notes, sdks, settings = [], sdks_of(contenders), dict.fromkeys(contenders, common)
        if common.audit == NEXT and len(sdks) == 1:
            notes = ["There was no audit, which takes a second SDK."]
            settings = dict.fromkeys(contenders, replace(common, audit=None))
        elif common.audit == NEXT:
            auditors = dict(zip(sdks, [*sdks[1:], sdks[0]], strict=True))
            settings = {one: replace(common, audit=auditors[one.sdk].name) for one in contenders}
        flow.check(contenders, replace(common, audit=None))
        if repo:
            chosen = own_case(str(repo), log and str(log), test_command, commit, setup_command)
        else:
            chosen = golden_case(str(case))
        for one, own in settings.items():
            flow.check([one], own, chosen)
        return cls(chosen, settings, notes)

    def run(self, results: ResultsFolder) -> list[Record]:
        """All the contenders side by side, with their events shown as they arrive."""
        results.create()
        exposure.announce(self.settings)
        for each_one, own in self.settings.items():
            if own.live:
                print(printable(cap_notice(each_one.sdk, each_one.model, own.limits.usd, own.prices)), flush=True)
        with event_feed(max(len(one.name) for one in self.settings)) as watch:

            def one(contender: Contender) -> list[Record]:
                return flow.triage(contender, self.case, self.settings[contender], results, watch=watch)

            return [record for records in each(one, self.settings, len(self.settings)) for record in records]
