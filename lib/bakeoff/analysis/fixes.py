"""A trap and its fix: the obvious set-up that failed, the one that held, and what differs between them."""

import difflib
from dataclasses import dataclass

from bakeoff.core.findings import Finding, Trial


@dataclass(frozen=True)
class Fix:
    trap: Trial
    cure: Trial

    @classmethod
    def of(cls, finding: Finding) -> "Fix | None":
        tried = [trial for trial in finding.trials if trial.role != "control"]
        return cls(tried[0], tried[-1]) if finding.outcome == "with-setup" and len(tried) > 1 else None

    @property
    def diff(self) -> list[str]:
        """Unified. Format 1 stored only the options, and a user's own set-ups may share one file."""
        whole = self.trap.code and self.cure.code not in ("", self.trap.code)
        before, after = ((trial.code if whole else trial.options).splitlines() for trial in (self.trap, self.cure))
        return list(difflib.unified_diff(before, after, self.trap.label, self.cure.label, lineterm=""))
