"""The tables of the ledger and of the projected monthly bill."""

from collections.abc import Sequence
from dataclasses import fields

from bakeoff.analysis.bill import DAYS, Workload, priced, project
from bakeoff.core.cost import Prices
from bakeoff.core.events import BYTES_PER_TOKEN, Usage
from bakeoff.core.findings import Figure
from bakeoff.report.html import Table, dollars, part

NOT_A_CHARGE = "Under a subscription, a dollar figure is what the API would have cost, and not a charge."


def ledger(figures: Sequence[Figure], prices: Prices) -> Table:
    rows = []
    for figure in figures:
        for row in figure.rows:
            ours = priced(figure.sdk, row["model"], (Usage(**sent) for sent in row["responses"]), prices)
            counts = [f"{count:,}" for count in row["usage"].values()] if row["usage"] else ["unknown"] * 4
            wire = part("chip", "equal" if row["matches_wire"] else "differs")
            theirs = "none given" if row["sdk_usd"] is None else dollars(row["sdk_usd"], True)
            ours_shown = "no price" if ours is None else dollars(ours, True)
            rows.append([figure.sdk, row["situation"], row["model"], *counts, wire, theirs, ours_shown])
    columns = ["SDK", "Situation", "Model", "Input", "Cache read", "Cache write", "Output", "Against the wire"]
    note = (
        f"Token counts are estimates: request bytes ÷ {BYTES_PER_TOKEN}, with the previous request taken as cached. "
        f"“No price” means that neither genai-prices nor your overrides know the model. {NOT_A_CHARGE}"
    )
    return Table("Normalised usage for each turn alone (observed)", [*columns, "SDK's figure", "Ours"], rows, note)


def monthly(sdks: Sequence[str], figures: Sequence[Figure], prices: Prices, workload: Workload) -> Table:
    rows = []
    for sdk in sdks:
        if bill := project(sdk, figures, prices, workload):
            months = ["unknown" if cost is None else f"≈${cost:,.0f}" for cost in (bill.month, bill.trimmed_month)]
            rows.append([sdk, bill.model, bill.price_source, dollars(bill.run, True), *months])
        else:
            rows.append([sdk, "not measured", "none", "unknown", "unknown", "unknown"])
    assumed = ", ".join(f"{f.name.replace('_', ' ')} {getattr(workload, f.name):,g}" for f in fields(workload))
    note = (
        f"A projection, not a measurement. Assumed: {assumed}; {DAYS} days; each SDK's default model and its observed "
        f"fixed bytes ÷ {BYTES_PER_TOKEN} as tokens; a cache miss is billed as a cache write where the vendor reports "
        f"those. The default models differ in price and in how many requests they need, so this ranks no SDK. "
        f"{NOT_A_CHARGE}"
    )
    columns = ["SDK", "Model", "Prices", "A run", "A month, default", "A month, trimmed"]
    return Table("Projected monthly bill", columns, rows, note)
