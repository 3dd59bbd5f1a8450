"""What bakeoff's triage needs beyond the starter, from which it takes its options."""

import json, os
from dataclasses import replace
from typing import Any
from ..starter import folders as usual_folders


def of_this_run() -> dict[str, Any]:
    """bakeoff passes each run's folders in this variable."""
    return dict(json.loads(os.environ["TRIAGE_FOLDERS"])) if "TRIAGE_FOLDERS" in os.environ else usual_folders()
