"""The baseline: a plain loop over one SDK's own API, with no isolation, gates or records.

`speed.py` starts this with a cleared environment. It runs the recipe that bakeoff would, reuses one clone and one
home, and prints the seconds that the loop took, not counting the import.
"""

import json
import runpy
import sys
import time
from functools import partial
from pathlib import Path

if __name__ == "__main__":
    run = partial(runpy.run_path(sys.argv[1])["triage"], *json.loads(Path(sys.argv[2]).read_bytes()))
    run()
    started = time.perf_counter()
    for _ in range(int(sys.argv[3])):
        assert "In a bisection" in run()["evidence"]
    print(time.perf_counter() - started)
