"""An SDK's `answers`, as plans and set-ups."""

import pkgutil
from collections.abc import Mapping
from typing import Any

from bakeoff.core.sdk import Sdk
from bakeoff.core.steps import Call
from bakeoff.lab.setup import NotApplicable, Plan, Setup

_OF_A_PLAN = ("obvious", "others", "control", "caveat", "partial", "experiment", "starter", "offline", "documented")


def setup(sdk: Sdk, recipe: str, label: str = "", **fields: Any) -> Setup:
    fields["calls"] = [Call(**call) for call in fields.get("calls", ())]
    fields = {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}
    return Setup(label or recipe, file=sdk.path(f"recipes/{recipe}.py"), **fields)


def plan(sdk: Sdk, id: str) -> Plan | NotApplicable | None:
    answer = sdk.answers.get(id, {})
    return NotApplicable(answer["not_applicable"]) if "not_applicable" in answer else _plan(sdk, answer)


def offline_plan(sdk: Sdk, id: str) -> Plan | None:
    """With an experiment of its own, for an SDK whose runtime can't be pointed at the scripted model."""
    return _plan(sdk, sdk.answers.get(id, {}).get("offline", {}))


def surveyed(sdk: Sdk) -> dict[str, Any]:
    """By name, each set-up that is measured beside the matrix. `modes` is a list of them."""
    return {
        name: [setup(sdk, **each) for each in fields] if isinstance(fields, list) else setup(sdk, **fields)
        for name, fields in sdk.answers.get("surveys", {}).items()
    }


def _plan(sdk: Sdk, table: Mapping[str, Any]) -> Plan | None:
    if "obvious" not in table:
        return None
    common = {name: value for name, value in table.items() if name not in _OF_A_PLAN}
    return Plan(
        setup(sdk, **common | table["obvious"]),
        tuple(setup(sdk, **common | other) for other in table.get("others", ())),
        setup(sdk, **common | table["control"]) if "control" in table else None,
        table.get("caveat", ""),
        table.get("partial", False),
        pkgutil.resolve_name(f"{sdk.folder}.{table['experiment']}") if "experiment" in table else None,
    )
