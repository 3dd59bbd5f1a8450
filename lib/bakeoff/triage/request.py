"""From the options of a notebook or the command line to a triage that is ready to start."""

from dataclasses import dataclass, replace
from typing import Any

from bakeoff.cases.case import Case
from bakeoff.cases.choose import golden_case, own_case
from bakeoff.core import registry
from bakeoff.core.contender import Contender, sdks_of, with_model
from bakeoff.core.cost import cap_notice, read_prices
from bakeoff.core.errors import InputError
from bakeoff.core.inert import printable
from bakeoff.core.options import RunOptions, TriageOptions
from bakeoff.core.parallel import each
from bakeoff.core.parameters import count, exact_text, flag, number, words
from bakeoff.core.record import Record
from bakeoff.core.results import ResultsFolder
from bakeoff.core.sdk import Limits
from bakeoff.isolation import allowed_hosts
from bakeoff.triage import exposure, flow
from bakeoff.triage.assignment import Assignment
from bakeoff.triage.progress import event_feed
from bakeoff.triage.settings import Settings

#: What `audit=True` means: the next of the chosen SDKs.
NEXT = "next"


def read_settings(live: bool, given: RunOptions) -> Settings:
    turns, usd = count("max_turns", given.max_turns, 10_000), number("max_usd", given.max_usd, above=0)
    return Settings(
        live,
        Limits(turns, usd, number("timeout", given.timeout, above=0)),
        _auditor(given.audit),
        verify=flag("verify", given.verify),
        no_sandbox=flag("no_sandbox", given.no_sandbox),
        allow_paths=tuple([given.allow_path] if isinstance(given.allow_path, str) else given.allow_path or ()),
        allowed_hosts=allowed_hosts.addresses(words(given.allowed_host)),
        env=tuple(words(given.env)),
        prices=read_prices(given.prices),
        assignment=Assignment.of(given.task, given.prompt),
    )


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
    def of(cls, contenders: list[Contender], live: bool, case: str = "regression", **options: Any) -> "TriageRequest":
        given = TriageOptions(**options)
        common = replace(read_settings(live, given), fix=flag("fix", given.fix))
        common = replace(common, in_place=flag("in_place", given.in_place))
        contenders, commit = with_model(contenders, given.model), exact_text("commit", given.commit)
        if not given.repo and (given.log or commit or given.setup_command or common.in_place):
            raise InputError("log, commit, setup_command and in_place describe your own repository: give repo too.")
        notes, sdks, settings = [], sdks_of(contenders), dict.fromkeys(contenders, common)
        if common.audit == NEXT and len(sdks) == 1:
            notes = ["There was no audit, which takes a second SDK."]
            settings = dict.fromkeys(contenders, replace(common, audit=None))
        elif common.audit == NEXT:
            auditors = dict(zip(sdks, [*sdks[1:], sdks[0]], strict=True))
            settings = {one: replace(common, audit=auditors[one.sdk].name) for one in contenders}
        flow.check(contenders, replace(common, audit=None))
        if given.repo:
            log = given.log and str(given.log)
            chosen = own_case(str(given.repo), log, given.test_command, commit, given.setup_command)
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
