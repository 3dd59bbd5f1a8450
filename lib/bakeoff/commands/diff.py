from bakeoff.analysis import drift
from bakeoff.core.inert import printable
from bakeoff.report.drift import Drift


def main(old: str, new: str) -> int:
    found = Drift.between(drift.load(old), drift.load(new))
    print(*map(printable, found.text().split("\n")), sep="\n")
    return 1 if found.outcomes_changed else 0
