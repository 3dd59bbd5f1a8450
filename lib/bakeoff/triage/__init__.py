"""The CI-failure triage task: cases, logs, gates, follow-up and sweeps."""
