"""What makes one run another. A label is no part of it, since the agent never sees one."""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import astuple
from pathlib import Path

from bakeoff.cases import golden
from bakeoff.cases.case import Case
from bakeoff.cases.casefile import REQUIRED_COLUMNS
from bakeoff.core import own_code, registry, task
from bakeoff.core.command import Command
from bakeoff.core.contender import Contender
from bakeoff.core.record import Label
from bakeoff.core.sdk import Confinement, Sdk, Task
from bakeoff.isolation.vendors import VENDORS
from bakeoff.triage import flow
from bakeoff.triage.assignment import Assignment
from bakeoff.triage.settings import Settings


def _digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=repr, sort_keys=True).encode()).hexdigest()[:12]


def case_key(case: Case | str, label: Label | None = None) -> str:
    """With a `label`, the key as released results have it, which held the label too."""
    if isinstance(case, str):
        # Not the log, whose timings differ from one build to the next.
        return _digest(case, golden.definition(case))
    with case.log.open("rb") as log:
        content = hashlib.file_digest(log, "sha256").hexdigest()
    answer = (label.category, label.suspect_commit) if label else ()
    return _digest(case.id, case.commit, content, case.test_command, case.setup_command, *answer)


def run_key(case: Case | str, assignment: Assignment, filled: Mapping[str, str]) -> str:
    """With the further cells that the prompt or a command names, and the labels that a patch is judged by."""
    cells = [cell for cell in filled.items() if cell[0] not in REQUIRED_COLUMNS]
    if isinstance(case, str):
        return case_key(case)
    more = [*cells, *([case.category, case.suspect_commit] if assignment.is_fix else ())]
    return _digest(case_key(case), more) if more else case_key(case)


def task_key(contender: Contender, settings: Settings) -> str:
    sdk, model, prices = contender.sdk, contender.model, settings.prices
    auditor = registry.get(flow.auditor_for(sdk, settings.audit)) if settings.audit else None
    texts = [*settings.assignment.texts(settings.live), *([(task.FOLDER / "audit.md").read_bytes()] if auditor else [])]
    variables = sorted({v.variable for v in VENDORS.values()}) if isinstance(sdk, Command) else sdk.endpoint_variables
    endpoint = [os.environ.get(name) for name in variables] if settings.live else None
    audit = auditor and (auditor.name, auditor.version)
    named = contender.name.partition(":")[0] != sdk.name
    own = [contender.name, contender.recipe and own_code.fingerprint(contender.recipe)] if named else []
    # Another contender's price changes nothing here. A default model or an alias could be any of them.
    priced = prices[model] if model and model in prices and not auditor else dict(prices)
    given = [
        sdk.words[1:] if isinstance(sdk, Command) else _options(sdk),
        list(map(float, astuple(settings.limits))),
        sorted(set(settings.env)),
        priced,
    ]
    return _digest(
        texts,
        sdk.version,
        model,
        endpoint,
        audit,
        settings.verify,
        given,
        contender.effort,
        *own,
        *settings.allow_paths,
        *([sdk.finish_with] if isinstance(sdk, Command) and sdk.finish_with and not settings.live else ()),
        *(settings.allowed_hosts if isinstance(sdk, Command) or settings.assignment.edits else ()),
    )


def _options(sdk: Sdk) -> str:
    """The code that sets the SDK up, for a stand-in task: what a real one adds is in the keys already."""
    nowhere = Path(os.devnull)
    confinement = Confinement((), (), (), nowhere, nowhere, "bwrap")
    return sdk.triage(Task("triage", nowhere, nowhere, "true", {}, confinement=confinement)).code
