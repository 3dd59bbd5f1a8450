from pathlib import Path


def log(line: str) -> None:
    with Path("policy.log").open("a") as file:
        print(line, file=file)
