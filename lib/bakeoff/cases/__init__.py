"""CI failures to triage: the golden set, and the user's own."""
