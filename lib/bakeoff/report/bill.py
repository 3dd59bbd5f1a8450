"""The tables of the ledger and of the projected monthly bill."""

from collections.abc import Iterable, Sequence
from dataclasses import fields

from markupsafe import Markup

from bakeoff.analysis.bill import DAYS, Profile, Workload, causes, leading_setup, priced, profile
from bakeoff.core.cost import Prices, total
from bakeoff.core.events import BYTES_PER_TOKEN, Usage
from bakeoff.core.findings import Figure
from bakeoff.report.html import Table, dollars, part

NOT_A_CHARGE = "Under a subscription, a dollar figure is what the API would have cost, and not a charge."
SETUP_NAMES = {"triage": "the triage starter", "default": "the SDK's defaults", "trimmed": "trimmed to a shell"}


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
    setups = "".join(f"{figure.sdk} ran with {figure.setup}. " for figure in figures if figure.setup)
    note = (
        f"{setups}Token counts are estimates: request bytes ÷ {BYTES_PER_TOKEN}, with the previous request taken as "
        "cached. "
        f"“No price” means that neither genai-prices nor your overrides know the model. {NOT_A_CHARGE}"
    )
    unused = unused_prices(prices, (row["model"] for figure in figures for row in figure.rows))
    return Table(
        "Normalised usage for each turn alone (observed)", [*columns, "SDK's figure", "Ours"], rows, note, unused
    )


def unused_prices(prices: Prices, models: Iterable[str]) -> str:
    in_use = sorted(set(models))
    if not (unused := [model for model in prices if model not in in_use]):
        return ""
    return f"Your prices for {', '.join(unused)} are not used. The models here are {', '.join(in_use) or 'unknown'}."


def monthly(sdks: Sequence[str], figures: Sequence[Figure], prices: Prices, workload: Workload) -> Table:
    found = {(sdk, setup): profile(sdk, setup, figures, prices) for sdk in sdks for setup in SETUP_NAMES}
    lead = leading_setup(sdks, figures)
    setups = list(dict.fromkeys([lead, *(setup for setup in SETUP_NAMES if any(found[sdk, setup] for sdk in sdks))]))
    rows = []
    for sdk in sdks:
        costs = [each.month(workload) if (each := found[sdk, setup]) else None for setup in setups]
        months = ["unknown" if cost is None else f"≈${cost:,.0f}" for cost in costs]
        if led := found[sdk, lead]:
            rows.append([sdk, led.model, led.price_source, dollars(led.run(workload), True), *months])
        else:
            rows.append([sdk, "not measured", "none", "unknown", *months])
    assumed = ", ".join(f"{f.name.replace('_', ' ')} {getattr(workload, f.name):,g}" for f in fields(workload))
    note = (
        f"A projection, not a measurement. Assumed: {assumed}; {DAYS} days; each SDK's default model and its observed "
        f"fixed bytes ÷ {BYTES_PER_TOKEN} as tokens; a cache miss is billed as a cache write where the model has a "
        f"price for those. The default models differ in price and in the requests they need, so this ranks no SDK. "
        f"{NOT_A_CHARGE}"
    )
    columns = ["SDK", "Model", "Prices", f"A run, {SETUP_NAMES[lead]}", *(f"A month, {SETUP_NAMES[s]}" for s in setups)]
    unused = unused_prices(prices, (each.model for each in found.values() if each))
    return Table("Projected monthly bill", columns, rows, note, unused)


def difference(sdks: Sequence[str], figures: Sequence[Figure], prices: Prices, workload: Workload) -> Table:
    rows = []
    for setup in ("triage", "default"):
        measured = [found for sdk in sdks if (found := profile(sdk, setup, figures, prices))]
        # One that has a price comes first, since the others are told in its prices.
        measured.sort(key=lambda each: each.run(workload) is None)
        for other in measured[1:]:
            rows += _compared(measured[0], other, workload)
    note = (
        "A projection for one run of the monthly bill's workload. The first SDK is turned into the second one cause at "
        "a time, in this order, so the amounts add up; another order would share the same sum out differently. Bytes "
        "are observed. Requests are counted on one scripted task and the hit rate is assumed equal, so what a real "
        "model does to either shows only in a live sweep. Price is that of each SDK's default model."
    )
    columns = ["Compared", "Cause", "First", "Second", "Second less first, a run"]
    return Table("Where the difference between SDKs comes from", columns, rows, note)


def _compared(base: Profile, other: Profile, workload: Workload) -> list[list[object]]:
    amounts = causes(base, other, workload)
    known = {cause: amount for cause, amount in amounts.items() if amount is not None}
    whole = total(amounts.values())
    rows: list[list[object]] = [
        ["", cause, first, second, _signed(amounts[cause])]
        for cause, first, second in zip(amounts, _facts(base, workload), _facts(other, workload), strict=True)
    ]
    rows[0][0] = Markup("<b>{}</b> ({}), then <b>{}</b> ({})").format(base.sdk, base.setup, other.sdk, other.setup)
    if any(round(amount, 4) for amount in known.values()):
        largest = max(known, key=lambda cause: abs(known[cause]))
        verdict = f"The largest {'known ' * (whole is None)}cause: {largest}."
    else:
        verdict = "No cause has a known effect." if whole is None else "They do not differ."
    return [*rows, [verdict, Markup("<b>in all</b>"), "", "", Markup("<b>{}</b>").format(_signed(whole))]]


def _facts(sdk: Profile, workload: Workload) -> list[str]:
    cached, uncached = sdk.run(workload), sdk.run(workload, cache=False)
    cache = f"{cached / uncached:.0%} of the uncached cost" if cached and uncached else "no price"
    each = [priced(sdk.sdk, sdk.model, [Usage(**{count: 1000})], sdk.prices) for count in ("input", "output")]
    rates = " / ".join(f"${cost * 1000:g}" for cost in each if cost is not None)
    return [
        f"{sdk.prompt_bytes / 1000:.1f} kB",
        f"{sdk.tool_bytes / 1000:.1f} kB",
        f"{sdk.requests} for one command",
        cache,
        f"{sdk.model}: {f'{rates} a million in / out' if rates else 'no price'}",
    ]


def _signed(amount: float | None) -> str:
    return "unknown" if amount is None else f"{'-' if round(amount, 4) < 0 else '+'}{dollars(abs(amount))}"
