"""The CI-failure triage task: the script, gates, verification, audit and fix."""
