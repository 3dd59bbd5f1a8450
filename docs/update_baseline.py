"""Probe every SDK and check its starters afresh, and store the findings as the baseline."""

import os
import sys
import tempfile
from pathlib import Path

from bakeoff import Workbook
from bakeoff.analysis import drift
from bakeoff.core import registry
from bakeoff.core.presets import wants_edits
from bakeoff.core.results import ResultsFolder
from bakeoff.probes.catalogue import catalogue

if __name__ == "__main__":
    # Some commands print PATH, and a longer one would tell of this machine.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), "/usr/local/bin", "/usr/bin", "/bin"])
    with tempfile.TemporaryDirectory() as folder:
        book = Workbook(list(registry.known()), out=folder)
        book.probe()
        book.decide([id for id in catalogue() if not wants_edits([id])])
        book.decide(list(catalogue()))
        file = ResultsFolder(folder).findings()
    undecided = [f"{f.probe} [{f.sdk}]: {f.detail}" for f in (*file.findings, *file.of_starters) if not f.is_settled]
    if problems := [*file.errors(), *undecided]:
        sys.exit("\n".join(["The baseline was left as it is.", *problems]))
    for result in (*file.findings, *file.of_starters, *file.figures):
        result.conditions = result.batch = ""
    drift.BASELINE.write_text(file.model_dump_json(indent=1) + "\n", encoding="utf-8")
