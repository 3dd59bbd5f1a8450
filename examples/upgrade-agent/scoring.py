"""How an upgrade is scored. Its cases have id, repo, commit, setup_command, test_command, requirement and wanted.

The agent is told the `requirement`, such as six==1.17.0. `wanted` is the line that the manifest has to gain.
"""

from bakeoff import Edit, task


def upgraded_and_green(report: str, wanted: str, edit: Edit) -> bool:
    added = [line[1:].strip(" ,") for line in edit.patch.splitlines() if line.startswith("+")]
    changed_a_test = any("test" in file for file in edit.files)
    return wanted in added and bool(edit.suite_passes) and not changed_a_test


task(
    "upgrade",
    prompt="Upgrade the dependency `$requirement`, and check with `$test_command`.",
    edits=True,
    label="wanted",
    score=upgraded_and_green,
    baseline="""sed -i "s/^${requirement%%==*}==.*/$requirement/" requirements.txt""",
)
