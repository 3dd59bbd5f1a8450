"""picked.json: what a reader chose in the form, so that running the notebook again does not undo it."""

import sys

from pydantic import BaseModel

from bakeoff.analysis.decision import Choice
from bakeoff.core.results import ResultsFolder
from bakeoff.core.stored import FORMAT, write_atomically
from bakeoff.probes.catalogue import catalogue


def run_by_hand() -> bool:
    """A front end with a person at it tells the kernel that a cell may ask for input. papermill says it may not."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return bool(getattr(shell, "parent_header", {}).get("content", {}).get("allow_stdin"))


class _Pick(BaseModel):
    format: int = FORMAT
    parameters: Choice
    chosen: Choice


class Picks:
    def __init__(self, results: ResultsFolder) -> None:
        self._results, self._path = results, results.path / "picked.json"

    def instead_of(self, parameters: Choice) -> Choice | None:
        if not (run_by_hand() and (pick := self._results.read(_Pick, self._path))):
            return None
        # It may name a probe from a file that is no longer loaded.
        known = {*pick.chosen.must_haves, *pick.chosen.nice_to_haves} <= catalogue().keys()
        return pick.chosen if known and pick.parameters.same_as(parameters) else None

    def keep(self, parameters: Choice, chosen: Choice) -> None:
        if chosen.same_as(parameters):
            self._path.unlink(missing_ok=True)
        else:
            write_atomically(self._path, _Pick(parameters=parameters, chosen=chosen).model_dump_json(indent=1) + "\n")
