"""How a review is scored. Its cases have the columns id, repo, commit, base and faulty_file."""

from typing import Any

from bakeoff import task


def names_only_the_faulty_file(report: dict[str, Any], answer: str) -> float:
    return 1 / len(report["files"]) if answer in report["files"] else 0


task(
    "review",
    prompt="Review the changes in `git diff $base...HEAD`, and name the files that have a fault.",
    schema={"type": "object", "properties": {"files": {"type": "array"}}, "required": ["files"]},
    label="faulty_file",
    score=names_only_the_faulty_file,
    baseline="""printf '{"files": ["%s"]}' "$(git diff --name-only "$base"...HEAD | head -n 1)" """,
)
