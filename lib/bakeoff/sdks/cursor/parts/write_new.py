from pathlib import Path


def write_new(name: str, text: str) -> None:
    Path(".cursor").mkdir(exist_ok=True)
    with Path(".cursor", name).open("x") as file:
        file.write(text)
