from textwrap import fill

from bakeoff.commands import terminal
from bakeoff.core.presets import presets
from bakeoff.engine.trace import Question
from bakeoff.probes.catalogue import catalogue


def main() -> int:
    rows = [
        [id, "yes" if isinstance(probe.experiment, Question) else "no", probe.question]
        for id, probe in catalogue().items()
    ]
    terminal.table(["Id", "In check", "Question"], rows)
    for name, preset in presets().items():
        ids = fill(
            " ".join(preset["must_haves"]), 110, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False
        )
        terminal.say(["", f"Preset {name}: {preset['title']}", *ids.splitlines()])
    return 0
