import shlex

from bakeoff.core import contender, registry
from bakeoff.core.errors import InputError
from bakeoff.core.paths import DATA, NOTEBOOKS, typed_path


def main(folder: str, sdk: str) -> int:
    named, root = contender.one(sdk), typed_path(folder)
    chosen = named.sdk
    # GitHub expands ${{ }} before any shell sees a quote.
    if "$" in named.name:
        raise InputError(f"{named.name!r} can't be written into a workflow: name a model without $.")
    files = {
        root / "notebooks" / path.name: path.read_text(encoding="utf-8") for path in sorted(NOTEBOOKS.glob("*.ipynb"))
    }
    settings = [f"{chosen.credentials[0]}: ${{{{ secrets.{chosen.credentials[0]} }}}}"]
    # Whatever else a live run of this SDK needs, such as a model.
    if also := chosen.missing_for_live({chosen.credentials[0]: "set"}, named.model):
        settings.append(f"{also}: ${{{{ vars.{also} }}}}")
    packages = "|".join(known.distribution.replace("-", "[-_]") for known in registry.known().values())
    for template in sorted((DATA / "templates" / "workflows").glob("*.yml")):
        text = template.read_text(encoding="utf-8").replace("@SDK@", shlex.quote(named.name))
        text = text.replace("@SDK_PACKAGES@", packages).replace("SECRET: here", f"\n{' ' * 10}".join(settings))
        files[root / ".github" / "workflows" / template.name] = text
    for path, text in files.items():
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot create {path.parent} ({error.strerror}): choose another folder.") from None
        try:
            with path.open("x", encoding="utf-8") as file:
                file.write(text)
            print(f"wrote {path}")
        except FileExistsError:
            print(f"kept  {path}")
    print("\n`bakeoff run` in that folder now uses these notebooks. Edit the lines marked EDIT in the workflows.")
    if chosen.extra:
        print(f"The workflows need an extra: set BAKEOFF_SOURCE to `bakeoff[{chosen.extra}] @ URL`.")
    return 0
