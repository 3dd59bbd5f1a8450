"""What a report does not hold, so that a reader never takes a part for the whole."""

from bakeoff.core import registry
from bakeoff.core.phrases import listed
from bakeoff.probes.catalogue import catalogue
from bakeoff.report.contents import Contents


def lacks(contents: Contents, decided: bool) -> list[str]:
    """Each with the command that adds it."""
    findings, records, known = contents.findings.findings, contents.records.values(), catalogue()
    said = [] if decided else ["It makes no decision. `bakeoff run 00_decision` makes one."]
    if unasked := known.keys() - {finding.probe for finding in findings}:
        said.append(f"{len(unasked)} of the {len(known)} questions were not asked. `bakeoff probe` asks them.")
    shown = {*(finding.sdk for finding in findings), *(record.sdk for record in records)}
    if absent := [sdk.title for sdk in registry.sdks().values() if sdk.name not in shown]:
        said.append(f"It has nothing on {listed(absent, 'or')}. Choose SDKs with `--sdks`.")
    if not any(record.evidence == "live" for record in records):
        said.append("No vendor's model did a triage here. `bakeoff sweep --live` compares the models.")
    return said
