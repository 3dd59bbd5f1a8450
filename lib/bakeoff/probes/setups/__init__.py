"""One module per SDK, named as the SDK is. Each may define:

- `PLANS`: probe id to the `Plan` for the common experiment. It is skipped offline if the SDK is only simulated.
- `OFFLINE`: probe id to `(experiment, Plan)`, an experiment of its own that is `observed` even so.
- `SURVEYS`: the set-ups that `surveys` measures.
"""

import importlib
from collections.abc import Mapping
from typing import Any

from bakeoff.core.sdk import Sdk


def table(sdk: Sdk, name: str) -> Mapping[str, Any]:
    return getattr(importlib.import_module(f"bakeoff.sdks.{sdk.name}.plans"), name, {})
