"""As a script, it sends each argument as a prompt."""

import sys

from openai_codex import Thread

from .recipes.defaults import start


def main(prompt: str) -> None:
    codex, thread = start()
    with codex:
        print(globals().get("turn", Thread.turn)(thread, prompt).run().final_response)


if __name__ == "__main__":
    for prompt in sys.argv[1:]:
        main(prompt)
