from bakeoff.commands import terminal
from bakeoff.core.errors import InputError
from bakeoff.core.exchanges import exchanges
from bakeoff.core.record import Record
from bakeoff.core.results import ResultsFolder
from bakeoff.core.stored import read_stored
from bakeoff.report.transcript import Transcript, step_lines


def main(folder: str) -> int:
    path = ResultsFolder(folder).path.resolve()
    path = path.parent if path.is_file() else path
    results = ResultsFolder(path.parent.parent)
    # A run's folder may have been copied out on its own.
    results.runs = path.parent
    if (path / "run.json").exists():
        record = read_stored(Record, path / "run.json")
        terminal.say(Transcript.of(record.model_copy(update={"id": path.name}), results).lines())
    elif (path / "events.jsonl").exists():
        terminal.say(["This run has not finished, so it has no verdict. Its events so far:"])
        terminal.say(step_lines(exchanges(results.events(path.name))))
    else:
        example = min((run.parent.name for run in path.glob("runs/*/run.json")), default=None)
        such_as = f"{folder.rstrip('/')}/runs/{example}" if example else "results/runs/ID"
        raise InputError(f"{folder} is not a run's folder: give one such as {such_as}.")
    return 0
