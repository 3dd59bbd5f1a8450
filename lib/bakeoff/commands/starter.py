from bakeoff.core import registry
from bakeoff.core.errors import InputError
from bakeoff.core.paths import typed_path


def main(sdk: str, out: str | None) -> int:
    starter = registry.get(sdk).starter
    if starter is None:
        raise InputError(f"{sdk} has no starter.")
    text = starter.read_text(encoding="utf-8")
    if out is None:
        print(text, end="")
        return 0
    path = typed_path(out)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except OSError as error:
        raise InputError(f"Cannot write {path} ({error.strerror}): choose another file.") from None
    print(f"wrote {path}")
    return 0
