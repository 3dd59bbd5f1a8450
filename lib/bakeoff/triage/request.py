"""From the options of a notebook or the command line to a triage that is ready to start."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from bakeoff.cases.case import Case
from bakeoff.cases.choose import golden_case, own_case
from bakeoff.core import registry
from bakeoff.core.cost import read_prices
from bakeoff.core.errors import InputError
from bakeoff.core.parallel import each
from bakeoff.core.parameters import count, exact_text, flag, number, words
from bakeoff.core.record import Record
from bakeoff.core.results import ResultsFolder
from bakeoff.core.sdk import Limits, Sdk
from bakeoff.triage import exposure, flow
from bakeoff.triage.agent import Settings
from bakeoff.triage.progress import event_feed

#: What `audit=True` means: the next of the chosen SDKs.
NEXT = "next"


def read_settings(
    live: bool,
    model: str | None = None,
    audit: object = None,
    timeout: object = Limits.seconds,
    max_turns: object = Limits.turns,
    max_usd: object = Limits.usd,
    env: str | Sequence[str] | None = None,
    prices: object = None,
    verify: object = True,
) -> Settings:
    limits = Limits(
        count("max_turns", max_turns, 10_000), number("max_usd", max_usd, above=0), number("timeout", timeout, above=0)
    )
    model = exact_text("model", model)
    more: dict[str, Any] = {"env": tuple(words(env)), "prices": read_prices(prices), "verify": flag("verify", verify)}
    return Settings(live, model, limits, _auditor(audit), **more)


def _auditor(audit: object) -> str | None:
    name = str(audit).strip().lower()
    try:
        return NEXT if flag("audit", audit) else None
    except InputError:
        return name if name == "other" else registry.get(name).name


@dataclass(frozen=True)
class TriageRequest:
    """One case for one or more SDKs. Making it checks everything, and touches no results."""

    case: Case
    settings: dict[Sdk, Settings]
    notes: list[str]

    @classmethod
    def of(
        cls,
        sdks: Sequence[Sdk],
        live: bool,
        case: str = "regression",
        *,
        repo: str | Path | None = None,
        log: str | Path | None = None,
        test_command: str | None = None,
        commit: str | None = None,
        setup_command: str | None = None,
        fix: object = False,
        in_place: object = False,
        **options: Any,
    ) -> "TriageRequest":
        common = replace(read_settings(live, **options), fix=flag("fix", fix), in_place=flag("in_place", in_place))
        commit = exact_text("commit", commit)
        if not repo and (log or commit or setup_command or common.in_place):
            raise InputError("log, commit, setup_command and in_place describe your own repository: give repo too.")
        if common.in_place and len(sdks) > 1:
            raise InputError("Only one SDK can work in place: choose one.")
        notes, settings = [], dict.fromkeys(sdks, common)
        if common.audit == NEXT and len(sdks) == 1:
            notes, settings = ["There was no audit, which takes a second SDK."], {sdks[0]: replace(common, audit=None)}
        elif common.audit == NEXT:
            pairs = zip(sdks, [*sdks[1:], sdks[0]], strict=True)
            settings = {sdk: replace(common, audit=auditor.name) for sdk, auditor in pairs}
        flow.check(sdks, replace(common, audit=None))
        if repo:
            chosen = own_case(str(repo), log and str(log), test_command, commit, setup_command)
        else:
            chosen = golden_case(str(case))
        for sdk, own in settings.items():
            flow.check([sdk], own, chosen)
        return cls(chosen, settings, notes)

    def run(self, results: ResultsFolder) -> list[Record]:
        """All the SDKs side by side, with their events shown as they arrive."""
        results.create()
        exposure.announce(self.settings)
        with event_feed() as watch:

            def one(sdk: Sdk) -> list[Record]:
                return flow.triage(sdk, self.case, self.settings[sdk], results, watch=watch)

            return [record for records in each(one, self.settings, len(self.settings)) for record in records]
