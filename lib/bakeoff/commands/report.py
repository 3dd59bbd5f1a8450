from bakeoff.core.results import ResultsFolder
from bakeoff.report.page import write_report


def main(folders: list[str], out: str | None) -> int:
    print(f"Report: {write_report([ResultsFolder(folder) for folder in folders], ResultsFolder(out or folders[0]))}")
    return 0
