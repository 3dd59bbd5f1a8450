"""For each probe, the set-ups to try. docs/agents-sdk.md gives the rule by which they are chosen."""
