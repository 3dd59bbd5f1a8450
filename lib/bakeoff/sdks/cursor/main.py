"""As a script, it sends each argument as a prompt."""

import sys
from pathlib import Path

from cursor_sdk import Client

from .recipes.defaults import start


def main(prompt: str) -> None:
    options = start()
    with Client.launch_bridge(workspace=Path.cwd()) as client:
        print(client.agents.create(options).send(prompt).wait().result)


if __name__ == "__main__":
    for prompt in sys.argv[1:]:
        main(prompt)
