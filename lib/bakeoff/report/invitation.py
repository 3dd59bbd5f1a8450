"""How someone with a key fills in the column of an SDK that can't be observed without one."""

import re
import shlex
from collections.abc import Sequence

from bakeoff.core import registry
from bakeoff.core.findings import Finding
from bakeoff.probes.catalogue import catalogue
from bakeoff.probes.runner import live_prompts


def invitation(column: Sequence[Finding]) -> tuple[str, str] | None:
    """A sentence and the command, unless a live run would add nothing to these findings of one SDK."""
    sdk, probes = registry.known().get(column[0].sdk), catalogue()
    if sdk is None or sdk.offline_evidence == "observed":
        return None
    if not any(f.evidence != "live" and f.probe in probes and live_prompts(probes[f.probe], sdk) for f in column):
        return None
    key = sdk.credentials[:1]
    missing = re.findall(r"\w+", sdk.missing_for_live(dict.fromkeys(key, "set")) or "")
    variables = [f"{name}=..." for name in (*key, *sdk.endpoint_variables) if name in (*key, *missing)]
    runnable = sum(bool(live_prompts(probe, sdk)) for probe in probes.values())
    sentence = (
        f"{sdk.title} needs its vendor's service for most questions. "
        f"With a key, this command tries {runnable} of the {len(probes)} there, in paid runs:"
    )
    return sentence, " ".join([*variables, "bakeoff probe --sdks", shlex.quote(sdk.name), "--live"])
