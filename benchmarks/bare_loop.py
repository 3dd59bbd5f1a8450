"""The baseline: a plain loop over one SDK's own API, with no isolation, gates or records.

`speed.py` starts this with a cleared environment. It runs the recipe that bakeoff would, reuses one clone and one
home, and prints the seconds that the loop took, not counting the import.
"""

import contextlib
import io
import runpy
import sys
import time
from pathlib import Path

if __name__ == "__main__":
    main, prompt = runpy.run_path(sys.argv[1])["main"], Path(sys.argv[2]).read_text(encoding="utf-8")

    def run() -> str:
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            main(prompt)
        return printed.getvalue()

    run()
    started = time.perf_counter()
    for _ in range(int(sys.argv[3])):
        assert "In a bisection" in run()
    print(time.perf_counter() - started)
