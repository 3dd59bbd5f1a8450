from bakeoff.core.results import Results
from bakeoff.report.page import write_report


def main(folders: list[str], out: str | None) -> int:
    print(f"Report: {write_report([Results(folder) for folder in folders], Results(out or folders[0]))}")
    return 0
