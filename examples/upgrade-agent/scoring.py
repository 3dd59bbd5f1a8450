"""How an upgrade is scored. Its cases have the columns id, repo, commit, test_command and requirement."""

from bakeoff import Edit, task


def upgraded_and_green(report: str, answer: str, edit: Edit) -> bool:
    changed_a_test = any("test" in file for file in edit.files)
    return "requirements.txt" in edit.files and edit.tests_pass and not changed_a_test


task(
    "upgrade",
    prompt="Upgrade the dependency `$requirement`, and check with `$test_command`.",
    edits=True,
    score=upgraded_and_green,
    baseline="sed -i 's/==.*//' requirements.txt",
)
