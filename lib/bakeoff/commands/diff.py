from bakeoff.core.inert import printable
from bakeoff.report import drift


def main(old: str, new: str) -> int:
    found = drift.compare(drift.load(old), drift.load(new))
    print(*map(printable, found.text().split("\n")), sep="\n")
    return 1 if found.changes else 0
