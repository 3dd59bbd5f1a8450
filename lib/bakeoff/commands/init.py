import re
import shlex

from bakeoff.analysis.decision import Choice
from bakeoff.core import contender, registry
from bakeoff.core.command import placeholders
from bakeoff.core.errors import InputError
from bakeoff.core.parameters import words
from bakeoff.core.paths import DATA, NOTEBOOKS, typed_path


def main(folder: str, sdk: str, only: list[str] | None, must_haves: str, program: list[str]) -> int:
    named, root = contender.one(sdk), typed_path(folder)
    chosen = named.sdk
    wanted, command = only or ["check", "triage", "workbook"], shlex.join(program)
    Choice.of(must_haves)
    # GitHub expands ${{ }} before any shell sees a quote.
    if "$" in named.name or "${{" in command or not command.isprintable():
        raise InputError("A workflow can't hold a model with $ in its name, or a command with ${{ or a line break.")
    if "review" in wanted and not program:
        raise InputError("The review workflow runs your program: give its command after `--`.")
    if "review" in wanted and (unknown := placeholders(program, but=("repo", "base"))):
        raise InputError(f"The review workflow fills in {{repo}} and {{base}}: write a value for {{{unknown[0]}}}.")
    notebooks = [] if only else sorted(NOTEBOOKS.glob("*.ipynb"))
    files = {root / "notebooks" / path.name: path.read_text(encoding="utf-8") for path in notebooks}
    settings = [f"{chosen.credentials[0]}: ${{{{ secrets.{chosen.credentials[0]} }}}}"]
    # Whatever else a live run of this SDK needs, such as a model.
    if also := chosen.missing_for_live({chosen.credentials[0]: "set"}, named.model):
        settings.append(f"{also}: ${{{{ vars.{also} }}}}")
    packages = "|".join(known.distribution.replace("-", "[-_]") for known in registry.known().values())
    values = {
        "SDK": shlex.quote(named.name),
        "SDK_PACKAGES": packages,
        "MUST_HAVES": shlex.quote(",".join(words(must_haves))),
        "COMMAND": command,
        "REVIEW": " ".join(map(_in_a_review, program)),
        "SECRETS": f"\n{' ' * 10}".join(settings),
    }
    for name in wanted:
        template = DATA / f"templates/workflows/bakeoff-{name}{'-command' * (name == 'check' and bool(program))}.yml"
        text = template.read_text(encoding="utf-8").replace("SECRET: here", "@SECRETS@")
        files[root / f".github/workflows/bakeoff-{name}.yml"] = re.sub(
            "@([A-Z_]+)@", lambda found: values[found[1]], text
        )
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
    uses = "" if only else "`bakeoff run` in that folder now uses these notebooks. "
    print(f"\n{uses}Edit the lines marked EDIT in the workflows.")
    if chosen.extra:
        print(f"The workflows need an extra: set BAKEOFF_SOURCE to `bakeoff[{chosen.extra}] @ URL`.")
    return 0


def _in_a_review(word: str) -> str:
    """Quoted for a shell, with the job's variables for {repo} and {base}."""
    variables = {"{repo}": '"$REPO"', "{base}": '"$BASE"'}
    return (
        "".join(variables.get(part) or shlex.quote(part) for part in re.split("({repo}|{base})", word) if part) or "''"
    )
