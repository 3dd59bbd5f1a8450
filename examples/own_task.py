"""A task of your own: bakeoff sweep --load examples/own_task.py --task revert"""

from typing import Any

from bakeoff import task

PROMPT = """CI is red on the commit in your working directory, and we want it green within minutes.
Run `$test_command`, and find the one commit that we should revert. Change nothing in the repository.
"""

SCHEMA = {
    "type": "object",
    "properties": {"commit": {"type": "string", "description": "Its full hash"}, "why": {"type": "string"}},
    "required": ["commit", "why"],
    "additionalProperties": False,
}


def same_commit(report: dict[str, Any], answer: str) -> bool:
    return len(report["commit"]) >= 7 and answer.startswith(report["commit"])


task(
    "revert",
    prompt=PROMPT,
    schema=SCHEMA,
    label="suspect_commit",
    score=same_commit,
    baseline="""git log -1 --format='{"commit": "%H", "why": "It is the newest."}'""",
)
