from bakeoff.core.errors import InputError
from bakeoff.core.paths import typed_path
from bakeoff.logs.checkout_step import tested_commit
from bakeoff.logs.reading import check_log


def main(log: str, head: str, event: str) -> int:
    path = typed_path(log)
    check_log(path)
    if not (commit := tested_commit(path, head, event)):
        raise InputError(f"{log} does not show which commit was tested: give the whole log, from `gh run view --log`.")
    print(commit)
    return 0
