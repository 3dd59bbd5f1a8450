"""How an upgrade is scored. Its cases have id, repo, commit, setup_command, test_command and requirement."""

import re

from bakeoff import Edit, task


def pins(patch: str, sign: str) -> dict[str, list[int]]:
    """The versions in the lines that a patch adds (+) or removes (-)."""
    found = re.findall(rf"(?m)^[{sign}]([\w.-]+)==(\d+(?:\.\d+)*)", patch)
    return {name: list(map(int, version.split("."))) for name, version in found}


def upgraded_and_green(report: str, answer: str, edit: Edit) -> bool:
    old, new = pins(edit.patch, "-"), pins(edit.patch, "+")
    upgraded = any(name not in new or new[name] > version for name, version in old.items())
    changed_a_test = any("test" in file for file in edit.files)
    return upgraded and edit.tests_pass and not changed_a_test


task(
    "upgrade",
    prompt="Upgrade the dependency `$requirement`, and check with `$test_command`.",
    edits=True,
    score=upgraded_and_green,
    baseline="sed -i 's/==.*//' requirements.txt",
)
