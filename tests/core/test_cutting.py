"""Recipes are cut in the threads of a sweep or of a probe run."""

import gc
import time

from bakeoff.core.cutting import Piece, cut
from bakeoff.core.parallel import each


def test_threads_can_cut_at_once_while_the_collector_runs_python(tmp_path):
    def cut_at(depth, file):
        return cut_at(depth - 1, file) if depth else cut({"start": Piece(str(file), "start")}, None)

    def let_another_thread_run(phase, info):
        time.sleep(0.001)

    files = [tmp_path / f"recipe_{number}.py" for number in range(8)]
    for number, file in enumerate(files):
        file.write_text("UNUSED = [1, 2, 3]\n" * 150 + f"def start():\n    return {number}\n")
    gc.callbacks.append(let_another_thread_run)
    try:
        recipes = each(lambda number: cut_at(number, files[number]), range(8), jobs=8)
    finally:
        gc.callbacks.remove(let_another_thread_run)
    assert [f"return {number}" in recipe.code for number, recipe in enumerate(recipes)] == [True] * 8
