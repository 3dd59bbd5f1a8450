from pathlib import Path

from bakeoff.logs.excerpt import excerpt


def main(log: str) -> int:
    print(excerpt(Path(log)))
    return 0
