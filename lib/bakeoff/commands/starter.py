import sys

from bakeoff.analysis.decision import Choice
from bakeoff.check.starters import claimed_by_starter, starter_for
from bakeoff.core import registry
from bakeoff.core.errors import InputError
from bakeoff.core.paths import typed_path


def main(sdk: str, must_haves: str | None, out: str | None) -> int:
    chosen, ids = registry.get(sdk), Choice.of(must_haves).must_haves if must_haves else []
    text = starter_for(chosen, ids).read_text(encoding="utf-8")
    if lacking := [id for id in ids if id not in claimed_by_starter(chosen, ids)]:
        print(f"This starter is not shown to hold {', '.join(lacking)}: see `bakeoff probe` for each.", file=sys.stderr)
    if out is None:
        print(text, end="")
        return int(bool(lacking))
    path = typed_path(out)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror}): choose another file.") from None
    print(f"wrote {path}")
    return int(bool(lacking))
