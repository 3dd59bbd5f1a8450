"""Which recipes answer which probe, one module per dimension. See `Sdk.plans`."""
